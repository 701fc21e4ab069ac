"""Runs a notebook's cells in order. A cell that fails is remembered, and does not stop the later ones."""

from __future__ import annotations

import ast
import builtins
import contextlib
import linecache
import os
import re
import sys
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any, Callable, Iterable, Iterator, Sequence

import fairdice_ipython
import fairdice_load
from fairdice_cells import SCRIPT_ENDING, Cell, cells_of, evaluate, script_lines
from fairdice_run import FailedCell, Missing, frames_of, is_notebook, is_students, message_of, written_files

# These find the names that a line at a cell's top level binds, even in a cell that cannot be parsed.
BINDINGS = [
    re.compile(r"(?:async\s+)?(?:def|class)\s+(\w+)"),
    re.compile(r"(?:from\s+\S+\s+)?import\s+([\w, ]+)"),
    re.compile(r"import\s+\S+\s+as\s+(\w+)"),
    re.compile(r"(\w[\w, ]*)(?::[^=]+)?=(?!=)"),
]


def names_bound_in(lines: list[str]) -> set[str]:
    names = set()
    for line in lines:
        for binding in BINDINGS:
            found = binding.match(line)
            if found:
                names |= set(re.findall(r"\w+", found[1]))
    return names - {"as"}


class Notebook:
    """One run of a notebook, whose variables are `names`."""

    def __init__(self, path: str, names: dict[str, Any]) -> None:
        self.path = os.path.abspath(path)
        self.names = names
        lines = script_lines(path)
        self.cells = cells_of(lines)
        self.errors: list[BaseException] = []
        # For each name that a failed cell did not get as far as binding, the error that it began with.
        self.unmade: dict[str, BaseException] = {}
        # For each question that the notebook has asked Otter to check, the variables as they were then.
        self.checked: dict[str, dict[str, Any]] = {}
        # Tracebacks and `inspect` must quote the script, and not the notebook's JSON.
        linecache.cache[self.path] = (0, None, [line + "\n" for line in lines], self.path)
        fairdice_ipython.install(self.run_file)
        fairdice_ipython.stand_in_for_otter(self.note_check)

    def note_check(self, question: str) -> None:
        self.checked[question] = dict(self.names)

    @contextlib.contextmanager
    def as_when_checked(self, question: str) -> Iterator[None]:
        """Undoes for a while what the rest of the cell has bound since it asked Otter to check `question`."""
        earlier = self.checked.get(question, {})
        later = {name: value for name, value in self.names.items() if earlier.get(name, value) is not value}
        self.names.update({name: earlier[name] for name in later})
        try:
            yield
        finally:
            self.names.update(later)

    def run_file(self, path: str) -> None:
        """Does what `%run` does."""
        if not os.path.exists(path):
            path += ".py"
        if is_notebook(path) and not os.path.exists(path + SCRIPT_ENDING):
            raise FileNotFoundError(f"{path} is not one of the files that the assignment asks for")
        for cell in cells_of(script_lines(path)):
            evaluate(cell.code(), os.path.abspath(path), cell.offset, self.names)

    def evaluate(self, cell: Cell) -> None:
        with fairdice_ipython.limited_requests():
            value = evaluate(cell.code(), self.path, cell.offset, self.names)
        fairdice_ipython.remember_result(value)
        if cell.form == "written":
            self.remember_written_file(cell)

    def remember_written_file(self, cell: Cell) -> None:
        """Has the lines of the file that `cell` has just written count as the cell's own."""
        path, mode = fairdice_ipython.path_and_mode(cell.magic_arguments())
        if mode == "w":
            written_files[os.path.abspath(path)] = (self.path, cell.offset + cell.magic_index() + 1)
        else:
            # The file's lines now come from several cells.
            written_files.pop(os.path.abspath(path), None)

    def run(self, cell: Cell) -> BaseException | None:
        """Runs one of its cells, and gives the error that ended it."""
        error = attempt(lambda: self.evaluate(cell))
        lines = cell.code().split("\n")
        for name in names_bound_in(lines):
            self.unmade.pop(name, None)
        if error is None:
            return None
        self.errors.append(error)
        cause = self.cause_of(error)
        for name in names_bound_in(lines[self.lines_run(cell, error) :]):
            self.unmade[name] = cause
        return error

    def lines_run(self, cell: Cell, error: BaseException) -> int:
        """How many of the cell's lines lie before the statement that failed."""
        own_lines = [line for filename, line in frames_of(error) if filename == self.path]
        if isinstance(error, SyntaxError) or not own_lines:
            return 0
        count = max(own_lines[0] - cell.offset - 1, 0)
        while 0 < count < len(cell.lines) and cell.lines[count].startswith((" ", "\t")):
            count -= 1
        return count

    def cause_of(self, error: BaseException) -> BaseException:
        """The error of an earlier cell, if `error` is only about a name which that cell should have bound."""
        if isinstance(error, NameError):
            return self.cause_for(re.findall(r"'(\w+)'", message_of(error))) or error
        return error

    def cause_for(self, names: Iterable[str]) -> BaseException | None:
        """The error that kept one of `names` from being bound."""
        for name in names:
            if name in self.unmade:
                return self.unmade[name]
        return None

    def place_of(self, error: BaseException) -> str:
        lines = [line for filename, line in frames_of(error) if filename == self.path]
        for cell in reversed(self.cells):
            if lines and cell.offset < lines[-1]:
                return f"cell {cell.number}, line {lines[-1] - cell.offset}"
        return "a cell"


