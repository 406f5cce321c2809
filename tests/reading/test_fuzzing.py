"""Seeded mutations of sample files: each is read or refused, within a cap on time and memory.

To add a format, give `SAMPLES` a function that makes a file of it. The members of a ZIP file are mutated too.
For a long run: FUZZ_ROUNDS=20000 FUZZ_SEED=7 pytest -n 0 --timeout 0 tests/reading/test_fuzzing.py
"""

import io
import multiprocessing
import os
import random
import re
import resource
import signal
import zipfile
from copy import deepcopy
from functools import partial
from pathlib import Path

import psutil
import pytest
from lxml import etree

from tests.reading import container_samples, pdfs, texts
from worker.pipeline.read import UnreadableError, parse
from worker.pipeline.read.fields import document_fields

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "60"))
SEED = os.environ.get("FUZZ_SEED", "0")
CPU_SECONDS = 10
MEMORY = 1_500_000_000
SAMPLES = {name: partial(str.encode, text) for name, text in texts.BY_NAME.items()}
SAMPLES |= container_samples.BY_NAME | pdfs.SAMPLES
ODD_NUMBERS = [b"0", b"-1", b"65535", b"2147483648", b"9" * 30, b"1e308", "²".encode()]
ODD_BYTES = [b"\x00", b"\xff", b"\n", b"\t", b'"', b"<", b">", b"|", b"&#xFFFF;", "\u2028".encode(), "\u200b".encode()]


def mutated(content, rng):
    if content.startswith(b"PK\x03\x04") and rng.random() < 0.85:
        return with_a_member_mutated(content, rng)
    for _ in range(rng.choice([1, 1, 2, 4, 12])):
        start = rng.randrange(len(content) + 1)
        end = min(len(content), start + rng.choice([1, 2, 5, 20, 200]))
        piece, elsewhere = content[start:end], rng.randrange(len(content) + 1)
        match rng.randrange(8):
            case 0:
                piece = b""
            case 1:
                piece = rng.randbytes(len(piece))
            case 2:
                piece *= rng.choice([2, 30, 20_000 // (len(piece) + 1)])
            case 3:
                piece = content[elsewhere : elsewhere + rng.choice([5, 50, 500])] + piece
            case 4:
                piece = rng.choice(ODD_BYTES)
            case 5 if numbers := list(re.finditer(rb"\d+", content)):
                (start, end), piece = rng.choice(numbers).span(), rng.choice(ODD_NUMBERS)
            case 6 if units := list(re.finditer(rb"<[^<>]*>|(?m:^[^<\n]*\n)", content)):
                unit = rng.choice(units)
                (start, end), piece = unit.span(), unit[0][:100] * rng.choice([0, 0, 2, 2, 50, 2500])
            case 7 if rng.random() < 0.3:
                end = len(content)
        content = content[:start] + piece + content[end:]
    return content


def with_a_member_mutated(content, rng):
    written = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(written, "w", zipfile.ZIP_DEFLATED) as new:
        chosen = rng.choice(old.namelist())
        for name in old.namelist():
            change = rearranged if name.endswith((".xml", ".opf")) and rng.random() < 0.7 else mutated
            new.writestr(name, change(old.read(name), rng) if name == chosen else old.read(name))
    return written.getvalue()


def rearranged(content, rng):
    """Still well-formed XML, since most changes of bytes get no further than the XML parser."""
    root = etree.fromstring(content)
    for _ in range(rng.choice([1, 2, 6])):
        nodes = list(root.iter("*"))
        node, other = rng.choice(nodes), rng.choice(nodes)
        odd = rng.choice([b"", b"nan", b"-", *ODD_NUMBERS]).decode()
        match rng.randrange(6):
            case 0 if node is not root:
                node.getparent().remove(node)
            case 1:
                other.append(deepcopy(node))
            case 2:
                node.tag = other.tag
            case 3:
                node.text = odd
            case _ if node.attrib:
                key = rng.choice(node.keys())
                node.set(key, rng.choice([odd, "".join(rng.sample(node.get(key), len(node.get(key))))]))
    return etree.tostring(root)


def check(content, name):
    refusal = None
    try:
        document = parse(content, name=name)
    except UnreadableError as error:
        refusal = error
    if refusal:
        if refusal.__cause__:  # `parse` caught a reader's crash
            raise refusal.__cause__
        return
    fields = document_fields(document)
    text, end = fields["text"], 0
    assert "\x00" not in text
    assert text.encode().strip()
    for span in sorted([*fields["blocks"], *fields["headings"]], key=lambda span: span["start"]):
        assert end <= span["start"] < span["end"]
        assert not text[end : span["start"]].strip()
        end = span["end"]
    assert end == len(text)


def fuzz(name, content, latest: Path):
    """In a process of its own, which the timer's signal ends even inside a library."""
    check(content, name)
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + MEMORY, resource.RLIM_INFINITY))
    for number in range(ROUNDS):
        latest.write_bytes(changed := mutated(content, random.Random(f"{SEED} {name} {number}")))
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        check(changed, name)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_mutated_file_is_read_or_refused(name, tmp_path):
    content = SAMPLES[name]()
    assert parse(content, name=name).blocks
    process = multiprocessing.get_context("spawn").Process(target=fuzz, args=(name, content, tmp_path / name))
    process.start()
    process.join()
    assert process.exitcode == 0, f"{tmp_path / name} crashed its reader, or took too much time or memory"
