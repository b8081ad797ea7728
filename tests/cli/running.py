"""Running a command in this process, which is far quicker than starting one."""

import io
import json
import os
import shlex
import sys
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from semkern import cli


class Done(NamedTuple):
    status: int
    stdout: str
    stderr: str

    @property
    def rows(self):
        assert self.status == 0, self.stderr
        return [json.loads(line) for line in self.stdout.splitlines()]

    @property
    def error(self):
        """The one line of a failure, after any that say what was read."""
        (line,) = (line for line in self.stderr.splitlines() if not line.startswith("Read "))
        assert self.status > 0 and line.startswith("Error: ")
        return line


def semkern(arguments, folder, stdin=""):
    """`stdin` is a text, or the path of a file to redirect."""
    status, before = 0, Path.cwd()
    with tempfile.NamedTemporaryFile() as typed:
        if isinstance(stdin, str):
            (path := Path(typed.name)).write_text(stdin, encoding="utf-8")
        with (
            (path if isinstance(stdin, str) else stdin).open(encoding="utf-8") as file,
            mock.patch.object(sys, "stdin", file),
            redirect_stdout(io.StringIO()) as stdout,
            redirect_stderr(io.StringIO()) as stderr,
        ):
            try:
                os.chdir(folder)
                cli.run(shlex.split(arguments))
            except SystemExit as stop:
                status = stop.code
            finally:
                os.chdir(before)
    return Done(status, stdout.getvalue(), stderr.getvalue())


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
