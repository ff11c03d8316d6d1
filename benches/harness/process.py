"""Runs a program alone, and reads what it cost from the operating system."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

PATIENCE_SECONDS = 180
MIB = 2**20
RSS_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024
# NumPy's idle threads would count as CPU time.
ENVIRONMENT = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


class BenchError(Exception):
    """A program failed or gave a wrong answer, so its figure means nothing."""


def require(condition: bool, problem: str) -> None:
    if not condition:
        raise BenchError(problem)


@dataclass(frozen=True)
class Usage:
    cpu: float
    wall: float
    peak_bytes: int
    output: str


@contextmanager
def deadline(child: "subprocess.Popen[str]", seconds: float) -> Iterator[None]:
    """Kills the child if the block outlasts the time or is left by an exception."""
    timer = threading.Timer(seconds, child.kill)
    timer.start()
    try:
        yield
    except BaseException:
        child.kill()
        raise
    finally:
        timer.cancel()


def measure(command: Command, typed: str = "", patience: float = PATIENCE_SECONDS) -> Usage:
    with (
        tempfile.TemporaryFile("w+") as stdin,
        tempfile.TemporaryFile("w+") as stdout,
        tempfile.TemporaryFile("w+") as stderr,
    ):
        stdin.write(typed)
        stdin.seek(0)
        started = time.perf_counter()
        try:
            child = subprocess.Popen(command, stdin=stdin, stdout=stdout, stderr=stderr, env=ENVIRONMENT, text=True)
        except OSError as error:
            raise BenchError(f"cannot run {command[0]}: {error.strerror}") from error
        with deadline(child, patience):
            _, status, usage = os.wait4(child.pid, 0)
            wall = time.perf_counter() - started
            child.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        name = Path(command[0]).name
        require(child.returncode != -signal.SIGKILL, f"{name} was killed after {wall:.0f} s")
        require(child.returncode == 0, f"{name} ended with status {child.returncode}: {stderr.read()[-600:].strip()}")
        return Usage(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss * RSS_UNIT_BYTES, stdout.read())
