"""The console script. Loading the commands takes long enough for a Ctrl-C to land in it."""

import os
import signal


def _stop(*_: object) -> None:
    """Nothing has begun, and an exception in mid-import could be swallowed or rewrapped."""
    try:
        os.write(2, b"Interrupted.\n")
    finally:
        os._exit(130)


def main() -> None:
    """Run the `arena` command."""
    signal.signal(signal.SIGINT, _stop)
    signal.signal(signal.SIGTERM, _stop)
    from arena import cli

    cli.main()


if __name__ == "__main__":
    main()
