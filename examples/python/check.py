"""Test generated Python in a bubblewrap sandbox: no network, and none of your files.

Reads {"code": "...", "cases": ["f(1) == 2", ...]} and prints true or false.
"""

import json
import subprocess
import sys

SANDBOX = """
    bwrap --unshare-all --die-with-parent --new-session --cap-drop ALL --clearenv
    --ro-bind /usr /usr --ro-bind-try /lib /lib --ro-bind-try /lib64 /lib64 --remount-ro /
    /usr/bin/prlimit --as=1000000000 --nproc=16 /usr/bin/python3 -I -
"""
# Reaching the end has its own status, so that code which exits early does not pass.
FINISHED = 42
SECONDS = 10


def finishes(program: str) -> bool:
    """Report whether the program runs to its end."""
    try:
        done = subprocess.run(
            SANDBOX.split(),
            input=f"{program}\nraise SystemExit({FINISHED})".encode(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=SECONDS,
            check=False,
        )
    except (subprocess.TimeoutExpired, FileNotFoundError):
        return False
    return done.returncode == FINISHED


def statement(case: str) -> str:
    """Turn a case, as /rank shows it, into a test."""
    call, _, error = case.rpartition(" raises ")
    if call and error.replace(".", "").isidentifier():
        return f"with unittest.TestCase().assertRaises({error}): {call}"
    return f"assert {case}"


def passes(code: str, cases: list[str]) -> bool:
    """Report whether the code passes every case. Without a sandbox, stop."""
    if not finishes(""):
        sys.exit("there is no working sandbox; install bubblewrap and /usr/bin/python3")
    return finishes("\n".join([code, "import unittest", *map(statement, cases)]))


if __name__ == "__main__":
    json.dump(passes(**json.load(sys.stdin)), sys.stdout)
