"""The `arena` command. A command's module is loaded only when it is asked for."""

import atexit
import errno
import gc
import io
import os
import signal
import sys
import traceback
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import click

from arena import __version__
from arena.cli.file_guard import guard_files
from arena.cli.output import TerminalObserver, heartbeat, say
from arena.cli.repeats import refuse_repeats
from arena.errors import ArenaError, SetupError

_SETUP_ERROR, _ARENA_FAILED, _INTERRUPTED = 2, 4, 130
_COMMANDS = {
    **{name: name for name in ("balance", "bench", "replay", "review", "setups", "stats", "tune")},
    **dict.fromkeys(("bots", "new"), "bots"),
    **dict.fromkeys(("check", "debug", "positions"), "check"),
    **dict.fromkeys(("match", "league"), "league"),
    **{name: name for name in ("backup", "entries", "ladder", "publish")},
    **dict.fromkeys(("regress", "release", "releases", "withdraw"), "gate"),
    **dict.fromkeys(("runs", "show", "games", "export", "delete"), "runs"),
    **dict.fromkeys(("report", "serve", "play"), "web"),
}


class _Arena(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # All of them after a slip, so that click can suggest the nearest.
        for name in [cmd_name] if cmd_name in _COMMANDS else _COMMANDS:
            if name not in self.commands:
                command = getattr(import_module(f"arena.cli.{_COMMANDS[name]}"), name)
                self.add_command(_prepared(command))
        return super().get_command(ctx, cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:  # which is for a shell's completion
            refuse_repeats(ctx, command, rest)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        from arena.execution.context import Context
        from arena.execution.pool import Pool
        from arena.store.database import Store

        atexit.register(gc.freeze)  # a last collection would only keep the user waiting
        try:
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            signal.signal(signal.SIGINT, signal.default_int_handler)  # shells ignore it under `&`
            _prepare_streams()
            with Store.from_environment() as store, TerminalObserver() as observer:
                # The caller may have chosen what plays the games.
                ctx.obj = Context(store, observer, ctx.obj or Pool)
                return super().invoke(ctx)
        except click.FileError as error:  # click's own status would say that a check failed
            status, message = _SETUP_ERROR, f"Error: {error.format_message()}"
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise
        except SetupError as error:
            status, message = _SETUP_ERROR, _explain(f"Error: {error}", error)
        except KeyboardInterrupt as error:
            status, message = _INTERRUPTED, _explain("Interrupted.", error)
        except ArenaError as error:
            status, message = _ARENA_FAILED, _explain(f"Error: the arena failed: {error}", error)
        except Exception as error:
            status, message = _ARENA_FAILED, _unforeseen(error)
        say(message, err=True)
        try:
            sys.stdout.flush()
        except OSError:  # Python would try again at exit, and complain
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise click.exceptions.Exit(status)


def _prepared(command: click.Command) -> click.Command:
    for inner in command.commands.values() if isinstance(command, click.Group) else [command]:
        assert inner.callback
        inner.callback = _taking_files(inner.callback)
        guard_files(inner)
    return command


def _taking_files(run: Callable[..., None]) -> Callable[..., None]:
    from arena.execution.taking import taking_files

    return lambda **values: taking_files(click.get_current_context().obj, partial(run, **values))


def _prepare_streams() -> None:
    # In this order, so that each gets its own descriptor, and no later file or socket does.
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
            os.set_inheritable(getattr(sys, name).fileno(), True)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a name that the locale cannot spell


def _unforeseen(error: Exception) -> str:
    """What the system refused is a sentence. Anything else is a bug, and shows its traceback."""
    if not (isinstance(error, OSError) and error.strerror):
        return f"{traceback.format_exc()}Error: a bug in the arena."
    if error.errno == errno.EMFILE:
        cause = f"{error.strerror}. Raise `ulimit -n`, or lower --jobs"
    else:
        doing = "cannot write" if error.errno in (errno.ENOSPC, errno.EDQUOT) else None
        cause = ": ".join(str(part) for part in (doing, error.filename, error.strerror) if part)
    return _explain(f"Error: {cause}.", error)


def _explain(message: str, error: BaseException) -> str:
    return "\n".join([message, *getattr(error, "__notes__", ())])


@click.group(cls=_Arena, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="arena")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Referee bots in Active Time Battle tactics.

    \b
    Name a bot as one of:
      minimax, minimax:depth=2   an installed bot, with options
      ./mybot.py                 a Python file on the SDK
      ./mybot/                   a folder with a bot.toml
      "cmd:node bot.js"          any command that speaks the protocol
      mybot@1.2                  a released version
      git:HEAD                   the other bot, at a revision
      wait:                      a bot that you start by hand
    """
    if not sys.stderr.isatty() and ctx.invoked_subcommand not in ("play", "serve"):
        ctx.with_resource(heartbeat())
