"""The fork server of sandbox/linux/fork_server.rs. It compiles the student's program, and runs none of it."""

from __future__ import annotations

import atexit
import gc
import os
import sys

import fairdice_run

# Importing these leaves no state that a case could tell from its own import. `random` seeds itself after a fork.
PRELOADED = {
    *("bisect", "collections", "copy", "csv", "dataclasses", "datetime", "decimal", "enum", "fractions", "functools"),
    *("heapq", "itertools", "json", "math", "operator", "random", "re", "statistics", "string", "typing"),
}


def prepare(mode: str, path: str) -> None:
    import warnings

    known = set(sys.modules)
    if mode != "main":
        __import__("fairdice_call" if mode in ("call", "driver") else "fairdice_suite")
    elif os.path.exists(path):
        with open(path, "rb") as file, warnings.catch_warnings(record=True) as caught:
            code = compile(file.read(), path, "exec", dont_inherit=True)
        # Each case must show the warnings again.
        if not caught:
            fairdice_run.compiled[path] = code
        for name in sorted(PRELOADED.intersection(code.co_names)):
            __import__(name)
        own = {name.partition(".")[0] for name in os.listdir(fairdice_run.folder)}
        if own & (set(sys.modules) - known | {"warnings"}):
            sys.exit("a file of the program has the name of a library")
    gc.freeze()


def serve(mode: str, path: str) -> None:
    """Returns in each child, as if it had just been started."""
    prepare(mode, path)
    while os.read(0, 1):
        child = os.fork()
        if child == 0:
            words = fairdice_run.read_framed().decode(errors="surrogateescape").split("\0")[:-1]
            for variable in words[: words.index("")]:
                os.environ.__setitem__(*variable.split("=", 1))
            sys.argv += words[words.index("") + 1 :]
            os.setpgid(0, 0)
            return
        # Until the child has ended, what comes on the socket may be the child's.
        os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
        os.read(0, 1)
        _, status, used = os.wait4(child, 0)
        fields = status, int((used.ru_utime + used.ru_stime) * 1e6), used.ru_maxrss
        os.write(0, b"".join(field.to_bytes(8, sys.byteorder) for field in fields))
    os._exit(0)


def leave(status: int) -> None:
    """Skips the taking apart of the interpreter, which costs more than most cases, if that could do nothing more."""
    threading = sys.modules.get("threading")
    if threading and threading.active_count() > 1 or "multiprocessing" in sys.modules:
        return
    # Open files and waiting generators have this method too.
    if any(hasattr(kind, "__del__") for kind in set(map(type, gc.get_objects()))):
        return
    atexit._run_exitfuncs()
    try:
        for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
            stream.flush()  # type: ignore[union-attr]
    except (AttributeError, OSError, ValueError):
        return
    os._exit(status)
