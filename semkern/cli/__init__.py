"""The `semkern` command. Commands import the library only when they run, so help is instant."""

import io
import os
import signal
import sys
import warnings
from typing import NoReturn

import click

from .. import __version__
from .classify import evaluate, predict, train
from .domains import categorize, collect
from .kernel import gram, order


@click.group(
    commands=[train, predict, evaluate, gram, order, categorize, collect],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="semkern")
def semkern() -> None:
    """Classify and label texts with the help of WordNet, offline.

    Texts come from CSV, TSV, xlsx, JSON Lines, Parquet or plain text, from a folder with a
    subfolder for each class, or from stdin (-).
    """


def say(kind: str, message: object) -> None:
    click.echo(f"{kind}: {' '.join(str(message).split())}", err=True)


def fail(message: object, status: int = 1) -> NoReturn:
    say("Error", message)
    sys.exit(status)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    warnings.showwarning = lambda message, *_, **__: say("Warning", message)
    signal.signal(signal.SIGTERM, lambda *_: fail("terminated", 143))  # so that files are tidied
    try:
        semkern(prog_name="semkern", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.ClickException as error:
        fail(error.format_message(), error.exit_code)
    except click.Abort:
        fail("interrupted", 130)
    except OSError as error:
        fail(f"{os.fsdecode(error.filename)}: {error.strerror}" if error.filename else error)
    except (ValueError, ImportError, MemoryError) as error:
        fail(str(error) or "out of memory")
