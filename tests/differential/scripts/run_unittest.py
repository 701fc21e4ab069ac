"""Runs a file or a folder of tests as `python3 -m unittest discover` does, and writes report.json."""

import json
import sys
import unittest
from pathlib import Path

statuses: dict[str, str] = {}


class Listener(unittest.TestResult):
    def startTest(self, test: unittest.TestCase) -> None:
        super().startTest(test)
        statuses[test.id()] = "failed"

    def addSuccess(self, test: unittest.TestCase) -> None:
        statuses[test.id()] = "passed"

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        statuses[test.id()] = "skipped"

    def addExpectedFailure(self, test: unittest.TestCase, error: object) -> None:
        statuses[test.id()] = "skipped"


suite = Path(sys.argv[1])
if suite.is_dir():
    tests = unittest.defaultTestLoader.discover(str(suite))
else:
    tests = unittest.defaultTestLoader.discover(str(suite.parent), pattern=suite.name)
tests.run(Listener())
Path("report.json").write_text(json.dumps(statuses))
