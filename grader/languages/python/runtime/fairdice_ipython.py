"""Stands in for what a notebook finds around it: IPython's shell, and the libraries that only show or hand in work."""

from __future__ import annotations

import builtins
import contextlib
import os
import shlex
import sys
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, Callable, Iterator, Sequence

from fairdice_load import Interrupted

# These only show things, so a notebook does as well without them where they are not installed.
DISPLAY_LIBRARIES = {"IPython", "ipywidgets"}
# A cell that has asked this often for input that is not there will never stop asking.
MAX_VAIN_REQUESTS = 100


class Inert:
    """Can be called and has every attribute, and does nothing."""

    def __call__(self, *arguments: object, **keywords: object) -> Inert:
        return self

    def __getattr__(self, name: str) -> Inert:
        return inert_attribute(name)


def inert_attribute(name: str) -> Inert:
    if name.startswith("_"):
        raise AttributeError(name)
    return Inert()


class Shell(Inert):
    """What `get_ipython` gives. It carries out the magics that notebook/magics.rs keeps."""

    def __init__(self, run_file: Callable[[str], None]) -> None:
        self.run_file = run_file

    def run_line_magic(self, name: str, line: str) -> None:
        words = [word for word in shlex.split(line, comments=True) if not word.startswith("-")]
        if not words:
            return
        if name == "run":
            self.run_file(words[0])
        elif name == "cd" and os.path.isdir(words[0]):
            os.chdir(words[0])
        elif name in ("env", "set_env"):
            variable, _, value = line.replace("=", " ", 1).partition(" ")
            if value:
                os.environ[variable] = value.strip()

    def run_cell_magic(self, name: str, line: str, text: str) -> None:
        if name in ("writefile", "file"):
            path, mode = path_and_mode(line)
            with open(path, mode, encoding="utf-8") as file:
                file.write(text)


def path_and_mode(arguments: str) -> tuple[str, str]:
    """How `%%writefile` opens its file, given these arguments."""
    *options, path = shlex.split(arguments)
    appends = "-a" in options or "--append" in options
    return path, "a" if appends else "w"


def remember_result(value: object) -> None:
    """Makes a cell's value `_`, and the two before it `__` and `___`. The notebook's variables hide these names."""
    if value is not None:
        names = vars(builtins)
        names.update(_=value, __=names.get("_", ""), ___=names.get("__", ""))


@contextlib.contextmanager
def limited_requests() -> Iterator[None]:
    """Meanwhile, code that goes on asking after the end of the input is interrupted."""
    plain_input = builtins.input
    vain_requests = 0

    def limited_input(*prompt: object) -> str:
        nonlocal vain_requests
        try:
            return plain_input(*prompt)
        except EOFError:
            vain_requests += 1
            if vain_requests > MAX_VAIN_REQUESTS:
                raise Interrupted("the cell asks for input without end") from None
            raise

    vars(builtins).update(input=limited_input)
    try:
        yield
    finally:
        if vars(builtins)["input"] is limited_input:
            vars(builtins).update(input=plain_input)


class MissingDisplayLibraries(Loader):
    """Gives an inert module for a library of `DISPLAY_LIBRARIES` that no other finder has found."""

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        package = name.partition(".")[0]
        is_installed = hasattr(sys.modules.get(package), "__file__")
        if package in DISPLAY_LIBRARIES and not is_installed:
            return ModuleSpec(name, self, is_package=True)
        return None

    def exec_module(self, module: ModuleType) -> None:
        # Libraries ask these two whether they run under IPython.
        vars(module).update(__getattr__=inert_attribute, get_ipython=lambda: None, version_info=(9, 0, 0))


def display(*values: object, **options: object) -> None:
    """Shows nothing, since only what a notebook prints is its output."""


def stand_in_for_otter(note_check: Callable[[str], None]) -> None:
    """Makes `grader.check("q1")` only call `note_check`, so that the student's copy of a test is never run."""

    class Notebook(Inert):
        def __init__(self, *arguments: object, **keywords: object) -> None:
            pass

        def check(self, question: str, global_env: object = None) -> None:
            note_check(question)

    otter: Any = ModuleType("otter")
    otter.Notebook = Notebook
    sys.modules["otter"] = otter


def install(run_file: Callable[[str], None]) -> None:
    shell = Shell(run_file)
    vars(builtins).update(get_ipython=lambda: shell, display=display)
    if not any(isinstance(finder, MissingDisplayLibraries) for finder in sys.meta_path):
        sys.meta_path.append(MissingDisplayLibraries())
