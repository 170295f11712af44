"""The ready models load by name, and give graphs of their families with no help from the rules."""

import json
from pathlib import Path

import pytest
from rdkit import Chem
from support import SOURCE, ggsd

LEAST_VALID = {"planar": 0.75, "tree": 0.75, "sbm": 0.5, "community": None}


def test_every_ready_model_is_small_and_tested():
    models = list((SOURCE / "examples/models").glob("*.h5"))
    assert {model.stem for model in models} == {*LEAST_VALID, "proteins", "qm9"}
    assert max(model.stat().st_size for model in models) < 3e6


@pytest.mark.parametrize(("family", "least"), LEAST_VALID.items())
def test_a_ready_model_gives_its_family(family, least):
    ggsd("sample", family, "-n", 12, "-o", "new.g6", "--unconstrained")
    ggsd("dataset", family, "-n", 12, "-o", "real.g6")
    judged = ["--valid", family] if least else []
    scores = json.loads(ggsd("score", "new.g6", "real.g6", "--json", *judged).stdout)
    assert scores["degree"] < 0.06
    assert not least or scores["valid"] >= least


@pytest.mark.parametrize("family", ["planar", "sbm", "tree"])
def test_a_ready_model_gives_graphs_far_smaller_than_its_own(family):
    for nodes in [3, 5, 6]:
        ggsd("sample", family, "-n", 10, "--nodes", nodes, "-o", "new.g6")
        assert json.loads(ggsd("info", "new.g6", "--json").stdout)["nodes"] == 10 * nodes


def test_the_proteins_model_gives_graphs_of_its_data_s_sizes_and_density():
    ggsd("sample", "proteins", "-n", 8, "-o", "new.s6", "--unconstrained")
    facts = json.loads(ggsd("info", "new.s6", "--json").stdout)
    assert 100 <= facts["min_nodes"] < facts["max_nodes"] <= 500
    assert 2.2 < facts["edges"] / facts["nodes"] < 2.8


def test_the_qm9_model_gives_small_molecules_that_rdkit_accepts():
    ggsd("sample", "qm9", "-n", 50, "-o", "new.smi", "--unconstrained")
    molecules = map(Chem.MolFromSmiles, Path("new.smi").read_text().split())
    valid = [each for each in molecules if each and len(Chem.GetMolFrags(each)) == 1]
    assert len({Chem.MolToSmiles(each) for each in valid}) >= 46
    assert max(each.GetNumAtoms() for each in valid) == 9
    assert {atom.GetSymbol() for each in valid for atom in each.GetAtoms()} <= set("CNOF")