def attempt(work: Callable[[], object]) -> BaseException | None:
    """Does `work`, and gives the error that ended it. As a kindness, work that does not end is interrupted."""
    try:
        if fairdice_load.is_kind():
            fairdice_load.run_within_steps(work, is_counted=is_students)
        else:
            work()
    except Missing:
        raise
    except BaseException as error:
        return error
    return None


def as_main(path: str) -> Notebook:
    """A run of the notebook under the name that Jupyter gives it."""
    module = ModuleType("__main__")
    sys.modules["__main__"] = module
    vars(module).update(__builtins__=builtins)
    return Notebook(path, vars(module))


def run_as_main(path: str) -> None:
    """Runs the notebook as a whole program, and tells on standard error of each cell that fails."""
    notebook = as_main(path)
    for cell in notebook.cells:
        error = notebook.run(cell)
        if error is not None and not isinstance(error, SystemExit):
            print(f"In {notebook.place_of(error)}: {type(error).__name__}: {message_of(error)}", file=sys.stderr)


class NotebookLoader(Loader):
    """Makes a module of a notebook. Its cells read no input, and what they print is dropped."""

    def __init__(self, path: str) -> None:
        self.path = path

    def exec_module(self, module: ModuleType) -> None:
        notebook = Notebook(self.path, vars(module))
        with fairdice_load.silenced():
            for cell in notebook.cells:
                notebook.run(cell)

        def missing_attribute(name: str) -> object:
            if name in notebook.unmade:
                raise FailedCell(notebook.unmade[name])
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

        vars(module).update(__getattr__=missing_attribute, __notebook__=notebook)


def ensure_made(names: dict[str, Any], sources: list[bytes]) -> None:
    """Fails if a call, whose code is `sources`, needs a name that a failed cell should have bound."""
    nodes = [node for source in sources for node in ast.walk(ast.parse(source.strip()))]
    variables = [node for node in nodes if isinstance(node, ast.Name)]
    local = {node.id for node in variables if isinstance(node.ctx, ast.Store)}
    local |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    absent = [node.id for node in variables if node.id not in local and node.id not in names]
    cause = names["__notebook__"].cause_for(absent)
    if cause is not None:
        raise FailedCell(cause)


class NotebookFinder:
    """Lets `import lab` find `lab.ipynb`, if that is one of the program's files."""

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        for folder in path or sys.path:
            notebook = os.path.abspath(os.path.join(folder, name.rpartition(".")[2] + ".ipynb"))
            script = notebook + SCRIPT_ENDING
            # An empty script is no student's. It is there while a suite's tests are listed with stand-ins.
            if os.path.isfile(script) and os.path.getsize(script) > 0:
                spec = ModuleSpec(name, NotebookLoader(notebook), origin=notebook)
                spec.has_location = True
                return spec
        return None


def allow_imports() -> None:
    sys.meta_path.insert(sys.meta_path.index(PathFinder), NotebookFinder())
    fairdice_load.notebook_loader = NotebookLoader
