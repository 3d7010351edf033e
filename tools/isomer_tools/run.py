"""Installs what the arguments need, builds the command line, and becomes it."""

import os
import signal
from typing import NoReturn

from . import cmake
from .environments import BACKENDS, GRAPHVIZ
from .needs import environments_for
from .paths import BUILD
from .provision import ensure


def main(arguments: list[str]) -> NoReturn:
    environments = environments_for(arguments)
    for environment in environments:
        prefix = ensure(environment)
        if environment is GRAPHVIZ:
            os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), str(prefix / "bin")])
    cmake.build(["isomer_cli"])
    if BACKENDS["torchjit"] in environments:
        cmake.build_torchjit_worker()
    # Python ignores these signals, and the program would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    program = str(BUILD / "isomer")
    os.execv(program, [program, *arguments])
