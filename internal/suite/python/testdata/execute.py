"""Runs each case on standard input alone, with only its set-up and a fresh store.py."""

import doctest
import inspect
import json
import re
import sys
import textwrap
import types
import unittest

checker = unittest.TestCase()
pytest = types.ModuleType("pytest")
pytest.fixture = lambda function: function
pytest.raises = lambda error, match="": checker.assertRaisesRegex(error, match)
sys.modules["pytest"] = pytest


def call(function, names):
    return function(*[call(names[name], names) for name in inspect.signature(function).parameters])


def execute(case, name):
    sys.modules.pop("store", None)
    names = {name: getattr(__import__("store"), name)}
    setup, text = case["Setup"] or [], case["Text"]
    if "(self)" in text:
        members = [piece for piece in [*setup, text] if not re.match("import |from ", piece)]
        setup = [piece for piece in setup if piece not in members]
        setup.append("import unittest\nclass Case(unittest.TestCase):\n" + textwrap.indent("\n".join(members), "    "))
    for piece in setup:
        exec(piece, names)
    test = re.match(r"def (\w+)", text)
    if "(self)" in text:
        names["Case"](test[1]).debug()
    elif text.startswith(">>>"):
        doctest.DebugRunner().run(doctest.DocTestParser().get_doctest(text, names, "case", None, 0))
    elif case["Whole"]:
        exec(text, names)
        if test:
            call(names[test[1]], names)
    elif case["Raises"]:
        with pytest.raises(eval(case["Raises"], names), eval(case["Message"] or "''")):
            eval(case["Input"], names)
    else:
        assert eval(text or f"({case['Input']}) == ({case['Output']})", names)


for name, cases in json.load(sys.stdin).items():
    for case in cases:
        try:
            execute(case, name.split(".")[0])
        except Exception as error:
            print(name, case["Origin"]["Line"], case["Text"], case["Input"], case["Output"], repr(error))
