"""Writes the packed vocabularies of this folder. See README.md.

Usage: pack.py o200k_base.tiktoken cl100k_base.tiktoken tokenizer.json
"""

import base64
import hashlib
import json
import sys
from pathlib import Path

# The digests of OpenAI's files are those that tiktoken itself expects.
O200K_SHA256 = "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d"
CL100K_SHA256 = "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7"
SMOLLM2_SHA256 = "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c"


def read(path: str, sha256: str) -> bytes:
    data = Path(path).read_bytes()
    if hashlib.sha256(data).hexdigest() != sha256:
        sys.exit(f"{path} is not the expected file")
    return data


def write(name: str, words: list[bytes], merges: list[tuple[int, int, int]]) -> None:
    parts = [len(words).to_bytes(3, "little")]
    parts += [bytes([len(word)]) + word for word in words]
    parts.append(len(merges).to_bytes(3, "little"))
    parts += [token.to_bytes(3, "little") for merge in merges for token in merge]
    Path(__file__).with_name(name + ".bin").write_bytes(b"".join(parts))


def pack_tiktoken(name: str, data: bytes) -> None:
    """Each line is a token in base64 and then its id, in order."""
    write(name, [base64.b64decode(line.split()[0]) for line in data.splitlines()], [])


def pack_byte_level(name: str, data: bytes) -> None:
    printable = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
    others = [b for b in range(256) if b not in printable]
    byte_of = {chr(b): b for b in printable}
    byte_of |= {chr(256 + i): b for i, b in enumerate(others)}

    model = json.loads(data)["model"]
    ids: dict[str, int] = model["vocab"]
    in_order = sorted(ids, key=ids.__getitem__)
    words = [bytes(byte_of[c] for c in word) for word in in_order]
    pairs = [merge.split(" ") for merge in model["merges"]]
    write(name, words, [(ids[a], ids[b], ids[a + b]) for a, b in pairs])


if __name__ == "__main__":
    o200k, cl100k, smollm2 = sys.argv[1:]
    pack_tiktoken("o200k_base", read(o200k, O200K_SHA256))
    pack_tiktoken("cl100k_base", read(cl100k, CL100K_SHA256))
    pack_byte_level("smollm2", read(smollm2, SMOLLM2_SHA256))
