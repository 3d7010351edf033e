"""Installs conda-forge packages: `python -m isomer_tools.conda_install PREFIX SPEC...`.

A process of its own, since rattler is not there when the scripts start.
"""

import asyncio
import os
import sys
from pathlib import Path

import rattler

from .mirrors import conda_channel
from .paths import CACHE


async def install(prefix: Path, specs: list[str]) -> None:
    records = await rattler.solve(
        [conda_channel()],
        specs,
        gateway=rattler.Gateway(cache_dir=CACHE / "repodata"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    # Graphviz registers its output formats in a link script.
    await rattler.install(
        records, prefix, cache_dir=CACHE / "packages", execute_link_scripts=True, show_progress=False
    )


if __name__ == "__main__":
    try:
        asyncio.run(install(Path(sys.argv[1]), sys.argv[2:]))
    except Exception as error:  # Rattler's errors share no narrower base.
        sys.exit(str(error))
    os._exit(0)  # Rattler's threads may outlive the interpreter's shutdown.
