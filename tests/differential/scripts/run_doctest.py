"""Runs the examples of a starter file on the student's file of that name, and writes report.json."""

import doctest
import importlib
import importlib.util
import json
import sys
from pathlib import Path

starter_path = Path(sys.argv[1])
specification = importlib.util.spec_from_file_location("starter", starter_path)
assert specification and specification.loader
starter = importlib.util.module_from_spec(specification)
sys.modules["starter"] = starter
specification.loader.exec_module(starter)
students_module = importlib.import_module(starter_path.stem)

statuses = {}
for test in doctest.DocTestFinder().find(starter, globs=vars(students_module)):
    if test.examples:
        result = doctest.DocTestRunner().run(test)
        statuses[test.name] = "failed" if result.failed else "passed"
Path("report.json").write_text(json.dumps(statuses))
