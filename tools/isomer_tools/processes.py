"""Running the steps of a set-up or build."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Union

from .console import ToolError

Command = Sequence[Union[str, Path]]


def capture(command: Command, env: Mapping[str, str] | None = None) -> subprocess.CompletedProcess[str]:
    """Runs a command with both of its output streams gathered in `stdout`."""
    return subprocess.run(
        command,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        close_fds=False,  # Keeps the locks.
        check=False,
    )


def run_quietly(command: Command, failure: str, env: Mapping[str, str] | None = None) -> str:
    """Returns a command's output, which is shown only if it fails."""
    result = capture(command, env)
    if result.returncode != 0:
        sys.stderr.write(result.stdout)
        raise ToolError(failure)
    return result.stdout


def jobs() -> int:
    """How many steps to run at once."""
    setting = os.environ.get("ISOMER_JOBS")
    if not setting:
        return len(os.sched_getaffinity(0))
    if not setting.isdecimal() or int(setting) == 0:
        raise ToolError(f"ISOMER_JOBS must be a positive integer, not {setting!r}")
    return int(setting)
