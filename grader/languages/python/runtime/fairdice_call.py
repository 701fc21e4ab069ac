"""Makes one call."""

from __future__ import annotations

import builtins
import os
import sys
from types import CodeType, ModuleType

from fairdice_load import import_file
from fairdice_run import Missing, is_students, record, search_in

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


def names_in(code: CodeType) -> set[str]:
    inner = (names_in(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)


def names_for(path: str, wanted: set[str]) -> dict[str, object]:
    """The first file's names, and those of the files beside it that the call needs."""
    names = dict(vars(import_file(path)))
    wanted = wanted - set(names) - set(vars(builtins))
    folder = os.path.dirname(path)
    for file_name in sorted(name for name in os.listdir(folder or ".") if name.endswith(".py")):
        other = os.path.join(folder, file_name)
        with open(other, "rb") as file:
            text = file.read().decode(errors="replace")
        for name in wanted - set(names):
            if file_name == f"{name}.py":
                names[name] = import_file(other)
            elif f"def {name}(" in text or f"class {name}" in text:
                module = import_file(other)
                if hasattr(module, name):
                    names[name] = getattr(module, name)
    return names


def missing(name: str) -> Missing:
    import difflib

    def is_own(module: ModuleType) -> bool:
        return is_students(vars(module).get("__file__") or "<none>")

    modules = [module for module in list(sys.modules.values()) if isinstance(module, ModuleType) and is_own(module)]
    known = [own for module in modules for own in vars(module) if not own.startswith("__")]
    near = difflib.get_close_matches(name.lower(), [own.lower() for own in known], 1, 0.6)
    meant = [f" It has `{own}`: check the spelling." for own in known if [own.lower()] == near]
    return Missing(f"Your program does not define `{name}`.{''.join(meant[:1])}")


def run(path: str, items: list[bytes]) -> None:
    setup = compile(items[0].strip(), "<call>", "exec", dont_inherit=True)
    expression = compile(items[1].strip(), "<call>", "eval", dont_inherit=True)
    search_in(os.path.dirname(path), ".")
    record("loading")
    names = names_for(path, names_in(setup) | names_in(expression))
    record("loaded")
    try:
        exec(setup, names)
        value = eval(expression, names)
    except (NameError, TypeError, AttributeError) as error:
        inner = error.__traceback__.tb_next if error.__traceback__ else None
        if inner is None or inner.tb_next is not None:
            raise
        # It was raised by the call itself, and not inside the student's code.
        if isinstance(error, NameError):
            raise missing(str(error).split("'")[1]) from None
        raise Missing(f"Your program does not fit this call: {error}".rstrip(".") + ".") from None
    record("value", literal(value))
