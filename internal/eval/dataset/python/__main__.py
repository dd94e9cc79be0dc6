"""Does one job inside the sandbox: JSON in on standard input, JSON out."""

import json
import os
import sys
from typing import Any


def work(kind: str, job: Any) -> object:
    # A run imports only what it needs, since nothing here is precompiled.
    if kind == "evalplus":
        from evalplus import prepare

        return prepare(json.loads(job))
    if kind == "near-misses":
        from mutants import near_misses

        return near_misses(job)
    from judge import failures

    return failures(job)


def main() -> None:
    sys.set_int_max_str_digits(0)
    request = json.load(sys.stdin)
    with os.fdopen(os.dup(1), "w") as reply:
        # What the programs print must not mix with the reply.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        json.dump(work(request["kind"], request["job"]), reply)


main()
