"""Gets py-rattler, which installs conda-forge packages without conda."""

import importlib.util
import sys
import tempfile
from pathlib import Path

from .console import ToolError
from .locking import locked
from .paths import CACHE
from .processes import capture
from .pypi import pip_install

_RATTLER_VERSION = "0.30.0" if sys.version_info[:2] > (3, 9) else "0.22.0"


def ensure_rattler() -> Path:
    """Returns a folder from which this interpreter can import rattler."""
    folder = CACHE / "bootstrap" / f"rattler-{_RATTLER_VERSION}-{sys.implementation.cache_tag}"
    with locked(folder.parent / "lock", "installing py-rattler"):
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                staged = Path(scratch, "packages")
                pip_install(
                    _python_with_pip(Path(scratch)),
                    ["--target", staged, f"py-rattler=={_RATTLER_VERSION}"],
                    "could not install py-rattler from PyPI",
                )
                staged.rename(folder)
    return folder


def _python_with_pip(scratch: Path) -> Path:
    if importlib.util.find_spec("pip"):
        return Path(sys.executable)
    if capture([sys.executable, "-m", "venv", scratch / "venv"]).returncode != 0:
        raise ToolError(f"{sys.executable} has neither pip nor a working venv; install one of them")
    return scratch / "venv/bin/python"
