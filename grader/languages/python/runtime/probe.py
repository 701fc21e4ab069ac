"""Describes this interpreter, for interpreter.rs."""

import sys

# The working folder may hold a student's `json.py`.
sys.path = [path for path in sys.path if path]


def describe() -> None:
    import importlib.util
    import json
    import site

    if tuple(sys.version_info) < (3, 8):
        sys.exit("it is older than 3.8")
    user_site = site.getusersitepackages()
    # An editable install may lead anywhere, such as to the assignment.
    roots = (sys.prefix, sys.base_prefix, user_site)
    description = {
        "executable": sys.executable,
        "version": "Python " + sys.version.split()[0],
        "folders": [path for path in sys.path if path.startswith(roots)],
        "user_site": user_site if user_site in sys.path else None,
        "has_pytest": importlib.util.find_spec("pytest") is not None,
    }
    print(json.dumps(description))


describe()
