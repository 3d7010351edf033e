"""Reads where this machine gets conda-forge from, and which certificates it trusts."""

from __future__ import annotations

import os
import re
import ssl
from pathlib import Path

_CHANNEL = "conda-forge"
_CONFIGURATIONS = (
    "$CONDARC",
    "~/.mambarc",
    "~/.condarc",
    "~/.conda/.condarc",
    "~/.config/conda/.condarc",
    "/etc/conda/.condarc",
    "/etc/conda/condarc",
)


def _conda_configuration() -> str:
    """The text of conda's configuration files, strongest first. The standard library has no YAML."""
    paths = (Path(os.path.expanduser(os.path.expandvars(name))) for name in _CONFIGURATIONS)
    return "\n".join(path.read_text(errors="replace") for path in paths if os.path.isfile(path))


def _conda_setting(key: str) -> str | None:
    match = re.search(rf"^\s*{key}:[ \t]*(\S.*?)(?:\s+#.*)?\s*$", _conda_configuration(), re.MULTILINE)
    return os.environ.get(f"CONDA_{key.upper()}") or (match[1].strip("'\"") if match else None)


def conda_channel() -> str:
    """A URL, if `channels`, `custom_channels` or `channel_alias` gives one; else the channel's name."""
    listed = re.search(
        rf"^[^#\n]*?(\w+://[^\s'\",]+/{_CHANNEL})(?![\w-])", _conda_configuration(), re.MULTILINE
    )
    if listed and not os.environ.get("CONDA_CHANNEL_ALIAS"):
        return listed[1]
    for base in (
        os.environ.get("CONDA_CHANNEL_ALIAS"),
        _conda_setting(_CHANNEL),
        _conda_setting("channel_alias"),
    ):
        if base and "://" in base:
            return f"{base.rstrip('/')}/{_CHANNEL}"
    return _CHANNEL


def conda_certificates() -> dict[str, str]:
    bundle = os.path.expanduser(_conda_setting("ssl_verify") or "")
    return {"SSL_CERT_FILE": bundle} if os.path.isfile(bundle) else {}


def system_certificates() -> dict[str, str]:
    """An environment's own Python would otherwise trust only the bundle that came with it."""
    bundle = ssl.get_default_verify_paths().cafile
    return {"SSL_CERT_FILE": bundle} if bundle else {}
