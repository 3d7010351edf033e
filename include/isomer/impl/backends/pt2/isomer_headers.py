"""Keeps what Inductor builds on its first use for later workers. A precompiled header takes 10 to 30 s."""

from __future__ import annotations

import contextlib
import hashlib
import os
import shutil
from pathlib import Path
from typing import Any

import torch


def _kept() -> Path:
    return Path(os.environ["ISOMER_CACHE"], "inductor-headers", torch.__version__)


def keep_headers() -> None:
    """A worker builds in its own folder, as it may be killed, and links there what others have kept."""
    from torch._inductor import codecache

    own, kept = Path(codecache._HEADER_DIR), _kept()
    for header in kept.rglob("*.gch"):
        link = own / header.relative_to(kept)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(header)
    precompile = codecache._precompile_header

    def precompile_and_keep(*arguments: Any, **named: Any) -> str:
        header: str = precompile(*arguments, **named)
        built = Path(f"{header}.gch")
        with contextlib.suppress(OSError):
            if not (place := kept / built.relative_to(own)).exists():
                place.parent.mkdir(parents=True, exist_ok=True)
                Path(shutil.copy(built, place.with_suffix(f".{os.getpid()}"))).replace(place)
        return header

    codecache._precompile_header = precompile_and_keep


def keep_trial_builds() -> None:
    """Each worker would take a second to learn whether the C++ compiler knows an extension of AVX-512."""
    from torch._inductor import cpu_vec_isa

    check = cpu_vec_isa.VecISA.check_build

    def check_once(isa: Any, code: str) -> bool:
        fingerprint = cpu_vec_isa._get_isa_dry_compile_fingerprint(isa._arch_flags) + code
        receipt = _kept() / f"builds-{hashlib.sha1(fingerprint.encode()).hexdigest()}"
        if receipt.exists():
            return True
        if builds := bool(check(isa, code)):
            with contextlib.suppress(OSError):
                receipt.touch()
        return builds

    cpu_vec_isa.VecISA.check_build = check_once
