"""Runs a student's program, and reports in a trailer (see model/trailer.rs).

The arguments are the program's folder, a mode, its first file, and its own arguments.
Every case pays for what is imported here, so the other modes import their needs late.
"""

from __future__ import annotations

import atexit
import builtins
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

MAX_TYPED = 100
MAX_FRAMES = 30

is_edited = not sys.argv[1]
folder = sys.argv[1] or os.path.abspath(".program")
records: list[tuple[str, ...]] = []
compiled: dict[str, CodeType] = {}
# Ends an edited program that has used up its steps.
stop = os.abort
separators = {code: "?" for code in (0x1D, 0x1E, 0x1F)}


class Missing(BaseException):
    """The student's code lacks something. No `except Exception` in a test may take it for a pass."""


def write_trailer(descriptor: int, process: int, stream: object) -> None:
    if not records or os.getpid() != process:
        return
    for output in (sys.stdout, stream):
        try:
            output.flush()  # type: ignore[union-attr]
        except (AttributeError, OSError, ValueError):
            pass
    text = "\x1e".join("\x1f".join(field.translate(separators) for field in record) for record in records)
    left = f"\0fairdice\x1e{text}\x1d".encode(errors="replace")
    while left:
        left = left[os.write(descriptor, left) :]


def record_exception(error: BaseException) -> None:
    frames = []
    traceback = error.__traceback__
    while traceback:
        frames.append((traceback.tb_frame.f_code.co_filename, traceback.tb_lineno))
        traceback = traceback.tb_next
    if isinstance(error, SyntaxError):
        frames.append((error.filename or "", error.lineno or 0))
    if isinstance(error, Missing):
        records.append(("missing", str(error)))
        return
    bases = " ".join(kind.__name__ for kind in type(error).__mro__)
    records.append(("thrown", type(error).__name__, str(error).replace(folder + os.sep, "")[:1000]))
    records.append(("kinds", bases))
    own = [(os.path.relpath(name, folder), line) for name, line in frames if name.startswith(folder)]
    records.extend(("frame", name.replace(os.sep, "/"), str(line)) for name, line in own[::-1][:MAX_FRAMES])


def is_from_student(error: BaseException) -> bool:
    traceback = error.__traceback__
    while traceback and not traceback.tb_frame.f_code.co_filename.startswith(folder):
        traceback = traceback.tb_next
    return traceback is not None


def echoing_input(prompt: object = "", /, read: object = input) -> str:
    line: str = read(prompt)  # type: ignore[operator]
    if str(prompt) and len(records) < MAX_TYPED:
        records.append(("typed", str(prompt)[-80:], line[:80]))
    return line


def read_exactly(size: int) -> bytes:
    data = b""
    while len(data) < size:
        piece = os.read(0, size - len(data))
        if not piece:
            raise EOFError("the grader's preamble is cut short")
        data += piece
    return data


def read_framed() -> bytes:
    return read_exactly(int.from_bytes(read_exactly(4), "big"))


def read_preamble() -> list[bytes]:
    data = read_framed()
    items = []
    while data:
        end = 4 + int.from_bytes(data[:4], "big")
        items.append(data[4:end])
        data = data[end:]
    return items


def run_as_main(source: bytes | CodeType, path: str) -> None:
    module = sys.modules["__main__"] = type(sys)("__main__")
    module.__file__ = path
    exec(compile(source, path, "exec", dont_inherit=True) if isinstance(source, bytes) else source, vars(module))


def read_file(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def check(names: list[str]) -> None:
    import warnings

    for name in names:
        with open(os.path.join(folder, name), "rb") as file, warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                compile(file.read(), name, "exec", dont_inherit=True)
            except SyntaxError as error:
                records.append(("error", f"{name}:{error.lineno}", f"{type(error).__name__}: {error.msg}"))
            except (ValueError, RecursionError, MemoryError) as error:
                records.append(("error", name, f"{name}: {type(error).__name__}: {error}"))
            records.extend(("warning", f"{name}:{warning.lineno}", str(warning.message)) for warning in caught)


def add_probes() -> None:
    """What a source with probes calls. See languages/edits/probes.rs."""
    most, quiet = int(os.environ["FAIRDICE_STEPS"]), int(os.environ["FAIRDICE_QUIET"])
    steps = 0
    output = sys.stdout

    def at(probe: int = -1) -> bool:
        nonlocal steps
        steps += 1
        if steps > most:
            output.flush()
            stop()
        if probe >= 0 and steps > quiet:
            sys.stdout.write(f"\x01{probe}\x02")
        return True

    vars(builtins).update(fairdice_at=at, fairdice_step=at)


def place_files(items: list[bytes]) -> None:
    """An edited program comes in the preamble, so that one fork server does for all edits."""
    for name, text in zip(items[::2], items[1::2]):
        path = os.path.join(folder, name.decode())
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as file:
            file.write(text)


def run(mode: str, path: str) -> None:
    if is_edited:
        place_files(read_preamble())
    if "FAIRDICE_STEPS" in os.environ:
        add_probes()
    if "FAIRDICE_CLOCK" in os.environ:
        import random

        random.seed(int(os.environ["FAIRDICE_CLOCK"]))
    if mode == "main":
        sys.path[0] = folder
        run_as_main(compiled.get(path) or read_file(path), path)
    elif mode in ("call", "driver"):
        import fairdice_call

        (fairdice_call.call if mode == "call" else fairdice_call.drive)(path, read_preamble())
    else:
        import fairdice_suite

        fairdice_suite.run(path, mode == "pytest", read_preamble())


def status_of(mode: str, path: str) -> int:
    try:
        run(mode, path)
    except SystemExit:
        raise
    except BaseException as error:
        record_exception(error)
        return 1
    return 0


def main() -> None:
    mode, first, *_ = sys.argv[2:]
    path = os.path.join(folder, first)
    server = __import__("fairdice_serve") if os.environ.pop("FAIRDICE_SERVE", None) else None
    if server:
        server.serve(mode, path)
    atexit.register(write_trailer, os.dup(1), os.getpid(), sys.stdout)
    if mode == "check":
        check(sys.argv[3:])
        return
    sys.argv = sys.argv[3:]
    builtins.input = echoing_input
    # Our own frames must not use up the program's depth.
    sys.setrecursionlimit(sys.getrecursionlimit() + 11)
    if "FAIRDICE_SWEEP" in os.environ:
        __import__("fairdice_sweep").sweep(mode, path)
    status = status_of(mode, path)
    if server:
        server.leave(status)
    sys.exit(status)
