"""Makes one call, or runs the author's driver."""

from __future__ import annotations

import ast
import builtins
import importlib
import os

from fairdice_load import Finder, finder_for, missing, own_names
from fairdice_run import Missing, is_from_student, records, run_as_main

MAX_DEPTH = 40


def literal(value: object, depth: int = 0) -> str:
    """`value` as model/literal.rs reads it."""

    def items(values: object) -> str:
        return ", ".join(literal(item, depth + 1) for item in values)  # type: ignore[attr-defined]

    if type(value).__module__ == "numpy":
        value = value.tolist()  # type: ignore[attr-defined]
    if depth > MAX_DEPTH or isinstance(value, (list, dict)) and "[...]" in repr(value)[:100]:
        return repr(value)
    if isinstance(value, list):
        return f"[{items(value)}]"
    if isinstance(value, tuple):
        return f"({items(value)}{',' if len(value) == 1 else ''})"
    if isinstance(value, (set, frozenset)):
        return f"{{{items(value)}}}" if value else "set()"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(key)}: {literal(item, depth + 1)}" for key, item in value.items()) + "}"
    text = repr(value)
    return f"<a {type(value).__name__}>" if " at 0x" in text and not isinstance(value, str) else text


def names_for(path: str, code: list[ast.AST]) -> dict[str, object]:
    """The first file's names, and those of the other files that the call needs."""
    finder = Finder(path, {}, set())
    first = importlib.import_module(os.path.basename(path)[:-3])
    names = dict(vars(first))
    parts = [part for tree in code for part in ast.walk(tree)]
    wanted = {part.id for part in parts if isinstance(part, ast.Name)} - set(names) - set(vars(builtins))
    for module, other in sorted(finder.paths.items()):
        with open(other, "rb") as file:
            text = file.read().decode(errors="replace")
        if module in wanted:
            names[module] = importlib.import_module(module)
        for name in wanted:
            if name not in names and (f"def {name}(" in text or f"class {name}" in text):
                names.update({name: getattr(importlib.import_module(module), name, None)})
    names["__known__"] = [name for module in finder.loaded for name in own_names(module)]
    return names


def call(path: str, items: list[bytes]) -> None:
    setup, expression = ast.parse(items[0].strip()), ast.parse(items[1].strip(), mode="eval")
    names = names_for(path, [setup, expression])
    try:
        exec(compile(setup, "<call>", "exec", dont_inherit=True), names)
        value = eval(compile(expression, "<call>", "eval", dont_inherit=True), names)
    except (NameError, TypeError, AttributeError) as error:
        inner = error.__traceback__.tb_next if error.__traceback__ else None
        if inner is None or inner.tb_next is not None:
            raise
        # It was raised by the call itself, and not inside the student's code.
        if isinstance(error, NameError):
            raise missing(str(error).split("'")[1], names["__known__"]) from None  # type: ignore[arg-type]
        raise Missing(f"Your program does not fit this call: {error}".rstrip(".") + ".") from None
    records.append(("value", literal(value)))


def drive(path: str, items: list[bytes]) -> None:
    finder_for(path, items)
    try:
        run_as_main(items[1], items[0].decode())
    except SystemExit as error:
        if not is_from_student(error):
            records.append(("finished",))
        raise
    records.append(("finished",))
