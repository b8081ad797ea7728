import signal
import subprocess
import sys

import pytest

# Each of these never ends, and only the first lets Python's own signal handler end the process.
ENDLESS = {
    "python": "while True: pass",
    "a compiled call that holds the GIL": "sum(itertools.repeat(0))",
    "a worker thread": "with ThreadPoolExecutor() as pool: pool.submit(threading.Event().wait)",
}


@pytest.mark.parametrize("work", ENDLESS.values(), ids=ENDLESS)
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_any_work_and_leaves_no_file(work, number, tmp_path):
    code = f"""
import itertools, signal, threading
from concurrent.futures import ThreadPoolExecutor
from semkern.cli import stop_on_signals
from semkern.io.outputs import FileKind, writing

signal.signal(signal.SIGINT, signal.default_int_handler)
stop_on_signals()
with writing("result", FileKind("a result", bool)):
    print(flush=True)
    {work}
"""
    pipes = dict.fromkeys(["stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path, **pipes) as process:
        try:
            process.stdout.readline()
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.1)  # until it is well inside the work
            process.send_signal(number)
            assert process.wait(60) == 128 + number
        finally:
            process.kill()
        assert b"Traceback" not in process.stderr.read()
    assert not list(tmp_path.iterdir())


def test_ctrl_c_during_the_first_imports_prints_no_traceback():
    code = """
import runpy, sys

def interrupt(event, arguments):
    if event == "import" and arguments[0] == "click":
        raise KeyboardInterrupt

sys.addaudithook(interrupt)
runpy.run_module("semkern", run_name="__main__")
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "Error: interrupted\n")
