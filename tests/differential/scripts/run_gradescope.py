"""Runs a file of tests as an autograder on Gradescope does, and writes report.json."""

import sys
import unittest
from pathlib import Path

from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner  # type: ignore[import-untyped]

suite = Path(sys.argv[1])
tests = unittest.defaultTestLoader.discover(str(suite.parent), pattern=suite.name)
with open("report.json", "w") as report:
    JSONTestRunner(stream=report).run(tests)
