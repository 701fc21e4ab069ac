"""Reads the cells of a notebook's script (see model/cells.rs), and compiles and runs one cell."""

from __future__ import annotations

import ast
import builtins
import json
import re
import warnings
from types import CodeType
from typing import Any

from fairdice_load import Interrupted
from fairdice_run import is_notebook, record

HEADING = re.compile(r"# %% \[cell (\d+)\] (\w+) (.*)")
AS_WRITTEN = "#¦ "
# A notebook's script lies beside it, under its name and this ending.
SCRIPT_ENDING = ".cells"
# The compiler's flag that allows `await` outside a function, and the flag of the code that it then makes.
TOP_LEVEL_AWAIT = 0x2000
COROUTINE = 0x80
# The built-in name under which a cell's code knows `Interrupted`.
INTERRUPTED = "__fairdice_interrupted__"


class Cell:
    """`form` and `details` are as in notebook/script.rs. `offset` is the number of the script's lines before it."""

    def __init__(self, number: int, form: str, details: dict[str, Any], offset: int) -> None:
        self.number = number
        self.form = form
        self.id: str | None = details.get("id")
        self.checks: list[str] = details.get("checks", [])
        self.should_fail: bool = details.get("should_fail", False)
        self.offset = offset
        self.lines: list[str] = []

    def magic_index(self) -> int:
        """Which of its lines has the magic, if the cell writes a file."""
        return next(index for index, line in enumerate(self.lines) if line.startswith(AS_WRITTEN))

    def magic_arguments(self) -> str:
        return self.lines[self.magic_index()].split(maxsplit=2)[2]

    def code(self) -> str:
        if self.form == "written":
            index = self.magic_index()
            text = "".join(line + "\n" for line in self.lines[index + 1 :])
            return "\n" * index + f"get_ipython().run_cell_magic('writefile', {self.magic_arguments()!r}, {text!r})\n"
        if self.form == "unparsed":
            return "".join(line.replace(AS_WRITTEN, "", 1) + "\n" for line in self.lines)
        return "".join(line + "\n" for line in self.lines)


def script_lines(path: str) -> list[str]:
    with open(path + SCRIPT_ENDING if is_notebook(path) else path, encoding="utf-8", errors="replace") as file:
        return [line.rstrip("\n") for line in file]


def cells_of(lines: list[str]) -> list[Cell]:
    """What stands before the first heading is a cell too, so a plain Python file is a notebook of one cell."""
    cells = [Cell(0, "code", {}, 0)]
    for number, line in enumerate(lines, 1):
        heading = HEADING.fullmatch(line)
        if heading:
            cells.append(Cell(int(heading[1]), heading[2], json.loads(heading[3]), number))
        else:
            cells[-1].lines.append(line)
    return cells


def let_interruptions_through(tree: ast.Module) -> None:
    """Gives each `try` a first handler that passes `Interrupted` on, so that no bare `except` keeps a cell going."""
    vars(builtins)[INTERRUPTED] = Interrupted
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.Try) and node.handlers:
            handler = ast.ExceptHandler(ast.Name(INTERRUPTED, ast.Load()), None, [ast.Raise()])
            node.handlers.insert(0, ast.fix_missing_locations(ast.copy_location(handler, node.handlers[0])))


def evaluate(code: str, filename: str, offset: int, names: dict[str, Any]) -> object:
    """Runs a cell whose lines follow `offset` others, and gives the value of its last statement if it has one."""
    try:
        tree = ast.parse(code, filename)
    except SyntaxError as error:
        error.lineno = offset + (error.lineno or 1)
        raise
    let_interruptions_through(tree)
    ast.increment_lineno(tree, offset)
    last = tree.body[-1] if tree.body else None
    if not isinstance(last, ast.Expr) or code.rstrip().endswith(";"):
        return execute(compile(tree, filename, "exec", TOP_LEVEL_AWAIT, dont_inherit=True), names)
    tree.body.pop()
    statements = compile(tree, filename, "exec", TOP_LEVEL_AWAIT, dont_inherit=True)
    expression = compile(ast.Expression(last.value), filename, "eval", TOP_LEVEL_AWAIT, dont_inherit=True)
    execute(statements, names)
    return execute(expression, names)


def execute(code: CodeType, names: dict[str, Any]) -> object:
    value = eval(code, names)
    if code.co_flags & COROUTINE:
        import asyncio

        return asyncio.run(value)
    return value


def check(path: str) -> None:
    """Compiles each cell without running it, and records what python/problems.rs reads."""
    for cell in cells_of(script_lines(path)):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                compile(cell.code(), path, "exec", TOP_LEVEL_AWAIT, dont_inherit=True)
            except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
                line = cell.offset + (getattr(error, "lineno", None) or 1)
                if not cell.should_fail:
                    record("skipped-cell", f"{path}:{line}", f"{type(error).__name__}: {getattr(error, 'msg', error)}")
                continue
        if cell.form == "unparsed":
            record("unparsed-cell", f"{path}:{cell.offset + 1}", "")
        for warning in caught:
            record("warning", f"{path}:{cell.offset + warning.lineno}", str(warning.message))
