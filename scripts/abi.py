#!/usr/bin/env python3
"""Compares the ABI of ggsd.h with the recorded one, or records it.

New functions, new enumerators, and fields at the end of a struct that begins with struct_size are
compatible. Needs a C compiler and libabigail's abidw and abidiff.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[1]


def describe(header: Path, scratch: Path) -> str:
    """Of a library of empty functions, which has the public types and no others."""
    text = header.read_text()
    source = re.sub(r"^(GGSD_API [^;]*);", r"\1 {}", text, flags=re.MULTILINE)
    # Options hold most enumerations as integers, so no function would bring them in.
    for name in re.findall(r"^typedef enum (\w+)", text, flags=re.MULTILINE):
        source += f"void enumeration_{name}({name} value) {{}}\n"
    (scratch / "ggsd.c").write_text(source)
    build = ["cc", "-g", "-w", "-shared", "-fPIC", "-nostdlib", "ggsd.c", "-o", "libggsd.so"]
    subprocess.run(build, cwd=scratch, check=True)
    omitted = ["architecture", "comp-dir-path", "corpus-path", "parameter-names", "show-locs"]
    dump = ["abidw", "--type-id-style", "hash", *(f"--no-{part}" for part in omitted), "libggsd.so"]
    return subprocess.check_output(dump, cwd=scratch, text=True)


def drop_appended_fields(current: ElementTree.Element, recorded: ElementTree.Element) -> None:
    """abidiff's own way to allow them also hides every other change to their struct."""
    for old in recorded.iter("class-decl"):
        fields = old.findall("data-member/var-decl")
        if not fields or fields[0].get("name") != "struct_size":
            continue
        for new in current.findall(f".//class-decl[@name='{old.get('name')}']"):
            appended = new.findall("data-member")[len(fields) :]
            names = {field.get("name") for field in fields}
            if appended and not any(member[0].get("name") in names for member in appended):
                new.set("size-in-bits", old.attrib["size-in-bits"])
                for member in appended:
                    new.remove(member)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["check", "record"])
    parser.add_argument("--header", type=Path, default=ROOT / "include/ggsd.h")
    parser.add_argument("--abi", type=Path, default=ROOT / "tests/safety/ggsd.abi")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        scratch = Path(directory)
        description = describe(args.header, scratch)
        if args.action == "record":
            args.abi.write_text(description)
            return 0
        current = ElementTree.fromstring(description)
        drop_appended_fields(current, ElementTree.parse(args.abi).getroot())
        # abidiff knows a file's kind by its first bytes, down to the style of quotes.
        text = ElementTree.tostring(current, encoding="unicode").replace('"', "'")
        (scratch / "current.abi").write_text(text)
        compare = ["abidiff", "--no-added-syms", args.abi, scratch / "current.abi"]
        return subprocess.run(compare, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
