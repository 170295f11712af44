"""Turns a corpus into libFuzzer's folder of inputs, or back. replay.c describes the format.

Usage: corpus.py pack|unpack CORPUS FOLDER
"""

import string
import sys
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

PLAIN = string.punctuation.replace("%", "") + " "


def pack(corpus: Path, folder: Path) -> None:
    lines = {quote(path.read_bytes(), safe=PLAIN) + "\n" for path in folder.iterdir()}
    corpus.write_text("".join(sorted(lines)))


def unpack(corpus: Path, folder: Path) -> None:
    for number, line in enumerate(corpus.read_text().splitlines(), start=1):
        (folder / f"line-{number}").write_bytes(unquote_to_bytes(line))


if __name__ == "__main__":
    {"pack": pack, "unpack": unpack}[sys.argv[1]](Path(sys.argv[2]), Path(sys.argv[3]))
