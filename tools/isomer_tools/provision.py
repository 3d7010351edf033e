"""Makes environments on first use.

Each set of pins has its own folder in the store. `envs/NAME` is a link that is set only once
that folder is complete, so nothing that looks there can meet half an install.
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from .bootstrap import ensure_rattler
from .console import note
from .environments import Environment
from .locking import locked
from .mirrors import conda_certificates
from .paths import CACHE, ROOT, environment_link
from .processes import run_quietly
from .pypi import pip_install

_PUT_PROGRAMS_ON_PATH = (
    "import os, sys; os.environ['PATH'] = os.pathsep.join([sys.prefix + '/bin', *os.get_exec_path()])\n"
)


def ensure(environment: Environment) -> Path:
    """Returns the environment's prefix, which changes whenever its pins do."""
    pins = repr((environment.conda, environment.pypi))
    prefix = CACHE / "store" / f"{environment.name}-{hashlib.sha256(pins.encode()).hexdigest()[:12]}"
    receipt = prefix / "isomer-pins"
    link = environment_link(environment.name)
    if receipt.exists() and link.resolve() == prefix.resolve():
        return prefix
    with locked(CACHE / "store" / f"{environment.name}.lock", f"installing {environment.name}"):
        if not receipt.exists():
            _install(environment, prefix)
            receipt.write_text(pins)
        _point(link, prefix)
    return prefix


def _install(environment: Environment, prefix: Path) -> None:
    note(f"installing {environment.name} into {CACHE} (first use only)")
    failure = f"could not install the {environment.name} environment from"
    if prefix.exists():
        shutil.rmtree(prefix)
    search_path = os.pathsep.join([str(ensure_rattler()), str(ROOT / "tools")])
    run_quietly(
        [sys.executable, "-m", "isomer_tools.conda_install", prefix, *environment.conda],
        f"{failure} conda-forge",
        {**os.environ, **conda_certificates(), "PYTHONPATH": search_path},
    )
    if environment.pypi:
        # Otherwise a copy in the user's own site-packages would count as installed.
        pip_install(prefix / "bin/python", ["--ignore-installed", *environment.pypi], f"{failure} PyPI")
    # Inductor calls g++ by name, and nothing activates the environment before a worker or a reproducer.
    for site_packages in prefix.glob("lib/python*/site-packages"):
        (site_packages / "isomer-path.pth").write_text(_PUT_PROGRAMS_ON_PATH)
        # conda-forge's pure packages come without bytecode, which can double a worker's time to start.
        subprocess.run([prefix / "bin/python", "-m", "compileall", "-qq", site_packages], check=False)


def _point(link: Path, prefix: Path) -> None:
    link.parent.mkdir(exist_ok=True)
    staged = link.with_name(f".{link.name}")
    staged.unlink(missing_ok=True)
    staged.symlink_to(prefix)
    staged.replace(link)
