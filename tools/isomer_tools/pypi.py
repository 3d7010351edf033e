"""Installing from PyPI."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from .mirrors import system_certificates
from .processes import run_quietly


def pip_install(python: Path, arguments: Sequence[str | Path], failure: str) -> None:
    # The user's index and certificates apply, but not their choice of where packages go.
    env = {**os.environ, **system_certificates(), "PIP_USER": "false", "PIP_REQUIRE_VIRTUALENV": "false"}
    run_quietly([python, "-m", "pip", "install", "--quiet", "--only-binary=:all:", *arguments], failure, env)
