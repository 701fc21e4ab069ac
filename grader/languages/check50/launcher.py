"""Starts the real check50, offline, inside the sandbox.

Its arguments are the folder of checks, the folder of the student's files, and the tools that the checks need. With
`--list` after them, it reports the checks and runs none. With `--target=NAME`, it runs that check and those that it
depends on. Standard output gets check50's JSON and nothing else. If something is not installed, it says so on standard
error and prints no JSON.
"""

from __future__ import annotations

import ast
import importlib
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

# The grader names here the interpreter of a `check50` command, in case the assignment's own Python lacks the package.
OTHER_PYTHON = "FAIRDICE_CHECK50_PYTHON"
# The grader names here the source of the CS50 library, if the assignment has it.
LIBRARY_SOURCE = "FAIRDICE_LIBCS50"
# A program that gets no CPU time in this many seconds is waiting for something other than a core.
LAST_LOOK_SECONDS = 0.5
# A program that has printed this much spends its time waiting for check50 to read it, and not for a core.
FLOOD_CHARACTERS = 1 << 20
# CS50's problems ask for these libraries, and its own machines have them.
LIBRARIES = {
    *("PIL", "cowsay", "cs50", "emoji", "flask", "flask_session", "fpdf", "inflect", "numpy", "pandas", "pyfiglet"),
    *("requests", "tabulate", "validator_collection", "validators"),
}
# The results keep this much of each text and of each list.
MAX_CHARACTERS = 2000
MAX_ITEMS = 50


def ensure_check50() -> None:
    """Returns only in an interpreter that can import check50."""
    other_python = os.environ.pop(OTHER_PYTHON, None)
    if importlib.util.find_spec("check50") is not None:
        return
    if other_python is None:
        sys.exit("check50 is not installed; install it with `python3 -m pip install check50`")
    os.execv(other_python, [other_python, *sys.argv])


def ensure_tools(tools: list[str]) -> None:
    """Ends the run if a tool is missing, since check50 would fail the student for that."""
    script = 'for tool; do type "$tool" >/dev/null 2>&1 || echo "$tool"; done'
    missing = subprocess.check_output(["bash", "-c", script, "bash", *tools], text=True).split()
    if missing:
        sys.exit(f"the checks need `{missing[0]}`, which is not installed where the sandbox can reach it")


def ensure_readable_bytecode(checks: str) -> None:
    """Ends the run if the checks name a `.pyc` file that another version of Python wrote. Any student would fail."""
    code = b"".join(path.read_bytes() for path in Path(checks).glob("*.py"))
    named = sorted(path for path in Path(checks).glob("*.pyc") if os.fsencode(path.stem) in code)
    if not named:
        return
    script = "import importlib.util, sys; sys.stdout.buffer.write(importlib.util.MAGIC_NUMBER)"
    magic_number = subprocess.check_output(["python3", "-c", script])
    for path in named:
        if not path.read_bytes().startswith(magic_number):
            sys.exit(f"{path.name} is for another version of Python; set the assignment's `python` to that version")


def imported_packages(program: Path) -> set[str]:
    """Returns the packages that a program cannot start without. An import inside a `try` is not among them."""
    try:
        statements = ast.parse(program.read_bytes()).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return set()
    names = []
    for statement in statements:
        if isinstance(statement, ast.Import):
            names += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom) and statement.level == 0:
            names.append(statement.module or "")
    return {name.partition(".")[0] for name in names}


def ensure_libraries(checks: str, work: str) -> None:
    """Ends the run if the work imports one of `LIBRARIES` that is missing, since check50 would fail the student."""
    present = {path.stem for folder in (checks, work) for path in Path(folder).rglob("*")}
    script = "import importlib.util, sys; sys.exit(importlib.util.find_spec(sys.argv[1]) is None)"
    wanted = set()
    for program in Path(work).glob("*.py"):
        wanted |= imported_packages(program) & LIBRARIES
    for library in sorted(wanted - present):
        if subprocess.run(["python3", "-c", script, library]).returncode != 0:
            sys.exit(f"the work imports `{library}`, which is not installed for the assignment's `python`")


def build_library(source: str) -> None:
    """Builds the CS50 library, and puts it where compilers look for `cs50.h` and `-lcs50`."""
    folder = tempfile.mkdtemp()
    compiled = os.path.join(folder, "cs50.o")
    subprocess.run(["cc", "-c", "-w", "-fPIC", source, "-o", compiled], check=True)
    subprocess.run(["ar", "rcs", os.path.join(folder, "libcs50.a"), compiled], check=True)
    os.environ["C_INCLUDE_PATH"] = os.path.dirname(source)
    os.environ["LIBRARY_PATH"] = folder


