"""Write a function with a chat model: files in, generate, test, retry with the report, send feedback."""

import argparse
import json
import os
import re
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

RUN_TESTS = Path(__file__).parent.parent / "run-tests.sh"
NO_SANDBOX = 2


def post(url: str, body: dict[str, Any], key_variable: str) -> Any:
    """Send JSON, with the key that the environment variable holds, if any."""
    request = urllib.request.Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
    if key := os.environ.get(key_variable):
        request.add_unredirected_header("Authorization", f"Bearer {key}")
    try:
        with urllib.request.urlopen(request, timeout=600) as response:
            return json.loads(response.read() or "null")
    except urllib.error.HTTPError as error:
        sys.exit(f"{url}: {error.read().decode()}")
    except OSError as error:
        sys.exit(f"{url}: {error}")


def run_tests(project: Path, source: str, code: str) -> tuple[bool, str]:
    """Return whether the code passes the project's tests, and their report."""
    run = subprocess.run([RUN_TESTS, project, source], input=code, stdout=subprocess.PIPE, text=True, check=False)
    if run.returncode == NO_SANDBOX:
        sys.exit(NO_SANDBOX)
    return run.returncode == 0, run.stdout


def main() -> None:
    """Make attempts until one passes."""
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("--exemplar", default="http://127.0.0.1:8080")
    flags.add_argument("--generator", required=True, help="an OpenAI-compatible URL, up to /v1")
    flags.add_argument("--model", required=True)
    flags.add_argument("--project", type=Path, default="examples/durations")
    flags.add_argument("--source", default="durations.py")
    flags.add_argument("--function", default="parse_duration")
    flags.add_argument("--attempts", type=int, default=3)
    args = flags.parse_args()

    paths = [path.relative_to(args.project) for path in sorted(args.project.rglob("*.py"))]
    files = [
        {"path": path.as_posix(), "content": (args.project / path).read_text(encoding="utf-8")}
        for path in paths
        if not path.parts[0].startswith(".")
    ]
    request = {"files": files, "source": args.source, "function": args.function, "template": "chat"}
    messages: list[dict[str, str]] = []

    for _ in range(args.attempts):
        ranked = post(f"{args.exemplar}/rank", request, "EXEMPLAR_KEY")
        messages.append({"role": "user", "content": ranked["prompt"]})
        chat = {"model": args.model, "messages": messages, "max_tokens": 512}
        reply = post(f"{args.generator}/chat/completions", chat, "GENERATOR_KEY")["choices"][0]["message"]["content"]
        messages.append({"role": "assistant", "content": reply})
        block = re.search(r"```\w*\n(.*?)(?:```|\Z)", reply, re.DOTALL)
        code = block[1] if block else reply

        passed, report = run_tests(args.project, args.source, code)
        feedback = {"passed": passed, "solution": code if passed else None}
        post(f"{args.exemplar}/runs/{ranked['run_id']}/feedback", feedback, "EXEMPLAR_KEY")
        print(f"run {ranked['run_id']}: {'passed' if passed else 'failed'}", file=sys.stderr)
        if passed:
            print(code)
            return
        # Code that hangs or exits leaves no report.
        request |= {"retry_of": ranked["run_id"], "report": report or None}
    sys.exit("no attempt passed")


if __name__ == "__main__":
    main()
