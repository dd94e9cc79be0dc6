"""Writes reference.json: token counts by tiktoken and Hugging Face's tokenizers.

Usage: reference.py FOLDER > reference.json

FOLDER holds o200k_base.tiktoken and cl100k_base.tiktoken. For each family of
tokenizer.json, the script joins the family's settings to one of two tiny
vocabularies. Those are trained on the texts with no splitting, so that a cut in
the wrong place changes a count.
"""

import json
import sys
from pathlib import Path
from typing import Any
from unittest import mock

import tiktoken
from tiktoken.load import load_tiktoken_bpe
from tiktoken_ext import openai_public
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers

Json = dict[str, Any]

TEXTS = [
    "",
    " ",
    "def parse(text: str) -> int:\n\n    return int(text or '0')  # it's 1234567\n",
    "assert parseHTTPResponse(XMLHttp, IT'S, we'LL, a'\u017f) == [1.5e10, -20000]\r\n",
    "func Open(path string) error {\n\treturn nil // see a/b;\n/c\n}\n\n \n  ",
    "<|endoftext|><|im_end|> <think>x</think><think> <s>\n\n\n<think><think>",
    "caf\u00e9 cafe\u0301 \u0301A\u0301B \u01c5ungla \u02b0A \u0130i \u0410\u0431\u0412",
    "\u6f22\u5b57ABC\u304b\u306a12345 \u0939\u093f\u0902\u0926\u0940 \u0663\u0664\u00bd",
    "\U0001f468\u200d\U0001f469 \U0001d400\ufeff\u00a0x\u2028 \u3000\u0085y\x00\x1c\x7f",
    " \u2581a  b   1\t\t2 \n",
    "a" * 300 + " " * 70 + "=" * 130 + "9" * 31,
]

CONTRACTIONS = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
SPACES = r"|\s*[\r\n]+|\s+(?!\S)|\s+"
CAPITAL, SMALL = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
LEAD = r"[^\r\n\p{L}\p{N}]?"
QWEN2 = CONTRACTIONS + "|" + LEAD + r"\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*" + SPACES
LLAMA3 = QWEN2.replace(r"|\p{N}|", r"|\p{N}{1,3}|")
TEKKEN = (
    f"{LEAD}{CAPITAL}*{SMALL}+|{LEAD}{CAPITAL}+{SMALL}*"
    r"|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n/]*" + SPACES
)
DEEPSEEK3 = [
    r"\p{N}{1,3}",
    "[\u4e00-\u9fa5\u3040-\u309f\u30a0-\u30ff]+",
    r"""[!"#$%&'()*+,\-./:;<=>?@\[\\\]^_`{|}~][A-Za-z]+"""
    r"|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+| ?[\p{P}\p{S}]+[\r\n]*" + SPACES,
]


def byte_level(*steps: Json, use_regex: bool = False) -> Json:
    last = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
    all_steps = [*steps, last | {"use_regex": use_regex}]
    return {"pre_tokenizer": {"type": "Sequence", "pretokenizers": all_steps}}


def split(regex: str, behavior: str = "Isolated", invert: bool = False) -> Json:
    step = {"type": "Split", "pattern": {"Regex": regex}}
    return step | {"behavior": behavior, "invert": invert}


def metaspace(scheme: str) -> Json:
    step = {"type": "Metaspace", "replacement": "\u2581", "split": False}
    return {"pre_tokenizer": step | {"prepend_scheme": scheme}}


def families(o200k: str) -> dict[str, dict[str, Json]]:
    """The settings of each family, by the vocabulary that they need."""
    digits = {"type": "Digits", "individual_digits": True}
    replace = {"type": "Replace", "pattern": {"String": " "}, "content": "\u2581"}
    prepend = {"type": "Prepend", "prepend": "\u2581"}
    at_spaces = split("", "MergedWithPrevious") | {"pattern": {"String": " "}}
    return {
        "bytes": {
            "gpt2": byte_level(use_regex=True),
            "starcoder2": byte_level(digits, use_regex=True),
            "qwen2": byte_level(split(QWEN2)) | {"normalizer": {"type": "NFC"}},
            "llama3": byte_level(split(LLAMA3)),
            "phi4": byte_level(split(o200k, "Removed", invert=True)),
            "tekken": byte_level(split(TEKKEN)),
            "deepseek3": byte_level(*map(split, DEEPSEEK3)),
        },
        "characters": {
            "llama2": {"normalizer": {"type": "Sequence", "normalizers": [prepend, replace]}},
            "mistral": metaspace("first"),
            "metaspace": metaspace("always"),
            "gemma": {"normalizer": replace, "pre_tokenizer": at_spaces},
        },
    }


def train(kind: str) -> Json:
    tokenizer = Tokenizer(models.BPE(byte_fallback=kind == "characters"))
    if kind == "bytes":
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(False, use_regex=False)
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        options: Json = {"initial_alphabet": alphabet}
    else:
        tokenizer.normalizer = normalizers.Replace(" ", "\u2581")
        fallback = [f"<0x{b:02X}>" for b in range(256)]
        options = {"special_tokens": fallback, "limit_alphabet": 60}
    options |= {"vocab_size": 560, "max_token_length": 6, "show_progress": False}
    tokenizer.train_from_iterator(TEXTS, trainers.BpeTrainer(**options))
    model: Json = json.loads(tokenizer.to_str())["model"]
    plain = {"single_word": False, "lstrip": False, "rstrip": False}
    added = [
        {"content": "<|im_end|>", "special": True, "normalized": False},
        {"content": "<think>", "special": False, "normalized": False},
        {"content": "</think>", "special": False, "normalized": kind == "bytes"},
    ]
    first = len(model["vocab"])
    tokens = [token | plain | {"id": first + i} for i, token in enumerate(added)]
    return {"model": model, "added_tokens": tokens}


def count_with_tokenizers(file: Json, texts: list[str]) -> list[int]:
    tokenizer = Tokenizer.from_str(json.dumps(file))
    tokenizer.encode_special_tokens = True
    return [len(tokenizer.encode(t, add_special_tokens=False)) for t in texts]


def open_tiktoken(folder: Path, name: str) -> tiktoken.Encoding:
    """Builds tiktoken's own encoding, with the vocabulary from disk."""
    ranks = load_tiktoken_bpe(str(folder / f"{name}.tiktoken"))
    with mock.patch.object(openai_public, "load_tiktoken_bpe", return_value=ranks):
        return tiktoken.Encoding(**getattr(openai_public, name)())


def reference(folder: Path, texts: list[str]) -> Json:
    encodings = {n: open_tiktoken(folder, n) for n in ["o200k_base", "cl100k_base"]}
    cases: Json = {
        name: {"counts": [len(encoding.encode_ordinary(t)) for t in texts]} for name, encoding in encodings.items()
    }
    vocabularies = {kind: train(kind) for kind in ["bytes", "characters"]}
    for kind, members in families(encodings["o200k_base"]._pat_str).items():
        for name, settings in members.items():
            counts = count_with_tokenizers(vocabularies[kind] | settings, texts)
            cases[name] = {"vocabulary": kind, "settings": settings, "counts": counts}
    return {"texts": texts, "vocabularies": vocabularies, "cases": cases}


if __name__ == "__main__":
    print(json.dumps(reference(Path(sys.argv[1]), TEXTS), separators=(",", ":")))
