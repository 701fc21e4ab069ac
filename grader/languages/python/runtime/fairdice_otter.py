"""Runs files of tests in Otter's two formats, each where the notebook last checks its question, or else at the end."""

from __future__ import annotations

import doctest
import inspect
import re
import sys
import textwrap
from types import ModuleType
from typing import Any, Callable

from fairdice_cells import Cell
from fairdice_checking import TEST_FILE, Checking, in_words
from fairdice_doctest import Listener
from fairdice_events import Events
from fairdice_load import silenced
from fairdice_run import Missing


class Case:
    """One of Otter's test cases. It is also Otter's decorator `test_case`, whose parameters these are."""

    def __init__(
        self,
        name: str | None = None,
        points: float | None = None,
        hidden: bool = False,
        success_message: str | None = None,
        failure_message: str | None = None,
    ) -> None:
        self.name = name
        self.points = points
        self.is_hidden = hidden
        self.failure_message = failure_message or ""
        # A case is either a function, or examples for doctest.
        self.function: Callable[..., object] | None = None
        self.examples = ""

    def __call__(self, function: Callable[..., object]) -> Case:
        self.function = function
        return self

    def run(self, names: dict[str, Any]) -> BaseException | None:
        if self.function is None:
            listener = Listener()
            listener.run(doctest.DocTestParser().get_doctest(self.examples, names, "test", None, 0))
            return listener.error
        parameters = inspect.signature(self.function).parameters
        try:
            self.function(**{name: names if name == "env" else names.get(name) for name in parameters})
        except Missing:
            raise
        except BaseException as error:
            return error
        return None

    def code(self) -> str:
        """A text that names the notebook's variables which the case uses."""
        return self.examples if self.function is None else " ".join(inspect.signature(self.function).parameters)

    def explain(self, error: BaseException, file_text: str) -> str:
        """What the author wrote for this failure, in a message or in comments, and then what went wrong."""
        comments = re.findall(r"(?m)^\s*>>> # ?(.*)", self.examples)
        return "\n".join([self.failure_message, *comments, in_words(error, file_text)])


class Test:
    """Cases that earn their points only together."""

    def __init__(self, name: str, cases: list[Case]) -> None:
        self.name = name
        self.cases = cases


class Question:
    """One file of tests."""

    def __init__(self, text: str) -> None:
        self.text = text
        variables: dict[str, Any] = {"test_case": Case}
        exec(compile(text, TEST_FILE, "exec", dont_inherit=True), variables)
        if variables.get("OK_FORMAT", True):
            settings = variables["test"]
            cases = cases_of_examples(settings)
        else:
            settings = variables
            cases = [value for value in variables.values() if isinstance(value, Case)]
        self.name: str = settings["name"]
        # An import writes Otter's seeding in this variable.
        self.before_each_cell: str = variables.get("before_each_cell", "")
        share_points(settings.get("points"), cases)
        if settings.get("all_or_nothing"):
            self.tests = [Test(self.name, cases)]
        else:
            self.tests = [Test(f"{self.name} - {case.name or number}", [case]) for number, case in enumerate(cases, 1)]

    def last_check(self, cells: list[Cell]) -> Cell | None:
        call = re.compile(rf"""(?m)^[^#\n]*\.check\(\s*["']{re.escape(self.name)}["']""")
        for cell in reversed(cells):
            if self.name in cell.checks or call.search(cell.code()):
                return cell
        return None


def cases_of_examples(settings: dict[str, Any]) -> list[Case]:
    suite, *others = settings["suites"]
    if others or suite.get("setup") or suite.get("teardown") or suite.get("type", "doctest") != "doctest":
        raise ValueError("it must have one suite of doctests, with no setup and no teardown")
    cases = []
    for entry in suite["cases"]:
        case = Case(entry.get("name"), entry.get("points"), entry.get("hidden", True))
        case.failure_message = entry.get("failure_message") or ""
        case.examples = textwrap.dedent(entry["code"])
        # Examples that doctest cannot read are the author's fault, so they must fail here.
        doctest.DocTestParser().parse(case.examples)
        cases.append(case)
    return cases


def share_points(total: float | list[float] | None, cases: list[Case]) -> None:
    """Gives points to the cases that state none, as Otter does."""
    if isinstance(total, list):
        if len(total) != len(cases):
            raise ValueError("its list of points is not as long as its list of cases")
        for case, points in zip(cases, total):
            case.points = points
        total = None
    stated = sum(case.points or 0 for case in cases)
    if total is None:
        total = stated or 1
    if stated > total:
        raise ValueError("its cases have more points than it has")
    unstated = [case for case in cases if case.points is None]
    for case in unstated:
        case.points = (total - stated) / len(unstated)


def read_questions(paths: list[str], texts: list[str]) -> list[Question]:
    for name in ("otter", "otter.test_files"):
        sys.modules[name] = ModuleType(name)
        vars(sys.modules[name]).update(test_case=Case)
    questions = []
    for path, text in zip(paths, texts):
        try:
            questions.append(Question(text))
        except ModuleNotFoundError:
            raise
        except Exception as error:
            raise SyntaxError(f"{path} is not in Otter's format: {type(error).__name__}: {error}") from None
    return questions


def run_test(checking: Checking, test: Test, file_text: str) -> None:
    checking.events.emit("started", test.name)
    for case in test.cases:
        with silenced():
            error = case.run(checking.notebook.names)
        checking.watch.inspect(doctest.OutputChecker, doctest.DocTestRunner)
        if error is not None:
            checking.failed(test.name, error, case.code(), case.explain(error, file_text))
            return
    checking.events.emit("passed", test.name)


def run_canary(checking: Checking, name: str) -> None:
    case = Case()
    case.examples = ">>> 1 + 1\n3\n"
    checking.events.emit("failed" if case.run({}) else "passed", name)


def check_all(checking: Checking, questions: list[Question], canary: str) -> None:
    """Runs the notebook until each question has been checked."""
    notebook = checking.notebook
    waiting = {question: question.last_check(notebook.cells) for question in questions if question.tests}
    seeding = "\n".join({question.before_each_cell for question in questions}).strip()

    def check(question: Question) -> None:
        del waiting[question]
        for test in question.tests:
            run_test(checking, test, question.text)
        run_canary(checking, canary)

    for cell in notebook.cells:
        if not waiting:
            break
        if seeding and cell.form == "code":
            checking.run_authors(lambda: exec(seeding, notebook.names))
        notebook.checked.clear()
        checking.run_cell(cell)
        for question, last_check in list(waiting.items()):
            if cell is last_check and (question.name in notebook.checked or question.name in cell.checks):
                with notebook.as_when_checked(question.name):
                    check(question)
    for question in list(waiting):
        check(question)
    run_canary(checking, canary)


def run(path: str, items: list[bytes]) -> None:
    """After the canary's name, `items` are the path and the text of each file of tests."""
    canary, *files = (item.decode() for item in items)
    with Events() as events:
        try:
            questions = read_questions(files[::2], files[1::2])
        except (SyntaxError, ModuleNotFoundError) as error:
            events.record("loading")
            events.broken("", error)
            return
        for question in questions:
            question.tests = [test for test in question.tests if events.selects(test.name)]
            for test in question.tests:
                points = sum(case.points or 0 for case in test.cases)
                visibility = "hidden" if any(case.is_hidden for case in test.cases) else ""
                events.emit("found", test.name, str(points), visibility)
        if events.only_finds():
            events.record("loaded")
        else:
            check_all(Checking(events, path), questions, canary)
