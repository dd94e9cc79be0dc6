"""Rank, generate a function, test it, and tell Exemplar how it went.

python3 examples/python/generate.py --generator http://127.0.0.1:8000/v1 --model NAME
"""

import argparse
import json
import os
import re
import sys
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

from check import passes


def post(url: str, body: bytes | dict[str, Any], key_variable: str) -> Any:
    """Send JSON, with the key that the environment variable holds, if any."""
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    request = urllib.request.Request(url, data, {"Content-Type": "application/json"})
    if key := os.environ.get(key_variable):
        request.add_unredirected_header("Authorization", f"Bearer {key}")
    try:
        with urllib.request.urlopen(request, timeout=600) as response:
            return json.loads(response.read() or "null")
    except urllib.error.HTTPError as error:
        sys.exit(f"{url}: {error.read().decode()}")
    except OSError as error:
        sys.exit(f"{url}: {error}")


def main() -> None:
    """Run the loop once."""
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("--exemplar", default="http://127.0.0.1:8080")
    flags.add_argument("--generator", required=True, help="an OpenAI-compatible URL")
    flags.add_argument("--model", required=True)
    flags.add_argument("--request", type=Path, default="examples/request.json")
    args = flags.parse_args()

    ranked = post(f"{args.exemplar}/rank", args.request.read_bytes(), "EXEMPLAR_KEY")

    # A tokenizer joins a newline to the indentation after it, so leave both to the model.
    prompt = ranked["prompt"].removesuffix("\n")
    ask = {"model": args.model, "prompt": prompt, "max_tokens": 256, "temperature": 0}
    completion = post(f"{args.generator}/completions", ask, "GENERATOR_KEY")
    # The function ends at the first line that is not indented.
    body = re.split(r"\n(?=\S)", completion["choices"][0]["text"])[0].removeprefix("\n")
    code = ranked["prompt"] + body

    cases = [e["text"] for e in ranked["ranking"] if e["status"] != "conflict"]
    passed = passes(code, cases)
    feedback = {"passed": passed, "solution": body if passed else None}
    post(f"{args.exemplar}/runs/{ranked['run_id']}/feedback", feedback, "EXEMPLAR_KEY")
    print(f"{code}\n# run {ranked['run_id']}, passed: {json.dumps(passed)}")


if __name__ == "__main__":
    main()
