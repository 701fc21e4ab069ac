"""The fork server of sandbox/linux/fork_server.rs. It holds nothing of any student's, so it serves a whole class."""

from __future__ import annotations

import atexit
import gc
import os
import resource
import sys
import time

import fairdice_run

# The engine need not hear of a shorter start, since every run is allowed that much for its interpreter.
SLOW_START_SECONDS = 0.05
# A suite's results have all been reported by the time that its framework returns.
FRAMEWORK_MODES = ("doctest", "pytest", "unittest")

# The modules that were looked for as libraries were imported ahead, whether or not they were found.
sought_modules: set[str] = set()
start_seconds = 0.0


class Onlooker:
    """A finder that only notes what is looked for."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        sought_modules.add(name)


def prepare(mode: str) -> None:
    """Imports what all cases need. The environment names the libraries, since servers are told apart by it."""
    global start_seconds
    libraries = os.environ.pop("PRELOADED_BY_FAIRDICE", "").split()
    if mode == "check":
        __import__("warnings")
    elif mode != "main":
        libraries += getattr(__import__(f"fairdice_{mode}"), "IMPORTED_LATE", [])
    onlooker = Onlooker()
    sys.meta_path.insert(0, onlooker)
    for name in libraries:
        __import__(name)
    sys.meta_path.remove(onlooker)
    gc.freeze()
    start_seconds = time.process_time()


def close_outputs() -> None:
    """Gives up the server's pipes. A child could open them through /proc, and leave something there for the next."""
    nothing = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nothing, 1)
    os.dup2(nothing, 2)
    os.close(nothing)


def mapped_kibibytes() -> int:
    """The server's memory that is mapped from files. A plain run is charged for it, and a child only as it is used."""
    with open("/proc/self/statm", "rb") as file:
        _, _, mapped_pages, *_ = file.read().split()
    return int(mapped_pages) * os.sysconf("SC_PAGE_SIZE") // 1024


def take_case() -> list[str]:
    """Gives a child the variables, the limit on files and the standard files of its case. Returns its arguments."""
    words = fairdice_run.read_framed().decode(errors="surrogateescape").split("\0")[:-1]
    # An empty word stands between the variables and the arguments.
    gap = words.index("")
    for variable in words[:gap]:
        name, value = variable.split("=", 1)
        os.environ[name] = value
    file_bytes = int(os.environ.pop("FAIRDICE_FILE_BYTES"))
    resource.setrlimit(resource.RLIMIT_FSIZE, (file_bytes, file_bytes))
    os.setpgid(0, 0)
    return words[gap + 1 :]


def hides_a_library(folder: str) -> bool:
    """Whether a library that is already imported could have found a file in `folder`, in a plain run."""
    is_sought = not sought_modules.isdisjoint(fairdice_run.modules_in(folder))
    return is_sought or bool(fairdice_run.hidden_libraries(folder))


def leave_if_libraries_are_hidden(mode: str, arguments: list[str]) -> None:
    """Where the program has a file that is named like a library, only a fresh start can tell what happens."""
    if mode == "main":
        if hides_a_library(os.path.dirname(arguments[0]) or "."):
            os.abort()
        return
    # A framework may put any folder in the path.
    if sought_modules and any(hides_a_library(folder) for folder, _, _ in os.walk(fairdice_run.top)):
        # Python keeps its whole command line only from version 3.10.
        command = getattr(sys, "orig_argv", None)
        if command is None:
            os.abort()
        os.execv(sys.executable, command + arguments)


def start_child(mode: str) -> None:
    arguments = take_case()
    sys.argv += arguments
    leave_if_libraries_are_hidden(mode, arguments)
    # Unlike `random`, NumPy does not seed itself anew after a fork.
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()


def report_end(child: int, uncounted_kibibytes: int) -> None:
    """Waits for `child` to end, and sends its status, its processor time and its memory."""
    # Until the child has ended, what comes on the socket may be the child's.
    os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
    os.read(0, 1)
    _, status, used = os.wait4(child, 0)
    microseconds = int((used.ru_utime + used.ru_stime) * 1e6)
    fields = (status, microseconds, used.ru_maxrss + uncounted_kibibytes)
    os.write(0, b"".join(field.to_bytes(8, sys.byteorder) for field in fields))


def serve(mode: str) -> None:
    """Forks for each byte on standard input, and returns in each child as if it had just been started."""
    close_outputs()
    prepare(mode)
    uncounted_kibibytes = mapped_kibibytes()
    while os.read(0, 1):
        child = os.fork()
        if child == 0:
            start_child(mode)
            return
        report_end(child, uncounted_kibibytes)
    os._exit(0)


def record_head_start() -> None:
    """Tells the engine how much time this case was spared, before any of the student's code can say otherwise."""
    if start_seconds > SLOW_START_SECONDS:
        fairdice_run.record("head_start", str(int(start_seconds * 1e6)))


def leave(mode: str, status: int) -> None:
    """Skips the taking apart of the interpreter, which costs more than most cases, if that could do nothing more."""
    if mode in FRAMEWORK_MODES:
        os._exit(status)
    threading = sys.modules.get("threading")
    has_threads = threading is not None and threading.active_count() > 1
    if has_threads or "multiprocessing" in sys.modules:
        return
    # An object with this method, such as an open file or a waiting generator, still has something to do.
    if any(hasattr(kind, "__del__") for kind in set(map(type, gc.get_objects()))):
        return
    atexit._run_exitfuncs()
    try:
        for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
            stream.flush()  # type: ignore[union-attr]
    except (AttributeError, OSError, ValueError):
        return
    os._exit(status)
