"""What the scripts in tools/ are made of. Needs only the standard library of Python 3.9."""

import sys

if sys.version_info < (3, 9):  # noqa: UP036
    sys.exit("The scripts in tools/ need Python 3.9 or newer.")
