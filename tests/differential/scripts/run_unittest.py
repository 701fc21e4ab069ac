"""Runs a file or a folder of tests as `python3 -m unittest discover` does, and writes report.json."""

import json
import sys
import unittest
from pathlib import Path

statuses = {}


class Listener(unittest.TextTestResult):
    def startTest(self, test):
        super().startTest(test)
        statuses[test.id()] = "failed"

    def addSuccess(self, test):
        statuses[test.id()] = "passed"

    def addSkip(self, test, reason):
        statuses[test.id()] = "skipped"

    def addExpectedFailure(self, test, error):
        statuses[test.id()] = "skipped"


suite = Path(sys.argv[1])
if suite.is_dir():
    tests = unittest.defaultTestLoader.discover(str(suite))
else:
    tests = unittest.defaultTestLoader.discover(str(suite.parent), pattern=suite.name)
unittest.TextTestRunner(resultclass=Listener).run(tests)
Path("report.json").write_text(json.dumps(statuses))
