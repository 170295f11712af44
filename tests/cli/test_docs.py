"""The manual's examples run, on small files of the names that they use and with training cut short.

Those of docs/python.md are run with the package's own tests.
"""

import re
import shlex
import shutil
from pathlib import Path

import networkx as nx
import pytest
from support import SOURCE, ggsd, run, write_graphs

PAGES = [SOURCE / "README.md", *sorted(set(SOURCE.glob("docs/*.md")) - {SOURCE / "docs/python.md"})]
SHORTER = {r"--(time|steps) \S+": "--steps 2", r"-n \d\d+": "-n 3", r"cuda(:\d)?": "cpu"}
TABLE = "smiles,logS,active\nCCO,1,0\nCC=O,0.5,1\nCCCCCC,-5,1\nC1CC1N,-1,0\n"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    directory = tmp_path_factory.mktemp("files")
    for name in ["graphs", "held-out", "train", "test", "new", "all"]:
        write_graphs(directory / f"{name}.g6", map(nx.wheel_graph, range(10, 14)))
    for name in ["esol", "solubility"]:
        (directory / f"{name}.csv").write_text(TABLE)
    for line in [
        "train train.g6 -o model.h5 --steps 2",
        "encode train.g6 -o spectra.h5",
        "convert esol.csv graphs.h5",
        "convert esol.csv MUTAG/ --classes active",
        *(f"convert esol.csv {name}.smi --drop properties" for name in ["new", "test", "train"]),
    ]:
        ggsd(*line.split(), cwd=directory)
    return directory


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def commands(page):
    text = "".join(blocks(page, "sh")).replace("\\\n", "")
    for line in re.findall(r"^(?:/usr/bin/time (?:-v )?)?ggsd (.*)", text, re.MULTILINE):
        for long, short in SHORTER.items():
            line = re.sub(long, short, line)
        words = shlex.split(line, comments=True)
        yield words + (["--steps", "2"] if words[0] == "train" and "--steps" not in words else [])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_examples_run_and_its_links_lead_somewhere(page, files):
    shutil.copytree(files, ".", dirs_exist_ok=True)
    Path("examples").symlink_to(SOURCE / "examples")
    for words in commands(page):
        ggsd(*words)
    for program in blocks(page, "python"):
        exec(program, {})
    for body in blocks(page, "c"):
        start = "void f(ggsd_sampler *sampler, ggsd_graph_set *graphs) {"
        program = f"#include <ggsd.h>\n#include <stdio.h>\n{start}\n{body}}}"
        run("cc", "-fsyntax-only", "-Werror", f"-I{SOURCE}/include", "-xc", "-", input=program)
    prose = re.sub(r"`[^`\n]*`", "", page.read_text())
    targets = re.findall(r"\]\((?!http)([^)#]+)[^)]*\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