def cpu_seconds(process: int) -> float:
    """Returns the CPU time that a child has used, or 0 where that cannot be known."""
    # This is how Linux numbers the clock of a process, as `clock_getcpuclockid` does.
    clock = (~process << 3) | 2
    try:
        return time.clock_gettime(clock) if sys.platform == "linux" else 0.0
    except OSError:
        return 0.0


def wait_out_a_busy_machine() -> None:
    """Lets a program that is still computing at a timeout go on until it has had that much CPU time."""
    pexpect: Any = importlib.import_module("pexpect")

    def patiently(expect: Any) -> Any:
        def wait(child: Any, pattern: Any, timeout: float = -1, **options: Any) -> Any:
            if timeout is None or timeout <= LAST_LOOK_SECONDS or isinstance(pattern, list):
                return expect(child, pattern, timeout, **options)
            used_at_start = cpu_seconds(child.pid)
            try:
                return expect(child, pattern, timeout - LAST_LOOK_SECONDS, **options)
            except pexpect.TIMEOUT:
                pass
            while True:
                used_before = cpu_seconds(child.pid)
                try:
                    return expect(child, pattern, LAST_LOOK_SECONDS, **options)
                except pexpect.TIMEOUT:
                    used = cpu_seconds(child.pid)
                    is_flooding = len(child.before or "") > FLOOD_CHARACTERS
                    if used == used_before or used - used_at_start >= timeout or is_flooding:
                        raise

        return wait

    pexpect.spawn.expect = patiently(pexpect.spawn.expect)
    pexpect.spawn.expect_exact = patiently(pexpect.spawn.expect_exact)


def keep_output_for_results() -> None:
    """Sends all that the checks' own subprocesses print to standard error."""
    sys.stdout = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)


def shortened(value: Any) -> Any:
    if isinstance(value, str) and len(value) > MAX_CHARACTERS:
        return value[:MAX_CHARACTERS] + "..."
    if isinstance(value, list):
        return [shortened(item) for item in value[:MAX_ITEMS]]
    if isinstance(value, dict):
        return {key: shortened(item) for key, item in value.items()}
    return value


def keep_results_short() -> None:
    """A result holds all that its program printed, so an endless loop would take the run past its limit on output."""
    renderer: Any = importlib.import_module("check50.renderer")
    to_json = renderer.to_json

    def to_short_json(**fields: Any) -> str:
        output = json.loads(to_json(**fields))
        output["results"] = [shortened(result) for result in output["results"]]
        return json.dumps(output)

    renderer.to_json = to_short_json


def compile_yaml_elsewhere() -> None:
    """Has check50 write the Python for checks in YAML to a temporary file, since their own folder is read-only."""
    internal: Any = importlib.import_module("check50.internal")
    compile_checks = internal.compile_checks

    def to_temporary_file(checks: Any, prompt: bool = False) -> Any:
        return compile_checks(checks, out_file=os.path.join(tempfile.mkdtemp(), "checks.py"))

    internal.compile_checks = to_temporary_file


def only_list_checks() -> None:
    """Has check50 load the checks without any student's files, and report each as not run."""
    lib50: Any = importlib.import_module("lib50")
    runner: Any = importlib.import_module("check50.runner")

    def no_files(*patterns: Any) -> tuple[set[str], set[str]]:
        return set(), set()

    def results_of_no_run(self: Any, targets: Any = None) -> list[Any]:
        names = [name for name in dict.fromkeys(self.check_names) if name in self.check_descriptions]
        return [runner.CheckResult(name=name, description=self.check_descriptions[name]) for name in names]

    lib50.files = no_files
    runner.CheckRunner.run = results_of_no_run


def main() -> None:
    ensure_check50()
    checks, work, *rest = sys.argv[1:]
    is_listing = "--list" in rest
    targets = [word for word in rest if word.startswith("--target=")]
    ensure_tools([word for word in rest if not word.startswith("--")])
    ensure_readable_bytecode(checks)
    if not is_listing:
        ensure_libraries(checks, work)

    # Each check changes its folder, so the sandbox's relative paths would move with it.
    os.environ["HOME"] = os.environ["TMPDIR"] = os.getcwd()
    library_source = os.environ.pop(LIBRARY_SOURCE, None)
    if library_source is not None and not is_listing:
        build_library(library_source)
    keep_output_for_results()
    check50: Any = importlib.import_module("check50.__main__")
    compile_yaml_elsewhere()
    keep_results_short()
    wait_out_a_busy_machine()
    if is_listing:
        only_list_checks()

    os.makedirs(work, exist_ok=True)
    os.chdir(work)
    sys.argv = ["check50", "--dev", "--offline", "--log-level", "error", checks, "--output", "json", *targets]
    check50.main()


if __name__ == "__main__":
    main()
