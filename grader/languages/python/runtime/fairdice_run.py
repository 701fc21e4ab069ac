"""Starts a student's program where `python3 main.py` cannot: for a call, a driver, a suite, an edit or a fork server.

The arguments are the way up to the top of the laid-out folder, a mode, the program's first file, and its own arguments.
Every case pays for what is imported here, so the other modes import their needs late.
"""

from __future__ import annotations

import builtins
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

MAX_FRAMES = 30
MAX_MESSAGE_LENGTH = 2000
# Each item of a preamble follows its length, which takes this many bytes.
LENGTH_BYTES = 4
# This much depth is added for our own frames and a framework's, which must not use up the program's.
SPARE_DEPTH = 12

# The top of the laid-out folder, with a separator at its end.
top = os.path.abspath(sys.argv[1]) + os.sep
# What the interpreter had imported before any code of ours.
modules_at_start = set(sys.modules) - {__name__, "__future__"}
authors_files: set[str] = set()
# For each file that a notebook's cell has written: that notebook, and how many of its lines lie before the file's.
written_files: dict[str, tuple[str, int]] = {}
# This ends an edited program that has used up its steps. A batch of trials puts another function here.
stop = os.abort
# The characters that separate the trailer's records and fields may not stand inside a field.
separators = {code: "?" for code in (0x1D, 0x1E, 0x1F)}


class Missing(BaseException):
    """The student's code lacks something that a call needs."""


class FailedCell(Exception):
    """A name is used that a notebook's cell did not bind, because of `cause`. A report tells of that error."""

    def __init__(self, cause: BaseException) -> None:
        super().__init__(f"an earlier cell raised {type(cause).__name__}")
        self.cause = cause


def encoded(*fields: str) -> bytes:
    """One record of the trailer (see model/trailer.rs)."""
    text = "\x1f".join(field.translate(separators) for field in fields)
    return f"\0fairdice\x1e{text}\x1d".encode(errors="replace")


def writer(descriptor: int) -> Callable[..., None]:
    """A function that writes its arguments to `descriptor` as one record of the trailer."""

    def write(*fields: str) -> None:
        left = encoded(*fields)
        while left:
            written = os.write(descriptor, left)
            left = left[written:]

    return write


record = writer(1)


def is_students(filename: str) -> bool:
    path = os.path.abspath(filename)
    return not filename.startswith("<") and path.startswith(top) and path not in authors_files


def frames_of(error: BaseException) -> list[tuple[str, int]]:
    """Each file and line that `error` passed through, innermost last."""
    if isinstance(error, FailedCell):
        return frames_of(error.cause)
    frames = []
    traceback = error.__traceback__
    while traceback:
        filename = traceback.tb_frame.f_code.co_filename
        filename, lines_before = written_files.get(filename, (filename, 0))
        frames.append((filename, lines_before + traceback.tb_lineno))
        traceback = traceback.tb_next
    if isinstance(error, SyntaxError):
        frames.append((error.filename or "<unknown>", error.lineno or 0))
    return frames


def is_from_student(error: BaseException) -> bool:
    return any(is_students(filename) for filename, _ in frames_of(error))


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def message_of(error: BaseException) -> str:
    # The usual message would end with a line of the notebook's script, which its student never sees.
    if isinstance(error, SyntaxError) and is_notebook(error.filename or ""):
        return error.msg
    try:
        return str(error).replace(top, "")[:MAX_MESSAGE_LENGTH]
    except Exception:
        return ""


def record_exception(error: BaseException, write: Callable[..., None] = record) -> None:
    if isinstance(error, Missing):
        write("missing", str(error))
        return
    if isinstance(error, FailedCell):
        error = error.cause
    write("thrown", type(error).__name__, message_of(error))
    kinds = [kind.__name__ for kind in type(error).__mro__]
    if isinstance(error, OSError):
        # These are other names of the same class.
        kinds += ["IOError", "EnvironmentError"]
    write("kinds", " ".join(kinds))
    students_frames = [(filename, line) for filename, line in reversed(frames_of(error)) if is_students(filename)]
    for filename, line in students_frames[:MAX_FRAMES]:
        write("frame", os.path.relpath(filename, top).replace(os.sep, "/"), str(line))


def read_exactly(size: int) -> bytes:
    data = b""
    while len(data) < size:
        piece = os.read(0, size - len(data))
        if not piece:
            raise EOFError("the grader's preamble is cut short")
        data += piece
    return data


def read_framed() -> bytes:
    """Reads one item from standard input, where it follows its length."""
    length = int.from_bytes(read_exactly(LENGTH_BYTES), "big")
    return read_exactly(length)


def unframed(data: bytes) -> list[bytes]:
    """The items in `data`, each of which follows its length."""
    items = []
    position = 0
    while position < len(data):
        start = position + LENGTH_BYTES
        length = int.from_bytes(data[position:start], "big")
        position = start + length
        items.append(data[start:position])
    return items


def preambles_in_file() -> list[bytes]:
    """At a terminal the preambles come in a file, and not before the input."""
    path = os.environ.pop("FAIRDICE_PREAMBLE", None)
    if path is None:
        return []
    with open(path, "rb") as file:
        data = file.read()
    os.remove(path)
    return unframed(data)


