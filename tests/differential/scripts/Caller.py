"""Makes one call, and prints its value on standard error. The test fills in the words in capitals."""

import sys as _sys

from main import *

SETUP
print(repr(CALL), file=_sys.stderr)
