"""Runs the author's driver, as `python3 driver.py` would beside the student's files."""

from __future__ import annotations

import os
import sys

from fairdice_run import is_students, record, run_as_main, search_in


def students_functions(error: BaseException) -> list[str]:
    """Those that it passed through. A file's top-level code is named `<module>`."""
    names = []
    traceback = error.__traceback__
    while traceback:
        code = traceback.tb_frame.f_code
        if is_students(code.co_filename):
            names.append(code.co_name)
        traceback = traceback.tb_next
    return names


def has_input() -> bool:
    if sys.platform == "win32":
        return True
    import fcntl
    import termios

    try:
        return os.isatty(0) or any(fcntl.ioctl(0, termios.FIONREAD, bytes(4)))
    except OSError:
        return True


def run(path: str, items: list[bytes]) -> None:
    driver = items[0].decode()
    # A driver that has input may mean to run the student's script by importing it.
    may_run_script = has_input()
    sys.argv[0] = driver
    search_in(os.path.dirname(path), ".", os.path.dirname(driver))
    try:
        run_as_main(driver)
    except BaseException as error:
        functions = students_functions(error)
        is_in_import = "<module>" in functions
        if is_in_import and not may_run_script or isinstance(error, ModuleNotFoundError) and not functions:
            record("loading")
        # A whole script that the driver runs may end in its own way.
        is_scripts_end = is_in_import and may_run_script or "main" in functions and not is_in_import
        if isinstance(error, SystemExit) and (is_scripts_end or not functions):
            record("finished")
        raise
    record("finished")
