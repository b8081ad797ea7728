"""The `semkern` command. Commands import the library only when they run, so help is instant."""

import io
import os
import signal
import sys
import warnings
from pathlib import Path

import click

from .. import __version__
from ..core._watchdog import watch
from .categorize import categorize
from .collect import collect
from .evaluate import evaluate
from .gram import gram
from .label import label
from .messages import fail, say
from .order import order
from .predict import predict
from .train import train


@click.group(
    commands=[label, train, predict, evaluate, gram, order, categorize, collect],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="semkern")
def semkern() -> None:
    """Classify and label texts with the help of WordNet, offline.

    Texts come from CSV, TSV, xlsx, JSON Lines, Parquet or plain text, from a folder with a
    subfolder for each class, or from stdin (-).
    """


def main() -> None:
    """Set the process up as a command, and run it."""
    for name in "stdin", "stdout", "stderr":
        if getattr(sys, name) is None:  # the caller has closed it
            setattr(sys, name, Path(os.devnull).open("r+"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}")
    stop_on_signals()
    run(sys.argv[1:])


def stop_on_signals() -> None:
    """Exit by an exception, so that files are tidied. The watchdog steps in if that takes long."""
    reasons = {signal.SIGINT: "interrupted", signal.SIGTERM: "terminated"}
    # A shell starts a background job with Ctrl-C ignored, and it should stay so.
    heeded = [number for number in reasons if signal.getsignal(number) != signal.SIG_IGN]
    for number in heeded:
        signal.signal(number, lambda caught, _: fail(reasons[signal.Signals(caught)], 128 + caught))
    watch(heeded)


def run(arguments: list[str]) -> None:
    """Run a command. An error is one line on stderr, and a non-zero exit."""
    try:
        semkern(arguments, prog_name="semkern", standalone_mode=False)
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
