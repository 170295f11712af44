"""What `meson install` gives, used from outside the source tree."""

import os
import re
import shlex

import pytest
from support import GGSD, SOURCE, ggsd, read_graphs, run


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    directory = tmp_path_factory.mktemp("stage")
    run("meson", "install", "-C", os.environ["GGSD_BUILD"], "--no-rebuild", "--destdir", directory)
    return directory


def installed(stage, pattern):
    (path,) = stage.rglob(pattern)
    return path


def build_example(stage, name):
    prefix = installed(stage, "bin/ggsd").parents[1]
    query = ["pkg-config", f"--define-variable=prefix={prefix}", "--cflags", "--libs", "ggsd"]
    search = {**os.environ, "PKG_CONFIG_PATH": str(installed(stage, "ggsd.pc").parent)}
    flags = shlex.split(run(*query, env=search).stdout)
    flags += ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    flags.append(f"-Wl,-rpath,{installed(stage, 'libggsd.so').parent}")
    if (sanitize := os.environ["GGSD_SANITIZE"]) != "none":
        flags.append(f"-fsanitize={sanitize}")
    compiler = ["c++", "-std=c++14"] if name.endswith(".cpp") else ["cc", "-std=c99"]
    run(*compiler, SOURCE / "examples" / name, "-o", f"{name}.out", *flags)
    return f"./{name}.out"


def test_the_exports_are_those_of_the_header(stage):
    header = installed(stage, "ggsd.h").read_text()
    declared = set(re.findall(r"^GGSD_API [^(]*\b(\w+)\(", header, re.MULTILINE))
    library = installed(stage, "libggsd.so")
    symbols = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", library).stdout
    assert set(symbols.split()) == {"GGSD_0", *(f"{name}@@GGSD_0" for name in declared)}
    assert "[libggsd.so.0]" in run("readelf", "--dynamic", library).stdout


def test_the_command_finds_its_library_in_any_prefix(stage, monkeypatch):
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
    command = installed(stage, "bin/ggsd")
    assert f"libggsd.so.0 => {stage}" in run("ldd", command).stdout
    run(command, "dataset", "tree", "-n", 2, "-o", "trees.g6")
    assert len(read_graphs("trees.g6")) == 2


def test_the_man_page_is_installed(stage):
    assert installed(stage, "man1/ggsd.1").read_text() == ggsd("--man").stdout


@pytest.mark.parametrize("where", ["build", "prefix"])
def test_ready_models_load_by_name(stage, where):
    command = GGSD if where == "build" else installed(stage, "bin/ggsd")
    ready = run(command, "info", SOURCE / "examples/models/planar.h5").stdout
    assert run(command, "info", "planar").stdout == ready
    os.mkdir("planar")
    run(command, "sample", "planar", "-n", 1, "--nodes", 5, "-o", "new.g6")
    assert len(read_graphs("new.g6")[0]) == 5
    assert "planar" in run(command, "info", "plane", status=1).stderr


def test_a_file_wins_over_a_ready_model():
    os.rename("data.g6", "planar")
    assert "min_nodes" in ggsd("info", "planar").stdout
    ggsd("sample", "planar", "-n", 1, "-o", "new.g6", status=1)


def test_the_spectrum_example(stage):
    assert run(build_example(stage, "spectrum.c")).stdout == "1.000 1.000 3.000\n"


def test_the_train_and_sample_examples(stage):
    run(build_example(stage, "train.c"), "data.g6", "model.h5")
    sample = build_example(stage, "sample.cpp")
    assert re.fullmatch(r"(\d+ nodes:( \d+-\d+)*\n){3}", run(sample, "model.h5").stdout)
    assert "missing.h5" in run(sample, "missing.h5", status=1).stderr
