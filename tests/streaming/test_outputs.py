"""No command overwrites an input, or loses the earlier file to a full disk."""

import os
import resource
import shutil
import subprocess
from pathlib import Path

import pytest
from support import AWKWARD, GGSD, SOURCE, ggsd, read_graphs, refused, write_graphs

SAMPLE = "sample model.h5 -n 40 --denoiser-steps 1 --predictor-steps 1 --unconstrained"
TRAIN = "--steps 1 --width 16 --depth 1 --threads 1"

# A command with IN for one of its inputs, and the name of its output.
CASES = [
    (f"train IN -o out.h5 {TRAIN}", "out.h5"),
    (f"train data.g6 --val IN -o out.h5 {TRAIN}", "out.h5"),
    (f"train IN -o out.h5 {TRAIN} --resume", "out.h5.checkpoint"),
    (f"{SAMPLE} --like IN --eigenvalues -o out.g6", "out.g6"),
    (f"{SAMPLE} --keep IN -o out.g6", "out.g6"),
    (f"{SAMPLE} --like IN --eigenvalues -o new.g6 --spectra out.h5", "out.h5"),
    (f"{SAMPLE} --keep IN -o new.g6 --spectra out.h5", "out.h5"),
    ("convert IN out.s6", "out.s6"),
    ("encode IN -o out.h5", "out.h5"),
    ("draw IN -o out.svg", "out.svg"),
    ("draw data.g6 --beside IN -o out.svg", "out.svg"),
    ("score IN data.g6 --report out.html", "out.html"),
    ("score data.g6 IN --report out.html", "out.html"),
    ("score data.g6 data.g6 --train IN --report out.html", "out.html"),
    ("score data.g6 data.g6 --spectra IN --report out.html", "out.html"),
]


@pytest.fixture(autouse=True)
def files(scratch):
    write_graphs("data.g6", AWKWARD)
    shutil.copy(SOURCE / "examples/models/community.h5", "model.h5")


@pytest.mark.parametrize(("line", "output"), CASES)
def test_an_input_is_refused_as_the_output_under_any_name(line, output):
    Path("folder/inner").mkdir(parents=True)
    source = shutil.copy("data.g6", "folder/inner/in.g6")
    for link in os.link, os.symlink:
        link(source, output)
        for name in source, "folder", f"./{output}":
            refused(*line.replace("IN", name).split(), status=2, saying="is an input too")
        os.unlink(output)


@pytest.mark.parametrize("words", ["-o out.h5 --output-format g6", "-o new.g6 --spectra out.h5"])
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_the_model_is_an_input(words, link):
    link("model.h5", "out.h5")
    refused(*SAMPLE.split(), *words.split(), status=2, saying="is an input too")


def test_a_part_of_a_data_set_is_an_input_but_a_new_file_beside_it_is_not():
    ggsd("convert", "data.g6", "set/")
    refused(
        "convert",
        "set",
        "set/set_A.txt",
        "--output-format",
        "g6",
        status=2,
        saying="is an input too",
    )
    ggsd("convert", "set", "set/copy.g6")


def test_redirected_streams_count():
    with open("data.g6") as data:
        refused("convert", "-", "data.g6", stdin=data, status=2, saying="is an input too")
    before = Path("data.g6").read_bytes()
    with open("data.g6", "a") as data:
        words = [GGSD, "convert", "data.g6", "-"]
        result = subprocess.run(words, stdout=data, stderr=subprocess.PIPE)
    assert b"standard output is an input too" in result.stderr
    assert Path("data.g6").read_bytes() == before


@pytest.mark.parametrize("other", ["new.h5", "./new.h5", "here/new.h5", "link.h5"])
def test_graphs_and_spectra_need_a_file_each(other):
    os.symlink(".", "here")
    os.symlink("new.h5", "link.h5")
    refused(*SAMPLE.split(), "-o", "new.h5", "--spectra", other, status=2, saying="two outputs")


def fill_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))


@pytest.mark.parametrize(
    "line",
    [
        f"train data.g6 -o old.h5 {TRAIN}",
        f"{SAMPLE} -o old.g6",
        f"{SAMPLE} -o old.h5",
        f"{SAMPLE} -o old.g6 --spectra old.h5",
        "dataset tree -n 3 -o old.g6",
        "convert data.g6 old.h5",
        "encode data.g6 -o old.h5",
        "draw data.g6 -o old.svg",
        "score data.g6 data.g6 --report old.html",
    ],
)
def test_a_full_disk_leaves_the_earlier_files(line):
    earlier = [Path(f"old.{extension}") for extension in ("h5", "g6", "svg", "html")]
    for path in earlier:
        path.write_text("kept")
    names = set(os.listdir())
    assert "File too large" in ggsd(*line.split(), status=1, preexec_fn=fill_disk).stderr
    assert {path.read_text() for path in earlier} == {"kept"}
    assert set(os.listdir()) == names


def test_graphs_are_kept_when_there_is_no_room_for_their_spectra():
    Path("old.h5").write_text("kept")
    words = f"{SAMPLE} -n 1 -o new.g6 --spectra old.h5".split()
    assert "were saved, but not" in ggsd(*words, status=1, preexec_fn=fill_disk).stderr
    assert len(read_graphs("new.g6")) == 1
    assert Path("old.h5").read_text() == "kept"
