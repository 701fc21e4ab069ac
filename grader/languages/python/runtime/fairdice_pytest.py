"""Has pytest find and run a suite's tests, and reports what it says of each."""

from __future__ import annotations

import os
import sys
import unittest
from typing import Any, Callable, Generator

import pytest
from _pytest.config import default_plugins
from _pytest.skipping import evaluate_skip_marks, evaluate_xfail_marks
from fairdice_events import Events
from fairdice_run import is_from_student, is_students, search_in, top
from fairdice_watch import Watch

SETTINGS_FILES = ("pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
# pytest imports these only as it runs, so a fork server imports them ahead.
IMPORTED_LATE = ["pdb", *(f"_pytest.{name}" for name in default_plugins)]


class Listener:
    """The plug-in that turns what pytest says into events."""

    def __init__(self, events: Events, watch: Watch, canary: str, files: list[str]) -> None:
        self.events = events
        self.watch = watch
        self.canary = canary
        self.has_many_files = len(files) > 1
        # Whether every file of tests has been loaded.
        self.is_whole = True
        self.error: BaseException | None = None
        self.has_failed = False
        self.was_skipped = False

    def name_of(self, node: pytest.Item | pytest.Collector) -> str:
        """A test's name, which all its sets of parameters share."""
        path, *steps = node.nodeid.partition("[")[0].split("::")
        start = [os.path.splitext(os.path.basename(path))[0]] if self.has_many_files else []
        return ".".join(start + steps)

    def pytest_exception_interact(self, node: pytest.Collector, call: Any) -> None:
        if call.when == "collect":
            self.is_whole = False
            error = call.excinfo.value
            start = self.name_of(node)
            self.events.broken(f"{start}." if start else "", error.__cause__ or error)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, session: pytest.Session, items: list[pytest.Item]) -> None:
        items[:] = [item for item in items if not is_left_out(item)] + canaries(session, self.canary)
        items[:] = [item for item in items if self.events.selects(self.name_of(item))]
        if self.is_whole:
            self.events.record("loaded")
        for item in items:
            self.events.found(self.name_of(item), getattr(item, "obj", None), should_fail(item))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, None]:
        self.events.emit("started", self.name_of(item))
        function = getattr(item, "obj", None)
        self.error = None
        self.has_failed = False
        self.was_skipped = False
        outcome = yield
        # The whole session is being ended, as by `pytest.exit`.
        if outcome.excinfo:
            return
        self.watch.inspect(pytest, unittest.TestCase, type(self))
        if self.was_skipped and not self.has_failed:
            self.events.emit("skipped", self.name_of(item))
        else:
            self.events.ended(self.name_of(item), function, self.error if self.has_failed else None)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> Generator[None, Any, None]:
        report = (yield).get_result()
        error = call.excinfo.value if call.excinfo else None
        if report.failed and not self.has_failed:
            self.has_failed = True
            self.error = error or AssertionError(str(report.longrepr))
        # pytest reports an expected failure as skipped. It passes, unless the student's code called `pytest.xfail`.
        is_students_xfail = isinstance(error, pytest.xfail.Exception) and is_from_student(error)
        failed_as_declared = hasattr(report, "wasxfail") and should_fail(item) and not is_students_xfail
        if report.skipped and not failed_as_declared:
            self.was_skipped = True


def is_left_out(item: pytest.Item) -> bool:
    """Whether the author marked `item` as skipped, or it is one of the student's own that an import brought along."""
    function = getattr(item, "obj", None)
    code = getattr(function, "__code__", None)
    holders = (function, getattr(item, "cls", None))
    is_skipped = evaluate_skip_marks(item) or any(getattr(holder, "__unittest_skip__", False) for holder in holders)
    return bool(is_skipped) or (code is not None and is_students(code.co_filename))


def should_fail(item: pytest.Item) -> bool:
    is_marked = getattr(getattr(item, "obj", None), "__unittest_expecting_failure__", False)
    return is_marked or evaluate_xfail_marks(item) is not None


def canaries(session: pytest.Session, name: str) -> list[pytest.Item]:
    """Tests that must fail, and so show that the assertions still work."""

    def is_near() -> None:
        assert 1.0 == pytest.approx(2.0)

    def raises_nothing() -> None:
        with pytest.raises(ValueError):
            int("1")

    def is_equal() -> None:
        unittest.TestCase().assertEqual([1], [2])

    checks: list[Callable[[], None]] = [is_near, raises_nothing, is_equal]
    return [pytest.Function.from_parent(session, name=f"{name}_{check.__name__}", callobj=check) for check in checks]


def options_for(first_file: str) -> list[str]:
    """The options with which pytest runs every test quietly, and reads no settings but the author's."""
    options = []
    folders = (os.path.dirname(first_file), ".")
    if not any(os.path.exists(os.path.join(folder, name)) for folder in folders for name in SETTINGS_FILES):
        options += ["-c", os.devnull]
    options += ["--rootdir=.", f"--confcutdir={top}"]
    options += ["-p", "no:cacheprovider", "-p", "no:faulthandler", "-q", "--tb=no", "-rN"]
    options += ["--continue-on-collection-errors", "--maxfail=0"]
    # Only a shortcut has this variable, and its failures are never shown.
    if os.environ.pop("FAIRDICE_PLAIN_ASSERTS", None):
        options.append("--assert=plain")
    return options


def run(path: str, items: list[bytes]) -> None:
    canary, secrets, *files = (item.decode() for item in items)
    search_in(".", os.path.dirname(path))
    options = options_for(files[0])
    with Events() as events:
        if events.only_finds():
            options.append("--collect-only")
        listener = Listener(events, Watch(events, secrets.splitlines()), canary, files)
        events.record("loading")
        status = pytest.main(options + files, [listener])
        if status in (pytest.ExitCode.INTERNAL_ERROR, pytest.ExitCode.USAGE_ERROR):
            sys.exit(int(status))
