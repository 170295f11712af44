"""Help, and command lines that cannot be obeyed."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from support import GGSD, SOURCE, ggsd, refused

TRAIN = "train data.g6 -o old.h5"
DATASET = "dataset tree -o old.g6"


def test_version():
    assert re.fullmatch(r"ggsd \d+\.\d+\.\d+\n", ggsd("--version").stdout)


COMMANDS = re.findall(r"^  (\w+)  +[A-Z]", ggsd("--help").stdout, re.MULTILINE)


def test_the_overview_lists_the_commands():
    assert {"train", "sample", "score", "draw", "info", "convert", "dataset"} <= set(COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_man_page_has_all_of_the_help(command):
    page = ggsd("--man").stdout.replace("\\-", "-").replace("\\&", "")
    text = ggsd("help", command).stdout.removeprefix("Usage: ").replace("Examples:", "")
    assert [part for part in re.split(r"\n\s*|  +", text) if part not in page] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_and_the_manual_has_every_option(command):
    text = ggsd(command, "--help").stdout
    assert f"Examples:\n  ggsd {command} " in text
    manual = (SOURCE / "docs/command-line.md").read_text()
    assert [name for name in re.findall(r"--[a-z-]+", text) if name not in manual] == []


@pytest.mark.parametrize(
    ("line", "saying"),
    [
        ("", "Usage"),
        ("trian", "unknown command 'trian': did you mean train?"),
        ("version", "did you mean --version?"),
        ("help lobster", "unknown command 'lobster': see"),
        (f"{TRAIN} --sede=1", "did you mean --seed?"),
        (f"{TRAIN} -time 1m", "did you mean --time?"),
        (f"{TRAIN} --validation data.g6", "did you mean --val?"),
        (f"{TRAIN} --lobster", "unknown option '--lobster'\n"),
        (f"{TRAIN} --{'x' * 100}", "unknown option"),
        ("train data.g6", "needs -o MODEL.h5"),
        ("score data.g6", "needs REFERENCE"),
        ("info data.g6 extra", "unexpected argument 'extra'"),
        ("info data.g6 --json=1", "takes no value"),
        (f"{TRAIN} --thread 1", "unknown option '--thread'"),
        (f"{TRAIN} --val --resume", "--val needs a value"),
        (f"{TRAIN} --time 1m --steps 5", "not both"),
        (f"{TRAIN} --steps 1 --threads 100000", "threads"),
        (f"{TRAIN} --steps 1 --device abacus", "abacus"),
        *(
            (f"{TRAIN} --time {bad}", f"not '{bad}'")
            for bad in ["0", "0s", "-1", "m", "1x", "1m1h", "1m1m", "1h30", "inf", "1e3", "1..5s"]
        ),
        *(
            (f"{DATASET} -n {bad}", f"not '{bad}'")
            for bad in ["0", "-1", "+1", "1.5", "1e3", "0x10", "3x", "4294967296"]
        ),
        (f"{DATASET} -n", "-n needs a value"),
        (f"{DATASET} -n 1 --seed {2**64}", "--seed takes"),
        ("dataset lobster -n 1 -o old.g6", "lobster"),
        ("encode data.g6 -o old.h5 -k 100000", "k is 100000"),
        (f"{TRAIN} -k 0", "number or full, not '0'"),
        (f"{TRAIN} --spectrum small", "smallest|largest|auto, not 'small'"),
        (f"{TRAIN} --width 40", "multiple of 16"),
        (f"{TRAIN} --depth 33", "the most is 32"),
        ("encode data.g6 -o old.g6", "use .h5"),
        ("score data.g6 data.g6 --valid round", "round"),
    ],
)
def test_misuse(line, saying):
    Path("old.h5").write_text("kept")
    Path("old.g6").write_text("kept")
    refused(*line.split(), status=2, saying=saying)


def test_spellings_agree():
    ggsd("dataset", "tree", "-n", 3, "-o", "a.g6", "--seed", 2**64 - 1)
    ggsd("dataset", "-n3", "--output=b.g6", f"--seed={2**64 - 1}", "--", "tree")
    assert Path("a.g6").read_bytes() == Path("b.g6").read_bytes()


def test_a_full_standard_output_is_a_failure():
    with open("/dev/full", "w") as full:
        result = subprocess.run([GGSD, "info", "data.g6"], stdout=full, stderr=subprocess.PIPE)
    assert result.returncode == 1
    assert b"standard output" in result.stderr


def test_openblas_starts_no_threads_and_every_core_stays_usable(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "8")
    os.mkfifo("pipe.g6")
    with subprocess.Popen([GGSD, "info", "pipe.g6"]) as process, open("pipe.g6", "w") as pipe:
        assert len(os.listdir(f"/proc/{process.pid}/task")) == 1
        assert os.sched_getaffinity(process.pid) == os.sched_getaffinity(0)
        pipe.write("A_\n")
    assert process.returncode == 0
