"""The header is compatible with the recorded ABI, and the check can tell."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
ABI_CHANGED = 4

END = "} ggsd_draw_options;"
APPENDED = (END, "double more;\n" + END)
FREE = "GGSD_API void ggsd_bytes_free(char *bytes);"
COMPATIBLE = {
    "appended field": [APPENDED],
    "new function": [(FREE, FREE + "\nGGSD_API int ggsd_more(void);")],
    "new enumerator": [("} ggsd_preset;", ", GGSD_MORE = 99 } ggsd_preset;")],
}
INCOMPATIBLE = {
    "removed function": [(FREE, "")],
    "new parameter": [(FREE, FREE.replace(")", ", int more)"))],
    "inserted field": [("uint32_t columns;", "uint32_t more, columns;")],
    "changed and appended fields": [("uint32_t columns;", "float columns;"), APPENDED],
    "field of a struct with no size": [("} ggsd_labels;", "double more;\n} ggsd_labels;")],
    "renumbered enumerator": [("GGSD_PRESET_PAPER = 1", "GGSD_PRESET_PAPER = 2")],
}


def abi(*words):
    command = [sys.executable, ROOT / "scripts/abi.py", *words]
    return subprocess.run(command, check=False).returncode


def test_the_header_keeps_the_recorded_abi():
    assert abi("check") == 0


@pytest.mark.parametrize("change", [*COMPATIBLE, *INCOMPATIBLE])
def test_only_an_incompatible_change_fails(change, tmp_path):
    text = (ROOT / "include/ggsd.h").read_text()
    for old, new in (COMPATIBLE | INCOMPATIBLE)[change]:
        assert old in text
        text = text.replace(old, new)
    (tmp_path / "ggsd.h").write_text(text)
    assert abi("record", "--abi", tmp_path / "ggsd.abi") == 0
    status = abi("check", "--abi", tmp_path / "ggsd.abi", "--header", tmp_path / "ggsd.h")
    assert status & ABI_CHANGED if change in INCOMPATIBLE else status == 0