waiting_preambles = preambles_in_file()


def read_preamble() -> list[bytes]:
    return unframed(waiting_preambles.pop(0) if waiting_preambles else read_framed())


def modules_in(folder: str) -> set[str]:
    return {name[: -len(".py")] if name.endswith(".py") else name for name in os.listdir(folder)}


def hidden_libraries(folder: str) -> set[str]:
    """The modules that we imported, and for which the program would have found a file of its own."""
    imported = {name for name in modules_in(folder) if name in sys.modules and name not in sys.builtin_module_names}
    # A scratch file that is named like the framework must not take its place while it runs.
    frameworks = {"pytest", "unittest", "doctest"}
    return imported - modules_at_start - frameworks


def search_in(*folders: str) -> None:
    """Makes imports look in `folders` first, as the plain command would."""
    sys.path[:1] = list(dict.fromkeys(map(os.path.abspath, folders)))
    for folder in folders:
        for name in hidden_libraries(folder or "."):
            del sys.modules[name]


def run_as_main(path: str) -> None:
    """Runs a file as `python3` runs the one that it is given."""
    if is_notebook(path):
        __import__("fairdice_notebook").run_as_main(path)
        return
    module = type(sys)("__main__")
    sys.modules["__main__"] = module
    vars(module).update(__file__=os.path.abspath(path), __cached__=None, __builtins__=builtins, __annotations__={})
    with open(path, "rb") as file:
        source = file.read()
    exec(compile(source, os.path.abspath(path), "exec", dont_inherit=True), vars(module))


def check(paths: list[str]) -> None:
    """Compiles each file without running it, and records its errors and warnings."""
    import warnings

    for path in paths:
        if is_notebook(path):
            __import__("fairdice_cells").check(path)
            continue
        with open(path, "rb") as file, warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                compile(file.read(), path, "exec", dont_inherit=True)
            except SyntaxError as error:
                record("error", f"{path}:{error.lineno}", f"{type(error).__name__}: {error.msg}")
            except (ValueError, RecursionError, MemoryError) as error:
                record("error", path, f"{path}: {type(error).__name__}: {error}")
            for warning in caught:
                record("warning", f"{path}:{warning.lineno}", str(warning.message))


def add_probes() -> None:
    """Adds the functions that an edited program calls to the built-in ones. See languages/edits/probes.rs."""
    most_steps = int(os.environ["FAIRDICE_STEPS"])
    quiet_steps = int(os.environ["FAIRDICE_QUIET"])
    steps = 0
    output = sys.stdout

    def at(probe: int = -1) -> bool:
        nonlocal steps
        steps += 1
        if steps > most_steps:
            output.flush()
            stop()
        if probe >= 0 and steps > quiet_steps:
            sys.stdout.write(f"\x01{probe}\x02")
        return True

    vars(builtins).update(fairdice_at=at, fairdice_step=at)


def place_files(items: list[bytes]) -> None:
    """Writes an edited program's files. They come in the preamble, so that one batch can run many edits."""
    for name, text in zip(items[::2], items[1::2]):
        with open(os.path.join(top, name.decode()), "wb") as file:
            file.write(text)


def run(mode: str, path: str) -> None:
    if "FAIRDICE_STEPS" in os.environ:
        place_files(read_preamble())
        add_probes()
    if "FAIRDICE_CLOCK" in os.environ:
        import random

        random.seed(int(os.environ["FAIRDICE_CLOCK"]))
    if "FAIRDICE_NOTEBOOK" in os.environ:
        __import__("fairdice_notebook").allow_imports()
    if mode == "main":
        search_in(os.path.dirname(path))
        run_as_main(path)
        return
    import fairdice_load

    items = fairdice_load.take_settings(path, read_preamble())
    __import__(f"fairdice_{mode}").run(path, items)


def status_of(mode: str, path: str) -> int:
    """Runs the program and gives its exit status. An exception is recorded, unless it is in a child of the program."""
    process = os.getpid()
    try:
        run(mode, path)
    except SystemExit:
        raise
    except BaseException as error:
        if os.getpid() == process:
            record_exception(error)
        return 1
    return 0


def main() -> None:
    mode = sys.argv[2]
    server = None
    if os.environ.pop("FAIRDICE_SERVE", None):
        server = __import__("fairdice_serve")
        server.serve(mode)
    sys.argv = sys.argv[3:]
    path = sys.argv[0]
    if mode == "check":
        check(sys.argv)
        # All has been written, and taking the interpreter apart would cost more than the check did.
        os._exit(0)
    if mode == "batch":
        __import__("fairdice_batch").run_all(path)
    # A shortcut must not allow a program more depth than the plain command does.
    is_shortcut = server and mode == "main"
    if not is_shortcut:
        sys.setrecursionlimit(sys.getrecursionlimit() + SPARE_DEPTH)
    if "FAIRDICE_BATCH" in os.environ:
        __import__("fairdice_trials").run_all(mode, path)
    if server:
        server.record_head_start()
    status = status_of(mode, path)
    if server:
        server.leave(mode, status)
    sys.exit(status)
