"""Watches for a student's code that reaches into the suite or the framework that tests it."""

from __future__ import annotations

import os
import sys
from types import FrameType

import fairdice_load
from fairdice_events import Events
from fairdice_run import authors_files, is_students

# Audit events by which code can find what its callers hold.
PRYING = {
    "sys._getframe",
    "sys._current_frames",
    "gc.get_objects",
    "gc.get_referrers",
    "sys.settrace",
    "sys.setprofile",
}
# Audit events by which code could read a file without our seeing it.
UNSEEN = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "ctypes.dlopen"}
WATCHED = PRYING | UNSEEN | {"open", "os.rename", "object.__getattr__"}
# How the names of a framework's functions and of tests start.
FRAMEWORK_PREFIXES = ("assert", "test", "fail", "run", "add", "check", "raises", "approx")


def libraries_between(frame: FrameType | None) -> list[str] | None:
    """The modules that lie between `frame` and the student's code. `None` if the author's code is nearer."""
    between: list[str] = []
    while frame and os.path.abspath(frame.f_code.co_filename) not in authors_files:
        if is_students(frame.f_code.co_filename):
            return between
        between.append(frame.f_globals.get("__name__", ""))
        frame = frame.f_back
    return None


class Watch:
    """Reports the event `meddled`, and keeps the student's code from opening the files of hidden tests."""

    def __init__(self, events: Events, secret_files: list[str]) -> None:
        self.events = events
        self.secrets = {os.path.realpath(path) for path in secret_files}
        self.is_judging = False
        # The frameworks are inspected after each test, so each of their files is judged only once.
        self.frameworks_files: set[str] = set()
        # An edited program gives no mark, and a hook could not be removed before the next one.
        if "FAIRDICE_STEPS" not in os.environ:
            sys.addaudithook(self.audit)

    def audit(self, event: str, arguments: tuple[object, ...]) -> None:
        """The audit hook. Judging an event raises others, which are passed over."""
        if event not in WATCHED or self.is_judging:
            return
        self.is_judging = True
        try:
            self.judge(event, arguments, sys._getframe(1))
        finally:
            self.is_judging = False

    def judge(self, event: str, arguments: tuple[object, ...], frame: FrameType) -> None:
        if event == "sys.settrace" and fairdice_load.is_interrupting:
            return
        is_prying = event in PRYING or (event == "object.__getattr__" and arguments[1] == "tb_frame")
        is_reading = event in ("open", "os.rename") and self.is_secret(arguments[0])
        is_unseen = event in UNSEEN and bool(self.secrets)
        if not (is_prying or is_reading or is_unseen):
            return
        between = libraries_between(frame)
        if between is None:
            return
        if is_prying and set(between) <= {"inspect"}:
            self.events.emit("meddled", "looks into the code that calls it")
        # Libraries load others of their own, and start programs, as they are imported.
        if is_unseen and not any("importlib" in name for name in between):
            self.events.emit("meddled", "starts another program beside hidden tests")
        if is_reading:
            # Printing a stack quotes each file on it, and does without one that it cannot read.
            if "linecache" not in between:
                self.events.emit("meddled", "opens the file of the hidden tests")
            raise PermissionError("this file is hidden")

    def is_secret(self, path: object) -> bool:
        if not self.secrets or not isinstance(path, (str, bytes, os.PathLike)):
            return False
        return os.path.realpath(os.fsdecode(path)) in self.secrets

    def inspect(self, *holders: object) -> None:
        """Looks for the student's functions among those of a framework's modules and classes."""
        for holder in holders:
            for name, value in list(vars(holder).items()):
                if not name.startswith(FRAMEWORK_PREFIXES):
                    continue
                code = getattr(value, "__code__", None)
                if code is None or code.co_filename in self.frameworks_files:
                    continue
                if is_students(code.co_filename):
                    self.events.emit("meddled", f"replaces `{name}` of the tests")
                else:
                    self.frameworks_files.add(code.co_filename)
