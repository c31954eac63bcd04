"""The system call filter: what a confined program may ask of the kernel, compiled by libseccomp.

A call that is not listed fails as on a kernel that lacks it, so libraries fall back on older ones.
That goes for `clone3` too, whose flags no filter can read.
"""

import ctypes
import errno
import os
import platform
import socket
import tempfile
from collections.abc import Iterator
from functools import cache

_ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek _llseek
    open openat creat close close_range dup dup2 dup3 fcntl fcntl64 ioctl flock pipe pipe2
    sendfile sendfile64 copy_file_range splice tee readahead fadvise64 fadvise64_64 arm_fadvise64_64
    fsync fdatasync sync_file_range truncate truncate64 ftruncate ftruncate64 fallocate

    stat stat64 lstat lstat64 fstat fstat64 newfstatat fstatat64 statx
    statfs statfs64 fstatfs fstatfs64 access faccessat faccessat2 getdents getdents64
    getcwd chdir fchdir mkdir mkdirat rmdir rename renameat renameat2 mknod mknodat
    link linkat unlink unlinkat symlink symlinkat readlink readlinkat umask
    chmod fchmod fchmodat fchmodat2 chown chown32 fchown fchown32 lchown lchown32 fchownat
    utime utimes futimesat utimensat utimensat_time64
    getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr

    brk mmap mmap2 munmap mremap mprotect madvise mincore msync membarrier get_mempolicy
    mlock mlock2 munlock mlockall munlockall pkey_alloc pkey_free pkey_mprotect map_shadow_stack

    fork vfork execve execveat exit exit_group wait4 waitid waitpid pidfd_open pidfd_send_signal
    getpid getppid gettid getpgid getpgrp setpgid getsid setsid prctl arch_prctl
    futex futex_time64 futex_waitv set_robust_list set_tid_address rseq restart_syscall
    set_thread_area get_thread_area set_tls cacheflush riscv_flush_icache riscv_hwprobe
    sched_yield sched_getaffinity sched_getattr sched_getparam sched_getscheduler getpriority getcpu
    sched_get_priority_max sched_get_priority_min sched_rr_get_interval
    getrlimit ugetrlimit setrlimit prlimit64 getrusage times sysinfo uname getrandom

    getuid getuid32 geteuid geteuid32 getresuid getresuid32 getgroups getgroups32 capget
    getgid getgid32 getegid getegid32 getresgid getresgid32
    setuid setuid32 setreuid setreuid32 setresuid setresuid32
    setgid setgid32 setregid setregid32 setresgid setresgid32

    kill tkill tgkill pause sigaltstack signalfd signalfd4 sigreturn rt_sigreturn rt_sigaction
    rt_sigprocmask rt_sigpending rt_sigsuspend rt_sigtimedwait rt_sigtimedwait_time64
    rt_sigqueueinfo rt_tgsigqueueinfo

    time gettimeofday clock_gettime clock_gettime64 clock_getres clock_getres_time64
    nanosleep clock_nanosleep clock_nanosleep_time64 alarm getitimer setitimer
    timer_create timer_delete timer_getoverrun timer_gettime timer_gettime64
    timer_settime timer_settime64
    timerfd_create timerfd_gettime timerfd_gettime64 timerfd_settime timerfd_settime64

    select _newselect pselect6 pselect6_time64 poll ppoll ppoll_time64 eventfd eventfd2
    epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2
    inotify_init inotify_init1 inotify_add_watch inotify_rm_watch

    bind listen accept accept4 connect shutdown getsockname getpeername getsockopt setsockopt
    send sendto sendmsg sendmmsg recv recvfrom recvmsg recvmmsg recvmmsg_time64
"""
# These succeed and do nothing, as libraries such as ZeroMQ abort if they fail.
_IGNORED = "sched_setaffinity sched_setattr sched_setparam sched_setscheduler setpriority nice"
# These fail as on a file system without extended attributes, which programs that copy expect.
_UNSUPPORTED = "setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr"
_NEW_NAMESPACES = 0x7E020000  # every CLONE_NEW* flag that `clone` takes

# From seccomp.h.
_ALLOW, _ERRNO, _KILL_PROCESS = 0x7FFF0000, 0x00050000, 0x80000000
_ACT_BADARCH, _EQ, _MASKED_EQ = 2, 4, 7


class _Comparison(ctypes.Structure):
    _fields_ = (
        ("arg", ctypes.c_uint),
        ("op", ctypes.c_int),
        ("datum_a", ctypes.c_uint64),
        ("datum_b", ctypes.c_uint64),
    )


@cache
def compiled_filter() -> bytes:
    """Return the filter as a BPF program. Raises `OSError` if libseccomp cannot make it."""
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(_ERRNO | errno.ENOSYS))
    if not context:
        raise OSError("seccomp_init failed")
    try:
        # Another ABI, such as 32-bit x86 on x86-64, has other numbers for the same calls.
        _check(library.seccomp_attr_set(context, _ACT_BADARCH, ctypes.c_uint32(_KILL_PROCESS)))
        for action, name, comparisons in _rules():
            # The number is negative for a call that this machine, or this libseccomp, lacks.
            if (number := library.seccomp_syscall_resolve_name(name.encode())) >= 0:
                array = (_Comparison * len(comparisons))(*comparisons)
                _check(library.seccomp_rule_add_array(context, action, number, len(array), array))
        with tempfile.TemporaryFile() as file:
            _check(library.seccomp_export_bpf(context, file.fileno()))
            file.seek(0)
            return file.read()
    finally:
        library.seccomp_release(context)


def _rules() -> Iterator[tuple[int, str, list[_Comparison]]]:
    actions = {_ALLOW: _ALLOWED, _ERRNO: _IGNORED, _ERRNO | errno.ENOTSUP: _UNSUPPORTED}
    for action, names in actions.items():
        yield from ((action, name, []) for name in names.split())
    flags = 1 if platform.machine().startswith("s390") else 0
    yield _ALLOW, "clone", [_Comparison(flags, _MASKED_EQ, _NEW_NAMESPACES, 0)]
    # A network namespace does not confine every family: AF_VSOCK reaches a virtual machine's host.
    for family in socket.AF_UNIX, socket.AF_INET, socket.AF_INET6:
        yield _ALLOW, "socket", [_Comparison(0, _EQ, family)]
    yield _ALLOW, "socketpair", [_Comparison(0, _EQ, socket.AF_UNIX)]
    interfaces = [_Comparison(0, _EQ, socket.AF_NETLINK), _Comparison(2, _EQ, socket.NETLINK_ROUTE)]
    yield _ALLOW, "socket", interfaces


def _check(result: int) -> None:
    if result < 0:
        raise OSError(-result, os.strerror(-result))
