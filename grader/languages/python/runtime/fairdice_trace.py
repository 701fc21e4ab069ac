"""What a traced source calls. See languages/trace/events.rs."""

from __future__ import annotations

import os
import sys
from collections import deque
from itertools import islice
from types import FrameType

from fairdice_run import is_students

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Iterable

MAX_ITEMS = 12
MAX_TEXT_LENGTH = 80
# A longer integer is shown by the digits at its two ends.
MAX_INTEGER_BITS = 256
END_DIGITS = 10
# Finding the first digits of a still longer one would slow every step.
MAX_COUNTED_BITS = 20_000
# This is a little less than the number of decimal digits that a bit is worth.
DIGITS_PER_BIT = 0.301
MAX_DEPTH = 2
MAX_VARIABLES = 12
MOST_STEPS = int(os.environ.get("FAIRDICE_STEPS", 0))

output = sys.stdout
steps = 0
calls = 0
# The number of the call in each frame, by the frame's id. Outside all functions the number is 0.
call_of_frame: dict[int, int] = {}
# What the last condition gave, if the step under way is one.
outcome: bool | None = None


def listed(texts: Iterable[str], depth: int) -> str:
    most = MAX_ITEMS if depth < MAX_DEPTH else 0
    first = list(islice(texts, most + 1))
    return ", ".join(first[:most] + ["…"] * len(first[most:]))


def inner(value: object, depth: int) -> str:
    if depth >= MAX_DEPTH:
        return "…"
    return shown(value, depth + 1) or "?"


def is_of_students_class(value: object) -> bool:
    module = sys.modules.get(type(value).__module__)
    return is_students(getattr(module, "__file__", None) or "<none>")


def long_integer(value: int) -> str:
    """The ends and the length of an integer, which Python may refuse to write in full."""
    sign = "-" if value < 0 else ""
    size = abs(value)
    last = str(size % 10**END_DIGITS).zfill(END_DIGITS)
    least_digits = int(size.bit_length() * DIGITS_PER_BIT)
    if size.bit_length() > MAX_COUNTED_BITS:
        return f"{sign}…{last} (over {least_digits} digits)"
    dropped_digits = least_digits - END_DIGITS
    first = str(size // 10**dropped_digits)
    return f"{sign}{first[:END_DIGITS]}…{last} ({dropped_digits + len(first)} digits)"


def shown(value: object, depth: int) -> str | None:
    """A value as text, if it is of a kind that is shown. No method of the student's is called."""
    if type(value) is int and value.bit_length() > MAX_INTEGER_BITS:
        return long_integer(value)
    if value is None or type(value) in (bool, int, float, complex, range):
        return repr(value)
    if type(value) is str or type(value) is bytes:
        return repr(value[:MAX_TEXT_LENGTH]) + ("…" if len(value) > MAX_TEXT_LENGTH else "")
    if type(value) is list or type(value) is deque:
        return f"[{listed((inner(item, depth) for item in value), depth)}]"
    if isinstance(value, tuple):
        comma = "," if tuple.__len__(value) == 1 else ""
        return f"({listed((inner(item, depth) for item in tuple.__iter__(value)), depth)}{comma})"
    if type(value) is set or type(value) is frozenset:
        return f"{{{listed((inner(item, depth) for item in value), depth)}}}" if value else "set()"
    if isinstance(value, dict):
        entries = (f"{inner(key, depth)}: {inner(item, depth)}" for key, item in dict.items(value))
        return f"{{{listed(entries, depth)}}}"
    if is_of_students_class(value) and type(value).__dictoffset__ and not isinstance(value, (type, list, set)):
        fields = object.__getattribute__(value, "__dict__")
        return f"{type(value).__name__}({listed((f'{name}={inner(fields[name], depth)}' for name in fields), depth)})"
    return None


def variables_of(frame: FrameType) -> list[str]:
    """The name and the text of each of the frame's variables, and of each global one that its code names."""
    variables = dict(frame.f_locals)
    for name in frame.f_code.co_names:
        if name in frame.f_globals and name not in frame.f_code.co_varnames:
            variables.setdefault(name, frame.f_globals[name])
    fields: list[str] = []
    # A long script has many variables, and its newest ones are the likeliest to matter.
    is_top_level = frame.f_locals is frame.f_globals
    for name in reversed(list(variables)) if is_top_level else variables:
        text = None if name.startswith("__") else shown(variables[name], 0)
        if text is not None and len(fields) < 2 * MAX_VARIABLES:
            fields += [name, text]
    return fields


def is_loading(frame: FrameType | None) -> bool:
    """Whether a file is being imported for a call. What runs then is no part of the call."""
    if "fairdice_call" not in sys.modules:
        return False
    while frame and frame.f_code.co_filename != "<call>":
        frame = frame.f_back
    return frame is None


def send(*fields: object) -> None:
    output.write("\x01" + "\x03".join(map(str, fields)) + "\x02")


def call_in(frame: FrameType) -> int:
    return 0 if frame.f_locals is frame.f_globals else call_of_frame.get(id(frame), 0)


def enter() -> None:
    global calls
    calls += 1
    call_of_frame[id(sys._getframe(1))] = calls


def begin(probe: int) -> bool:
    global steps
    frame = sys._getframe(1)
    if is_loading(frame):
        return True
    steps += 1
    if steps > MOST_STEPS:
        send("cut")
        output.flush()
        os.abort()
    send("begin", probe, call_in(frame))
    return True


def test(value: object) -> bool:
    global outcome
    outcome = bool(value)
    return True


def end(probe: int) -> bool | None:
    """Returns what the step's condition gave, if it is one."""
    global outcome
    holds, outcome = outcome, None
    frame = sys._getframe(1)
    if not is_loading(frame):
        word = "" if holds is None else str(holds).lower()
        send("end", probe, call_in(frame), word, *variables_of(frame))
    return holds
