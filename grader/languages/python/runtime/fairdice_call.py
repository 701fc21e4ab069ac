"""Makes one call."""

from __future__ import annotations

import builtins
import os
import sys
from types import CodeType, ModuleType

from fairdice_load import import_file
from fairdice_reach import library_names
from fairdice_run import Missing, is_students, record, record_exception, search_in
from fairdice_value import literal


def names_in(code: CodeType) -> set[str]:
    inner = (names_in(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)


def names_for(path: str, wanted: set[str]) -> dict[str, object]:
    """The first file's names, and those of the files beside it that the call needs."""
    names = dict(vars(import_file(path)))
    wanted = wanted - set(names)
    folder = os.path.dirname(path)
    for file_name in sorted(name for name in os.listdir(folder or ".") if name.endswith(".py")):
        other = os.path.join(folder, file_name)
        with open(other, "rb") as file:
            text = file.read().decode(errors="replace")
        for name in wanted - set(names):
            # A method that is named like a built-in function is no reason to load its file.
            if name in vars(builtins) and f"\ndef {name}(" not in f"\n{text}":
                continue
            if file_name == f"{name}.py":
                names[name] = import_file(other)
            elif f"def {name}(" in text or f"class {name}" in text:
                module = import_file(other)
                if hasattr(module, name):
                    names[name] = getattr(module, name)
    return names


def missing(name: str, remark: str = "") -> Missing:
    import difflib

    def is_own(module: ModuleType) -> bool:
        return is_students(vars(module).get("__file__") or "<none>")

    modules = [module for module in list(sys.modules.values()) if isinstance(module, ModuleType) and is_own(module)]
    known = [own for module in modules for own in vars(module) if not own.startswith("__") and own != name]
    near = difflib.get_close_matches(name.lower(), [own.lower() for own in known], 1, 0.6)
    meant = [f" It has `{own}`: check the spelling." for own in known if [own.lower()] == near]
    return Missing(f"Your program does not define `{name}`.{remark}{''.join(meant[:1])}")


def run(path: str, items: list[bytes]) -> None:
    setup = compile(items[0].strip(), "<call>", "exec", dont_inherit=True)
    expression = compile(items[1].strip(), "<call>", "eval", dont_inherit=True)
    search_in(os.path.dirname(path), ".")
    record("loading")
    used = names_in(setup) | names_in(expression)
    names = names_for(path, used)
    record("loaded")
    try:
        exec(setup, names)
        of_libraries = library_names(items[:2], used, names)
        if of_libraries:
            raise missing(of_libraries[-1], " A library's does not count.")
        record("calling")
        value = eval(expression, names)
    except SystemExit as error:
        # It is an exception like any other to a case that expects it.
        record_exception(error)
        raise
    except (NameError, TypeError, AttributeError) as error:
        inner = error.__traceback__.tb_next if error.__traceback__ else None
        if inner is None or inner.tb_next is not None:
            raise
        # It was raised by the call itself, and not inside the student's code.
        if isinstance(error, NameError):
            raise missing(str(error).split("'")[1]) from None
        raise Missing(f"Your program does not fit this call: {error}".rstrip(".") + ".") from None
    record("returned")
    record("value", literal(value))
