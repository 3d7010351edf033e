"""What the scripts in tools/ are made of. Needs only the standard library of Python 3.9."""
