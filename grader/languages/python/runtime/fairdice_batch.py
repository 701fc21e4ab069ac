"""Runs one program on many inputs in one process, if `fairdice_stateless` vouches for it. See ../batch.rs."""

from __future__ import annotations

import ast
import builtins
import io
import os
import signal
import sys
import time
from types import CodeType
from typing import NoReturn

from fairdice_run import LENGTH_BYTES, hidden_libraries, read_preamble
from fairdice_stateless import imported_libraries


def stream_on(buffer: io.BufferedReader | io.BufferedWriter, like: io.TextIOWrapper) -> io.TextIOWrapper:
    return io.TextIOWrapper(buffer, encoding=like.encoding, errors=like.errors, newline="\n")


def output_for(code: CodeType, given: bytes) -> bytes | None:
    """What the program prints for one input, or `None` if it does not end with status 0."""
    printed = io.BytesIO()
    output = stream_on(io.BufferedWriter(printed), sys.__stdout__)  # type: ignore[arg-type]
    sys.stdin = stream_on(io.BufferedReader(io.BytesIO(given)), sys.__stdin__)  # type: ignore[arg-type]
    sys.stdout = output
    recursion_limit = sys.getrecursionlimit()
    try:
        exec(code, {"__name__": "__main__", "__builtins__": builtins})
    except SystemExit as leaving:
        is_zero = type(leaving.code) is int and leaving.code == 0
        if leaving.code is not None and not is_zero:
            return None
    except BaseException:
        return None
    sys.setrecursionlimit(recursion_limit)
    output.flush()
    return printed.getvalue()


def compiled_if_stateless(path: str) -> CodeType | None:
    """Compiles the program and imports its libraries, unless it may leave something behind."""
    with open(path, "rb") as file:
        source = file.read()
    libraries = imported_libraries(ast.parse(source))
    if libraries is None:
        return None
    for name in libraries:
        __import__(name)
    code: CodeType = compile(source, os.path.abspath(path), "exec", dont_inherit=True)
    return code


def run_all(path: str) -> NoReturn:
    """Runs cases until one does not end well or a limit is near. Writes each output after its length, and exits."""
    limits, *inputs = read_preamble()
    seconds_for_each, seconds_for_all, bytes_for_all = map(float, limits.split())
    results = bytearray()

    def finish(*ignored: object) -> NoReturn:
        # The program's folder was not searched, so a file there may have been passed over for a library.
        if not hidden_libraries(os.path.dirname(path) or "."):
            with open(1, "wb") as file:
                file.write(results)
        os._exit(0)

    code = compiled_if_stateless(path)
    if code is None:
        finish()
    signal.signal(signal.SIGPROF, finish)
    for given in inputs:
        signal.setitimer(signal.ITIMER_PROF, seconds_for_each)
        output = output_for(code, given)
        signal.setitimer(signal.ITIMER_PROF, 0)
        if output is None or len(results) + LENGTH_BYTES + len(output) > bytes_for_all:
            break
        results.extend(len(output).to_bytes(LENGTH_BYTES, "big") + output)
        if time.process_time() > seconds_for_all:
            break
    finish()
