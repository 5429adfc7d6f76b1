"""Runs an engine, which starts processes of its own, and measures the engine's process alone."""

import ctypes
import os
import re
import select
import shlex
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from process import MEMORY_LIMIT, OverLimit, Run

SAMPLE_SECONDS = 0.005


class Failure(Exception):
    pass


class Stopped(OverLimit):
    def __init__(self, reason: str, so_far: Run):
        super().__init__(reason)
        self.so_far = so_far


@contextmanager
def session(command: list[str], **options) -> Iterator[subprocess.Popen]:
    """A process, and all that it starts, killed at the end. A group would not do: plugins get groups of their own."""
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True, **options) as leader:
        try:
            yield leader
        finally:
            os.kill(leader.pid, signal.SIGKILL)
            for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
                with suppress(ProcessLookupError):
                    if os.getsid(pid) == leader.pid:
                        os.kill(pid, signal.SIGKILL)


def own_cpu_seconds(pid: int) -> float:
    """Of all its threads, and none of its children. The clock can be read until the process is reaped."""
    clock = ctypes.c_int()
    if error := ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)):
        raise OSError(error, os.strerror(error))
    return time.clock_gettime(clock.value)


def own_peak_bytes(pid: int) -> int:
    """Zero once it has ended. What `wait` then reports is the largest among it and its children."""
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 if found else 0


def run_engine(command: list[str], folder: Path, environment: dict[str, str], time_limit: float) -> Run:
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        start, peak, seconds, ended = time.monotonic(), 0, 0.0, False
        with session(command, cwd=folder, env=environment, stdout=output, stderr=output) as process:
            with open(os.pidfd_open(process.pid)) as exited:
                while not ended and seconds < time_limit and peak < MEMORY_LIMIT:
                    peak = max(peak, own_peak_bytes(process.pid))
                    ended = bool(select.select([exited], [], [], SAMPLE_SECONDS)[0])
                    seconds = time.monotonic() - start
            cpu_seconds = own_cpu_seconds(process.pid)
        output.seek(0)
        done = Run(output.read(), seconds, cpu_seconds, peak)
    if not ended:
        raise Stopped(f"stopped after {seconds:.0f} s, at {peak / 1e9:.1f} GB", done)
    if process.returncode != 0:
        raise Failure(f"{shlex.join(command)} failed with status {process.returncode}:\n{done.output[-2000:]}")
    return done
