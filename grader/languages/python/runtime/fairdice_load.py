"""Imports a student's files. They are imported plainly, unless a plain import has already failed them."""

from __future__ import annotations

import contextlib
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import FrameType, ModuleType

from fairdice_run import authors_files, is_notebook, is_students

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ast
    from typing import Any, Callable, Iterator, Sequence

# A top-level call or `while` that takes more lines than this is taken for the main program.
MAX_STEPS = 1_000_000
# The compiler's flag for `from __future__ import annotations`.
FUTURE_ANNOTATIONS = 0x1000000

loader_of_students: type[SourceFileLoader] = SourceFileLoader
# Where the program has a notebook, `fairdice_notebook` puts the class of its loader here.
notebook_loader: Any = None
# Python stops tracing when a tracer raises, and does so in the name of the code that was traced.
is_interrupting = False


class Interrupted(KeyboardInterrupt):
    """Stops code that does not end, as a person at the keyboard would."""


def take_settings(path: str, items: list[bytes]) -> list[bytes]:
    """Sets up imports by a preamble's first two items, a kindness or nothing and the author's files. Gives the rest."""
    global loader_of_students
    kindness, authors, *rest = items
    authors_files.update(os.path.abspath(name) for name in authors.decode().splitlines())
    loader_of_students = WithoutMainProgram if kindness else SourceFileLoader
    if kindness:
        sys.meta_path.insert(sys.meta_path.index(PathFinder), StudentsFiles())
    if kindness == b"renamed":
        sys.meta_path.append(UnderAnotherName(os.path.abspath(path)))
    return rest


def is_kind() -> bool:
    """Whether this run is a kindness."""
    return loader_of_students is WithoutMainProgram


def loader_for(name: str, path: str) -> Any:
    return notebook_loader(path) if is_notebook(path) else loader_of_students(name, path)


def import_file(path: str) -> ModuleType:
    """Imports a file under its own name, even if no `import` statement could spell that."""
    name = os.path.splitext(os.path.basename(path))[0]
    if getattr(sys.modules.get(name), "__file__", None) == os.path.abspath(path):
        return sys.modules[name]
    loader = loader_for(name, os.path.abspath(path))
    module = ModuleType(name)
    sys.modules[name] = module
    spec = ModuleSpec(name, loader, origin=loader.path)
    vars(module).update(__file__=loader.path, __loader__=loader, __spec__=spec, __package__="")
    loader.exec_module(module)
    return module


def is_imported_by_author() -> bool:
    """Whether the import that is under way stands in a file of the author's."""
    frame: FrameType | None = sys._getframe(2)
    while frame and "importlib" in frame.f_code.co_filename:
        frame = frame.f_back
    return frame is not None and os.path.abspath(frame.f_code.co_filename) in authors_files


class StudentsFiles:
    """Finds modules as usual, and has the student's loaded without their main programs."""

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.origin is None or not is_students(spec.origin):
            return None
        spec.loader = WithoutMainProgram(name, spec.origin)
        return spec


class UnderAnotherName:
    """Gives the student's only file for a module that the author's code imports and nobody has."""

    def __init__(self, path: str) -> None:
        self.path = path

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        if not is_imported_by_author():
            return None
        spec = ModuleSpec(name, loader_for(name, self.path), origin=self.path)
        spec.has_location = True
        return spec


class WithoutMainProgram(SourceFileLoader):
    """Runs a file statement by statement. Only an import or a definition may fail."""

    def exec_module(self, module: ModuleType) -> None:
        import ast
        import functools

        tree = ast.parse(self.get_data(self.path), self.path)
        flags = compile(tree, self.path, "exec", dont_inherit=True).co_flags & FUTURE_ANNOTATIONS
        definitions = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
        names_that_read = readers(tree)
        with silenced():
            for statement in tree.body:
                code = compile(ast.Module([statement], []), self.path, "exec", flags, dont_inherit=True)
                if isinstance(statement, definitions):
                    exec(code, vars(module))
                    continue
                defines = any(isinstance(part, (*definitions, ast.Lambda)) for part in ast.walk(statement))
                if free_names(statement) & names_that_read and not defines:
                    continue
                may_be_endless = isinstance(statement, (ast.Expr, ast.While))
                with contextlib.suppress(BaseException):
                    if may_be_endless:
                        run_within_steps(functools.partial(exec, code, vars(module)))
                    else:
                        exec(code, vars(module))


@contextlib.contextmanager
def silenced() -> Iterator[None]:
    """Nothing is read or printed meanwhile. The streams stay the same objects, since a file may keep them."""
    sys.stdout.flush()
    saved = [os.dup(0), os.dup(1)]
    with open(os.devnull, "r+b") as nothing:
        os.dup2(nothing.fileno(), 0)
        os.dup2(nothing.fileno(), 1)
    try:
        yield
    finally:
        with contextlib.suppress(ValueError):
            sys.stdout.flush()
        for number, descriptor in enumerate(saved):
            os.dup2(descriptor, number)
            os.close(descriptor)


def free_names(node: ast.AST) -> set[str]:
    """The names and attributes in `node`, but for its own parameters."""
    import ast

    parts = list(ast.walk(node))
    used = {getattr(part, "id", None) or getattr(part, "attr", "") for part in parts}
    return used - {part.arg for part in parts if isinstance(part, ast.arg)}


def readers(tree: ast.Module) -> set[str]:
    """The names that lead to reading input."""
    import ast

    names = {"input", "stdin"}
    functions = [(node.name, free_names(node)) for node in tree.body if isinstance(node, ast.FunctionDef)]
    # Each round follows the calls one step further, and no chain of calls has more steps than there are functions.
    for _ in functions:
        names |= {name for name, used in functions if used & names}
    return names


def run_within_steps(work: Callable[[], object], is_counted: Callable[[str], bool] | None = None) -> None:
    """Does `work`, and interrupts it after `MAX_STEPS`. `is_counted` may pick the files whose steps count."""
    import functools

    global is_interrupting
    steps = 0
    # A library makes many calls, and judging a file's name each time would take longer than they do.
    counts_file = functools.lru_cache(maxsize=None)(is_counted) if is_counted else None

    def count(frame: FrameType, event: str, argument: object) -> Any:
        global is_interrupting
        nonlocal steps
        if event == "call" and counts_file and not counts_file(frame.f_code.co_filename):
            return None
        steps += 1
        if steps > MAX_STEPS:
            is_interrupting = True
            raise Interrupted("it does not end")
        return count

    earlier = sys.gettrace()
    sys.settrace(count)
    try:
        work()
    finally:
        sys.settrace(earlier)
        is_interrupting = False
