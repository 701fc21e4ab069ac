"""Imports a student's files for their functions, without their top-level code getting in the way."""

from __future__ import annotations

import ast
import io
import os
import sys
from importlib.machinery import ModuleSpec
from types import CodeType, FrameType, ModuleType

from fairdice_run import Missing, folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, NoReturn

# A top-level call or `while` that takes more lines than this is taken for the main program.
MAX_STEPS = 200_000
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)


def missing(name: str, names: list[str]) -> Missing:
    import difflib

    near = difflib.get_close_matches(name.lower(), [own.lower() for own in names], 1, 0.6)
    meant = "".join(f" It has `{own}`: check the spelling." for own in names if [own.lower()] == near)
    return Missing(f"Your program does not define `{name}`.{meant}")


def own_names(module: ModuleType) -> list[str]:
    return [name for name in vars(module) if not name.startswith("__")]


class Absent:
    """Stands for a name that the author's code imports, so that only the cases that use it fail."""

    def __init__(self, error: Missing) -> None:
        self.error = error

    def __call__(self, *arguments: object, **keywords: object) -> NoReturn:
        raise self.error

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(name) if name.startswith(("_", "pytest")) else self.error


def words(node: ast.AST) -> set[str]:
    return {getattr(part, "id", None) or getattr(part, "attr", "") for part in ast.walk(node)}


def readers(tree: ast.Module) -> set[str]:
    """The names that lead to reading input."""
    names = {"input", "stdin"}
    functions = [(node.name, words(node)) for node in tree.body if isinstance(node, ast.FunctionDef)]
    for _ in functions:
        names |= {name for name, used in functions if used & names}
    return names


def within_steps(code: CodeType, names: dict[str, Any]) -> None:
    steps = iter(range(MAX_STEPS))

    def count(frame: FrameType, event: str, argument: object) -> Any:
        if next(steps, None) is None:
            raise KeyboardInterrupt
        return count

    earlier = sys.gettrace()
    sys.settrace(count)
    try:
        exec(code, names)
    finally:
        sys.settrace(earlier)


def execute(path: str, module: ModuleType) -> None:
    """Runs a file statement by statement. Only an import or a definition may fail."""
    with open(path, "rb") as file:
        text = file.read()
    tree = ast.parse(text, path)
    flags = compile(tree, path, "exec", dont_inherit=True).co_flags & 0x1000000  # future annotations
    # Walking the tree costs more than most calls.
    reading = readers(tree) if b"input" in text or b"stdin" in text else set()
    streams = sys.stdin, sys.stdout
    sys.stdin, sys.stdout = io.StringIO(), io.StringIO()
    try:
        for statement in tree.body:
            code = compile(ast.Module([statement], []), path, "exec", flags, dont_inherit=True)
            if isinstance(statement, DEFINITIONS + IMPORTS):
                exec(code, vars(module))
                continue
            defining = (part for part in ast.walk(statement) if isinstance(part, (*DEFINITIONS, ast.Lambda)))
            if reading and words(statement) & reading and not any(defining):
                continue
            try:
                (within_steps if isinstance(statement, (ast.Expr, ast.While)) else exec)(code, vars(module))
            except BaseException:
                pass
    finally:
        sys.stdin, sys.stdout = streams


class Finder:
    """Finds the student's modules, and the author's, which are only in memory."""

    def __init__(self, entry: str, authors: dict[str, bytes], aliases: set[str]) -> None:
        self.authors = authors
        self.paths = {name[:-3]: os.path.join(folder, name) for name in os.listdir(folder) if name.endswith(".py")}
        # A platform may have renamed a student's only file.
        self.aliases = {alias: entry for alias in aliases}
        self.loaded: list[ModuleType] = []
        self.depth = 0
        self.before_student: Callable[[], None] = lambda: None
        self.is_lenient = False
        sys.path[0] = folder
        sys.meta_path.insert(0, self)
        sys.meta_path.append(LastResort(self))
        for name in self.paths:
            if name not in sys.builtin_module_names and name not in ("os", "io", "ast"):
                sys.modules.pop(name, None)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return self.spec(name, self.paths.get(name)) if name in self.paths or name in self.authors else None

    def spec(self, name: str, origin: str | None) -> ModuleSpec:
        return ModuleSpec(name, self, origin=origin)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        path = module.__spec__.origin if module.__spec__ else None
        if path is None:
            exec(compile(self.authors[module.__name__], module.__name__, "exec", dont_inherit=True), vars(module))
            return
        self.before_student()
        module.__file__ = path
        self.depth += 1
        try:
            execute(path, module)
        finally:
            self.depth -= 1
        self.loaded.append(module)
        vars(module).setdefault("__getattr__", lambda name: self.absent(module, name))

    def absent(self, module: ModuleType, name: str) -> Absent:
        error = missing(name, own_names(module))
        if name.startswith("_") or self.depth or not self.is_lenient:
            raise AttributeError(str(error))
        return Absent(error)


class LastResort:
    """Gives the student's first file for a module that the author's code imports and nobody has."""

    def __init__(self, finder: Finder) -> None:
        self.finder = finder

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        entry = self.finder.aliases.get(name)
        return self.finder.spec(name, entry) if entry and not self.finder.depth else None


def finder_for(entry: str, items: list[bytes]) -> Finder:
    """`items` are the name and the text of the author's code, and then of each file beside it."""
    authors = {name.decode()[:-3]: text for name, text in zip(items[2::2], items[3::2])}
    top = ast.parse(items[1]).body
    imported = {alias.name for node in top if isinstance(node, ast.Import) for alias in node.names}
    imported |= {node.module or "" for node in top if isinstance(node, ast.ImportFrom)}
    finder = Finder(entry, authors, imported)
    finder.is_lenient = True
    return finder
