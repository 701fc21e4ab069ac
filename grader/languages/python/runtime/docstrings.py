"""Prints the docstrings of the file on standard input as JSON, by the names that doctest gives them.

The file is not run, and no student's code is near, since the author's copy may hold a solution.
"""

from __future__ import annotations

import ast
import json
import sys
from typing import Iterator

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def documented(body: list[ast.stmt], start: str) -> Iterator[tuple[str, str]]:
    for node in body:
        if isinstance(node, DEFINITIONS):
            yield start + node.name, ast.get_docstring(node, clean=False) or ""
        if isinstance(node, ast.ClassDef):
            yield from documented(node.body, f"{start}{node.name}.")


tree = ast.parse(sys.stdin.buffer.read())
docstrings = [(sys.argv[1], ast.get_docstring(tree, clean=False) or ""), *documented(tree.body, "")]
print(json.dumps([pair for pair in docstrings if pair[1]]))
