"""Damaging files at random."""

import os
import random
import re

MUTATIONS = int(os.environ.get("STREAMSIG_MUTATIONS", 60))
TOKENS = [
    b"",
    b"-",
    b"nan",
    b"inf",
    b"1e999",
    b"1e300",
    b"9" * 5000,
    b"\0",
    b'"',
    b",",
    b"\n",
    b"\xff",
    b"null",
]
TOKENS += [b"[" * 5000, b"{", b"}", b"0", b"-1", b":", b"\r", b"\x0c", b"[]", "\N{SUPERSCRIPT TWO}".encode()]


def mutated(data: bytes, rng: random.Random) -> bytes:
    for _ in range(rng.choice([1, 1, 2, 5])):
        start = rng.randrange(min(len(data), rng.choice([200, 2000, 10**9])) + 1)
        end = start + rng.choice([0, 1, 1, 8, 300, 10**9])
        if rng.random() < 0.4 and (word := re.compile(rb"[\w.-]+").search(data, start)):
            start, end = word.span()
        data = data[:start] + rng.choice([*TOKENS, rng.randbytes(1), data[start:end] * 2]) + data[end:]
    return data
