"""Runs many edits of a program, with its modules loaded anew for each. See engine/execute/sweep.rs."""

from __future__ import annotations

import contextlib
import faulthandler
import os
import sys
from typing import BinaryIO, NoReturn

import fairdice_run

SETTINGS = ("FAIRDICE_EDIT", "FAIRDICE_STEPS", "FAIRDICE_QUIET")
STOPPED = 134
# The first run may have a framework to load.
FIRST_SECONDS, LATER_SECONDS = 5.0, 0.5

stops: list[bool] = []


def stop() -> NoReturn:
    """The program may catch this, so it is noted too."""
    stops.append(True)
    raise fairdice_run.Missing


def fill(file: BinaryIO, descriptor: int, content: bytes) -> None:
    file.seek(0)
    file.truncate()
    file.write(content)
    file.seek(0)
    os.dup2(file.fileno(), descriptor)


def attempt(mode: str, path: str) -> int:
    """Runs the program on the standard files, and puts back what running it changes."""
    search, finders, depth = sys.path[:], sys.meta_path[:], sys.getrecursionlimit()
    sys.stdin = open(0, encoding="utf-8", errors="surrogateescape", closefd=False)
    output = sys.stdout = open(1, "w", encoding="utf-8", errors="surrogateescape", closefd=False)
    stops.clear()
    try:
        status = fairdice_run.status_of(mode, path)
    except SystemExit as leaving:
        status = leaving.code & 255 if isinstance(leaving.code, int) else int(leaving.code is not None)
    output.close()
    sys.path[:], sys.meta_path[:] = search, finders
    sys.setrecursionlimit(depth)
    return STOPPED if stops else status


def forget_own_modules(libraries: set[str]) -> None:
    for name in sys.modules.keys() - libraries:
        file = getattr(sys.modules[name], "__dict__", {}).get("__file__")
        if file and os.path.abspath(file).startswith(fairdice_run.top):
            del sys.modules[name]
        else:
            libraries.add(name)


def remove_new_files(home: str, kept: set[str]) -> None:
    for name in set(os.listdir(home)) - kept:
        with contextlib.suppress(OSError):
            os.remove(os.path.join(home, name))


def sweep(mode: str, path: str) -> NoReturn:
    items, preamble, patience = fairdice_run.read_preamble(), b"", FIRST_SECONDS
    results, home, libraries = open(os.dup(1), "wb"), os.getcwd() + os.sep, set(sys.modules)
    given, printed = (open(name, "w+b", buffering=0) for name in (".given", ".printed"))
    kept = set(os.listdir(home))
    fairdice_run.stop = stop
    # A cached module would be taken for its next edit.
    sys.dont_write_bytecode = True
    for line, own, stdin in zip(items[::3], items[1::3], items[2::3]):
        *settings, most_bytes = line.decode().split()
        os.environ.update(zip(SETTINGS, settings))
        preamble = own or preamble
        fill(given, 0, preamble + stdin)
        fill(printed, 1, b"")
        faulthandler.dump_traceback_later(patience, exit=True, file=2)
        status, patience = attempt(mode, path), LATER_SECONDS
        forget_own_modules(libraries)
        remove_new_files(home, kept)
        printed.seek(0)
        output = printed.read(int(most_bytes))
        status = STOPPED if len(output) == int(most_bytes) else status
        results.write(status.to_bytes(4, "big") + len(output).to_bytes(4, "big") + output)
        results.flush()
    os._exit(0)
