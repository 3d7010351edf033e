"""What a command costs, with all the processes that it waits for."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Mapping
from typing import NamedTuple

from .console import ToolError
from .processes import Command


class Cost(NamedTuple):
    cpu_seconds: float
    peak_bytes: int
    output: str


def cost_of(command: Command, variables: Mapping[str, str] | None = None) -> Cost:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(
            command, stdout=output, stderr=errors, env={**os.environ, **(variables or {})}
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        output.seek(0)
        errors.seek(0)
        if process.returncode != 0:
            raise ToolError(f"{command[0]} failed: {errors.read().strip()}")
        return Cost(usage.ru_utime + usage.ru_stime, 1024 * usage.ru_maxrss, output.read())
