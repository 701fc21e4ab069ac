"""Runs one test of a unittest or pytest suite. Its source is never on disk while the student's code runs."""

from __future__ import annotations

import ast
import contextlib
import io
import os
import sys
import unittest
from typing import Any

from fairdice_load import Finder, finder_for
from fairdice_run import Missing, is_from_student, record_exception, records


class Outcome(unittest.TestResult):
    def __init__(self) -> None:
        super().__init__()
        self.raised: list[BaseException] = []
        self.passes = 0

    def addSuccess(self, test: unittest.TestCase) -> None:
        self.passes += 1

    def addExpectedFailure(self, test: unittest.TestCase, error: Any) -> None:
        self.passes += 1

    def addError(self, test: unittest.TestCase, error: Any) -> None:
        self.raised.append(error[1])

    def addFailure(self, test: unittest.TestCase, error: Any) -> None:
        self.raised.append(error[1])

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, error: Any) -> None:
        self.raised.extend([error[1]] if error else [])


class ShownValues(ast.NodeTransformer):
    """Makes a bare `assert a == b` say what both were."""

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        test = node.test
        if node.msg or not isinstance(test, ast.Compare) or [type(sign) for sign in test.ops] != [ast.Eq]:
            return node
        call = ast.Call(ast.Name("fairdice_equal", ast.Load()), [test.left, *test.comparators], [])
        return ast.copy_location(ast.Expr(call), node)


def assert_equal(left: object, right: object) -> None:
    if not left == right:
        raise AssertionError(f"{left!r} != {right!r}")


def with_unittest(finder: Finder, name: str, file: str, source: bytes, outcome: Outcome) -> None:
    module = sys.modules[file[:-3]] = type(sys)(file[:-3])
    vars(module).update(fairdice_equal=assert_equal, __file__=file)
    tree = ast.fix_missing_locations(ShownValues().visit(ast.parse(source)))
    assertions = dict(vars(unittest.TestCase))
    exec(compile(tree, file, "exec", dont_inherit=True), vars(module))
    finder.is_lenient = False
    for key, method in assertions.items():
        if vars(unittest.TestCase).get(key) is not method:
            setattr(unittest.TestCase, key, method)
    owner, _, method = name.rpartition("::")
    holder = getattr(module, owner) if owner else None
    if holder and issubclass(holder, unittest.TestCase):
        unittest.TestSuite([holder(method)]).run(outcome)
        return
    instance = holder() if holder else module
    test = getattr(instance, method)
    for set_up in ("setup_method", "setup_function"):
        if hasattr(instance, set_up):
            prepare = getattr(instance, set_up)
            prepare(*[test][: prepare.__code__.co_argcount - bool(holder)])
    test()
    outcome.passes += 1


def with_pytest(finder: Finder, name: str, file: str, source: bytes, outcome: Outcome) -> None:
    import pytest

    class Plugin:
        def pytest_collection_finish(self) -> None:
            finder.is_lenient = False

        def pytest_exception_interact(self, call: Any) -> None:
            error = call.excinfo.value
            outcome.raised.append(error.__cause__ if call.when == "collect" and error.__cause__ else error)

        def pytest_runtest_logreport(self, report: Any) -> None:
            outcome.passes += report.when == "call" and (report.passed or hasattr(report, "wasxfail"))

    files = {file: source}
    if "conftest" in finder.authors:
        files["conftest.py"] = finder.authors.pop("conftest")
    for path, text in files.items():
        with open(path, "wb") as written:
            written.write(text)

    def remove_sources() -> None:
        for path in filter(os.path.exists, files):
            os.remove(path)

    # What conftest.py imports of the student's comes before the suite is read, and the suite must stay until then.
    finder.before_student = lambda: remove_sources() if file[:-3] in sys.modules else None
    quiet = ["-p", "no:cacheprovider", "-p", "no:faulthandler", "--tb=no", "-c", os.devnull]
    with contextlib.redirect_stdout(io.StringIO()):
        pytest.main([*quiet, "--rootdir=.", "--confcutdir=.", f"{file}::{name}"], [Plugin()])


def run(path: str, needs_pytest: bool, items: list[bytes]) -> None:
    token, name, file = (item.decode() for item in items[:3])
    outcome = Outcome()
    try:
        (with_pytest if needs_pytest else with_unittest)(finder_for(path, items[2:]), name, file, items[3], outcome)
    except BaseException as error:
        outcome.raised.append(error)
    if not outcome.raised:
        records.append(("passed", token) if outcome.passes else ("failed", "it was skipped"))
        return
    first = outcome.raised[0]
    if isinstance(first, Missing) or is_from_student(first):
        record_exception(first)
        sys.exit(1)
    kind = "" if isinstance(first, AssertionError) else f"{type(first).__name__}: "
    records.append(("failed", (kind + str(first))[:1000] or "an assertion does not hold"))
