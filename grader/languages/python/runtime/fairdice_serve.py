"""The fork server of sandbox/linux/fork_server.rs. It holds nothing of any student's."""

from __future__ import annotations

import atexit
import gc
import os
import sys

import fairdice_run


def prepare(mode: str) -> None:
    """The libraries are named in the environment, since that is part of what a server is kept for."""
    for name in os.environ.pop("PRELOADED_BY_FAIRDICE", "").split():
        __import__(name)
    if mode != "main":
        __import__(f"fairdice_{mode}")
    gc.freeze()


def serve(mode: str, path: str) -> None:
    """Returns in each child, as if it had just been started."""
    prepare(mode)
    while os.read(0, 1):
        child = os.fork()
        if child == 0:
            words = fairdice_run.read_framed().decode(errors="surrogateescape").split("\0")[:-1]
            for variable in words[: words.index("")]:
                os.environ.__setitem__(*variable.split("=", 1))
            sys.argv += words[words.index("") + 1 :]
            os.setpgid(0, 0)
            # A library would have imported the program's file of that name, so only a plain run can tell what happens.
            if mode == "main" and fairdice_run.hidden_libraries(os.path.dirname(path) or "."):
                os.abort()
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
