"""Where the checkout and the user's cache are."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "isomer"

EMBEDDED_HEADER = ROOT / "include/isomer/backends/python/embedded.hpp"
SINGLE_INCLUDE = ROOT / "single_include"
