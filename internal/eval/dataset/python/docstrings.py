"""Takes the authors' examples out of a benchmark's descriptions."""

import ast
import re
from collections.abc import Iterator

# Examples run from a line like one of these to the next line of PROSE.
HEADING = re.compile(
    r"(for )?exam[pb]les?( \d+)?\s*(:|$)|\[input/output]|it must be implemented"
    r"|>>>|assert |arr = \[",
    re.IGNORECASE,
)
PROSE = re.compile(r"Note|Constrain|Variables|You |The function|If the |It is ")
# Arguments given without a call: "Input: [1], k = 2" or "For n = 3 the output is".
BARE_ARGUMENTS = re.compile(
    r"Input:(.*?)Output|For (\w+ =.*?),? +the |^ *(arr = .*?)$",
    re.DOTALL | re.MULTILINE,
)


def separate(docstring: str, name: str) -> tuple[str, str]:
    """Returns the description and its examples. One inside a sentence stays."""
    description: list[str] = []
    examples: list[str] = []
    into, in_definition = description, False
    for line in docstring.splitlines():
        text = line.strip()
        is_call = text.startswith(name + "(") and bool(list(calls(text, name)))
        # Calls that follow "defined as follows:" are the definition itself.
        if HEADING.match(text) or (is_call and not in_definition):
            into = examples
        elif PROSE.match(text):
            into = description
        in_definition = text.endswith(":") or (is_call and in_definition)
        into.append(line.rstrip())
    return "\n".join(description).strip(), "\n".join(examples)


def literals(arguments: str) -> list[object] | None:
    try:
        call = ast.parse(f"f({arguments})", mode="eval").body
        if not isinstance(call, ast.Call):
            return None
        nodes = call.args + [keyword.value for keyword in call.keywords]
        return [ast.literal_eval(node) for node in nodes] or None
    except (SyntaxError, ValueError):
        return None


def calls(text: str, name: str) -> Iterator[list[object]]:
    for call in re.finditer(rf"\b{name} ?\(", text):
        rest = text[call.end() :]
        for end in re.finditer(r"\)", rest):
            if args := literals(rest[: end.start()]):
                yield args
                break


def inputs(examples: str, name: str) -> list[list[object]]:
    """Returns the arguments of each example that is written in Python's literals."""
    bare = (
        literals(re.sub(r"\n\s*(\w+) :", r", \1 =", "".join(groups)).lstrip(", "))
        for groups in BARE_ARGUMENTS.findall(examples)
    )
    # Some examples call the function by another name.
    return list(calls(examples, name)) or [args for args in bare if args] or list(calls(examples, r"\w+_\w+"))
