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
    from judge import failures
    from mutants import near_misses

    repository = None
    if kind == "sources" or job["Target"]["Path"]:
        from repository import Repository, source, unpack

        unpack()
        if kind == "sources":
            return {problem: source(target) for problem, target in job.items()}
        repository = Repository(job["Target"], {case["Path"] for case in job["Cases"]})
    return near_misses(job, repository) if kind == "near-misses" else failures(job, repository)


def main() -> None:
    sys.set_int_max_str_digits(0)
    request = json.load(sys.stdin)
    with os.fdopen(os.dup(1), "w") as reply:
        # What the programs print must not mix with the reply.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        json.dump(work(request["kind"], request["job"]), reply)


main()
