"""Tells from a program's syntax tree whether it can leave anything behind in its interpreter.

Its own names are made anew for each case. So it leaves nothing if all else that it names is known to keep no state.
"""

from __future__ import annotations

import ast
import builtins
import io
import itertools
import math


def public_names(holder: object) -> set[str]:
    return {name for name in dir(holder) if not name.startswith("_")}


# What a program may take from each module that it may import.
LIBRARIES = {
    "math": public_names(math),
    "itertools": public_names(itertools),
    "sys": {"stdin", "stdout", "exit", "maxsize", "setrecursionlimit"},
    "bisect": {"bisect", "bisect_left", "bisect_right", "insort", "insort_left", "insort_right"},
    "collections": {"Counter", "OrderedDict", "defaultdict", "deque", "namedtuple"},
    "fractions": {"Fraction"},
    "functools": {"cache", "cmp_to_key", "lru_cache", "partial", "reduce"},
    "heapq": {"heapify", "heappop", "heappush", "heappushpop", "heapreplace", "merge", "nlargest", "nsmallest"},
    "operator": {"add", "itemgetter", "mul", "sub"},
    "re": {"I", "IGNORECASE", "compile", "findall", "finditer", "fullmatch", "match", "search", "split", "sub"},
    "string": {"ascii_letters", "ascii_lowercase", "ascii_uppercase", "digits", "punctuation", "whitespace"},
    "typing": {"Any", "Dict", "Iterable", "List", "Optional", "Sequence", "Set", "Tuple"},
}
# All that these modules offer is listed above, so a program may import `*` from them.
WHOLE_LIBRARIES = {"math", "itertools"}
# Nothing that these modules offer, and that outlives a case, can be given an attribute.
SEALED_LIBRARIES = WHOLE_LIBRARIES | {"sys"}

# These built-in functions are written in Python, so they can be given attributes.
UNSEALED_FUNCTIONS = {"exit", "quit"}
PLAIN_FUNCTIONS = UNSEALED_FUNCTIONS | {
    *"abs all any ascii bin callable chr divmod format hasattr hash hex input isinstance issubclass iter".split(),
    *"len max min next oct ord pow print repr round sorted sum NotImplemented Ellipsis".split(),
}
BARRED_NAMES = {name for name in public_names(builtins) if not isinstance(getattr(builtins, name), type)}
BARRED_NAMES -= PLAIN_FUNCTIONS
# The other names with two underscores lead to the interpreter's insides.
PLAIN_SPECIAL_NAMES = {"__name__", "__init__", "__str__", "__repr__"}
# These attributes could tell a batch's streams from pipes.
STREAM_ATTRIBUTES = public_names(io.TextIOWrapper) - {"read", "readline", "readlines", "write", "writelines", "flush"}
# A coroutine may never be finished, and a class's pattern reads attributes that are not nodes.
BARRED_KINDS = {"AsyncFunctionDef", "MatchClass"}


def imported_libraries(tree: ast.Module) -> set[str] | None:
    """The modules that the program imports, or `None` if it is not known to leave nothing behind."""
    nodes = list(ast.walk(tree))
    libraries = set()
    for node in nodes:
        if isinstance(node, ast.Import):
            libraries |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            libraries.add("." * node.level + (node.module or ""))
    is_stateless = (
        libraries <= LIBRARIES.keys()
        and all(is_plain(node, libraries) for node in nodes)
        and only_reads_modules(nodes)
        and not may_change_a_library(nodes, libraries)
        and not may_act_after_its_end(nodes)
    )
    return libraries if is_stateless else None


def is_plain(node: ast.AST, libraries: set[str]) -> bool:
    """Whether the name that `node` uses, if any, leads only to what keeps no state."""
    if isinstance(node, ast.Name):
        return node.id not in BARRED_NAMES and not is_special(node.id)
    if isinstance(node, ast.Attribute):
        may_be_of_stream = "sys" in libraries and node.attr in STREAM_ATTRIBUTES
        return not (is_special(node.attr) or node.attr.endswith("_frame") or may_be_of_stream)
    if isinstance(node, ast.ImportFrom):
        names = {alias.name for alias in node.names}
        return node.module in WHOLE_LIBRARIES if names == {"*"} else names <= LIBRARIES[node.module or ""]
    return type(node).__name__ not in BARRED_KINDS


def is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__") and name not in PLAIN_SPECIAL_NAMES


def only_reads_modules(nodes: list[ast.AST]) -> bool:
    """Whether each use of a module's name only reads something that is listed for that module."""
    imports = [alias for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    reads = {node.value: node.attr for node in nodes if isinstance(node, ast.Attribute) and is_read(node)}
    for alias in imports:
        uses = [node for node in nodes if isinstance(node, ast.Name) and node.id == (alias.asname or alias.name)]
        if any(reads.get(use) not in LIBRARIES[alias.name] for use in uses):
            return False
    return True


def is_read(attribute: ast.Attribute) -> bool:
    return isinstance(attribute.ctx, ast.Load)


def may_change_a_library(nodes: list[ast.AST], libraries: set[str]) -> bool:
    """Whether the program sets attributes, and can also reach something lasting that takes them."""
    sets_attributes = any(isinstance(node, ast.Attribute) and not is_read(node) for node in nodes)
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    # A module that is imported inside a class becomes an attribute, and can then be reached by another name.
    classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
    if any(isinstance(part, ast.Import) for holder in classes for part in ast.walk(holder)):
        return True
    return sets_attributes and bool(libraries - SEALED_LIBRARIES or names & UNSEALED_FUNCTIONS)


def may_act_after_its_end(nodes: list[ast.AST]) -> bool:
    """Whether the program has a finaliser, or a generator that could do something as it is closed."""
    kinds = {type(node).__name__ for node in nodes}
    has_closing_generator = kinds & {"Yield", "YieldFrom"} and kinds & {"Try", "TryStar", "With"}
    # This finds both a method of that name, and a string from which such a method could be made.
    has_finaliser = any("__del__" in (getattr(node, "name", None), getattr(node, "value", None)) for node in nodes)
    return bool(has_closing_generator or has_finaliser)
