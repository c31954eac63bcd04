"""The `arena` command without its imports' cost: a process that has done them forks each command.

The fork is a process of its own that runs the console script's `main`, and ends as a script does.
"""

import gc
import json
import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

SECONDS = 500  # for one command
LOADED = [
    "arena.__main__",
    "arena.competitions.league",
    "arena.competitions.ladder.play",
    "arena.competitions.gate.play",
]
LOADED += ["arena.stats.ratings", "arena.setups.suite_tables", "arena.catalog.manifest"]
LOADED += ["arena.replay.parsing", "arena.web.report", "rich.console", "rich.table"]


class WarmArena:
    """Runs one command at a time, in the caller's folder and environment."""

    def __init__(self):
        self._socket, far_end = socket.socketpair()
        with far_end:
            self._process = subprocess.Popen(
                [sys.executable, "-P", __file__, str(far_end.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,  # as a command's are, for Python to set its streams up
                stderr=subprocess.PIPE,
                pass_fds=[far_end.fileno()],
                cwd="/",
                text=True,
            )

    def run(self, words):
        if not self._socket.recv(1):
            raise RuntimeError(f"the arena cannot be imported:\n{self._process.stderr.read()}")
        (out, out_end), (err, err_end) = os.pipe(), os.pipe()
        socket.send_fds(self._socket, [b"."], [out_end, err_end])
        os.close(out_end)
        os.close(err_end)
        self._socket.sendall(json.dumps([words, os.getcwd(), dict(os.environ)]).encode() + b"\n")
        with open(out) as stdout, open(err) as stderr, ThreadPoolExecutor(1) as thread:
            errors = thread.submit(stderr.read)
            printed = stdout.read(), errors.result()
        status = int.from_bytes(self._socket.recv(2), signed=True)
        return subprocess.CompletedProcess(words, status, *printed)

    def close(self):
        self._socket.close()
        self._process.communicate()


def await_command(tests):
    """Returns only in a fork, which is then set up as the command."""
    while True:
        tests.send(b".")
        if not (streams := socket.recv_fds(tests, 1, 2)[1]):
            os._exit(0)
        with tests.makefile() as lines:
            words, folder, environment = json.loads(lines.readline())
        if not (command := os.fork()):
            break
        for fd in streams:
            os.close(fd)
        status = os.waitstatus_to_exitcode(os.waitpid(command, 0)[1])
        tests.send(status.to_bytes(2, signed=True))
    tests.close()
    for number, fd in enumerate(streams, 1):
        os.dup2(fd, number)
        os.close(fd)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = words
    signal.alarm(SECONDS)


if __name__ == "__main__":
    from arena import cli

    for name in cli.main.list_commands(None):
        import_module(f"arena.cli.{cli._COMMANDS[name]}")
    for name in LOADED:
        import_module(name)
    gc.freeze()  # or each fork would copy the pages that a collection touches
    await_command(socket.socket(fileno=int(sys.argv[1])))
    sys.modules["arena.__main__"].main()
