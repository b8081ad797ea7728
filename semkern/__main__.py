"""Where the `semkern` command starts."""

import sys


def start() -> None:
    """Ctrl-C may come while the commands are being imported, before they can handle it."""
    try:
        from .cli import main

        main()
    except KeyboardInterrupt:
        print("Error: interrupted", file=sys.stderr)
        sys.exit(130)


if __name__ == "__main__":
    start()
