"""Installs pinned environments ahead of their first use, and prints where they are."""

import argparse

from .environments import ALL
from .provision import ensure


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="tools/setup", description=__doc__)
    parser.add_argument("names", nargs="+", choices=ALL, metavar="NAME", help=", ".join(ALL))
    for name in parser.parse_args(arguments).names:
        print(ensure(ALL[name]), flush=True)
    return 0
