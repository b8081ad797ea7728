"""What a command tells its user on stderr, a line at a time."""

import sys
from typing import NoReturn

import click


def say(message: str) -> None:
    line = " ".join(message.split())
    # A file's name or a label may hold escape codes, which could redraw the terminal.
    click.echo("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line), err=True)


def fail(message: object, status: int = 1) -> NoReturn:
    say(f"Error: {message}")
    sys.exit(status)
