"""Runs one measurement in a process of its own, within limits of time and memory."""

import os
import resource
import select
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

MEMORY_LIMIT = 0.7 * os.sysconf("SC_PHYS_PAGES") * resource.getpagesize()


class OverLimit(Exception):
    pass


@dataclass(frozen=True)
class Run:
    output: str
    seconds: float
    cpu_seconds: float
    peak_bytes: int


def resident_bytes_of_children(pid: int) -> int:
    try:
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return resource.getpagesize() * sum(int(Path(f"/proc/{c}/statm").read_text().split()[1]) for c in children)
    except (FileNotFoundError, ProcessLookupError):
        return 0


def run(command: list[str], time_limit: float, environment: dict[str, str] | None = None) -> Run:
    with tempfile.TemporaryFile("w+") as output, tempfile.NamedTemporaryFile("r") as peak:
        # Linux starts a child's peak memory at its parent's, so the small GNU time stands between us and the program.
        timed = ["time", "--format=%M", f"--output={peak.name}", *command]
        start = time.monotonic()
        process = subprocess.Popen(timed, stdout=output, env=os.environ | (environment or {}), start_new_session=True)
        exited = os.pidfd_open(process.pid)
        try:
            while not select.select([exited], [], [], 0.25)[0]:
                if time.monotonic() - start > time_limit or resident_bytes_of_children(process.pid) > MEMORY_LIMIT:
                    raise OverLimit(f"{shlex.join(command)} passed {time_limit} s or {MEMORY_LIMIT / 1e9:.0f} GB")
        finally:
            os.close(exited)
            os.killpg(process.pid, signal.SIGKILL)
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            sys.exit(f"error: {shlex.join(command)} failed with status {process.returncode}")
        output.seek(0)
        return Run(output.read(), time.monotonic() - start, usage.ru_utime + usage.ru_stime, int(peak.read()) * 1024)


def repeat(first: Run, again: Callable[[], Run]) -> list[Run]:
    """The first run and more like it: five when they are quick, three when they are not, one when they are slow."""
    count = 5 if first.seconds < 0.25 else 3 if first.seconds < 3 else 1
    return [first, *(again() for _ in range(count - 1))]
