"""Messages and failures. Standard output is left to the program that a script runs."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn


class ToolError(Exception):
    """A failure that one line explains."""


def note(message: str) -> None:
    print(f"tools/{Path(sys.argv[0]).name}: {message}", file=sys.stderr, flush=True)


def launch(main: Callable[[list[str]], int]) -> NoReturn:
    try:
        sys.exit(main(sys.argv[1:]))
    except (ToolError, OSError) as error:
        note(f"error: {error}")
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
