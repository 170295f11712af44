"""SMILES files, with RDKit as the judge. GGSD_ALL_OF_QM9=1 checks all of QM9, not a seeded part."""

import csv
import json
import os
import random
from collections import Counter
from pathlib import Path

import h5py
import networkx as nx
import pytest
from rdkit import Chem, RDLogger
from support import SOURCE, ggsd, refused

RDLogger.DisableLog("rdApp.*")
DATA = SOURCE.parent / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason=f"{DATA} is absent")

UNUSUAL_TEXT = """
    c1ccccc1 C1:C:C:C:C:C1 c1ccccc1c1ccccc1 c1ccc2c(c1)-c1ccccc1-2 c1ccc2cccc2cc1 c1cc[nH]c1
    O=c1cc[nH]cc1 Cn1cnc2c1c(=O)n(C)c(=O)n2C c1cc[se]c1 c1ccpcc1 c1cc[cH-]c1 [cH+]1cccccc1
    C[n+]1ccccc1 c1cc[o+]cc1 O=n1ccccc1 c1=cc=cc=c1 Sc1ccccc1 CN(=O)=O CN=N#N CN(C)(C)=O CC#N=O
    OCl(=O)(=O)=O CI(=O)=O CS(=O)(=O)O C[SH]=O C[PH](=O)O F[P-](F)(F)(F)(F)F [BH4-] [SiH3]Cl
    [Na+].[Cl-] [Fe++].[O--] [Cu+2] [Na]Cl [NH4+] [H][H] [H+] [H]C([H])([H])O[H] [2H]O [13CH4]
    [CH3:7]O C1.C1 C%10CC%10 C%(123)CC%(123) C=1CCC1 C1CCC=1 C(C)1CC1 C0CC0 C1CC1C1CC1
    F/C=C\\F N[C@@H](C)C(=O)O F[Pt@SP1](Cl)(Br)I [C-]#[O+] C12C3C4C1C5C2C3C45
    c12c3c4c5c1c1c6c7c2c2c8c3c3c9c4c4c%10c5c5c1c1c6c6c%11c7c2c2c7c8c3c3c8c9c4c4c9c%10c5c5c1c1c6c6c%11c2c2c7c3c3c8c4c4c9c5c1c1c6c2c3c41
"""
UNUSUAL = UNUSUAL_TEXT.split()


def write_lines(path, lines):
    Path(path).write_text("".join(line + "\n" for line in lines))


def canonical(smiles):
    """Without the marks that libggsd drops."""
    molecule = Chem.MolFromSmiles(smiles)
    assert molecule is not None, smiles
    if ":" in smiles or "[2H]" in smiles:
        for atom in molecule.GetAtoms():
            atom.SetAtomMapNum(0)
            atom.SetIsotope(0)
        molecule = Chem.RemoveHs(molecule)
    return Chem.MolToSmiles(molecule, isomericSmiles=False)


def converted(path, *options, to="out.smi"):
    result = ggsd("convert", path, to, *options)
    return Path(to).read_text().splitlines(), result.stderr


def info(path, *options):
    return json.loads(ggsd("info", path, "--json", *options).stdout)


def scores(*words):
    return json.loads(ggsd("score", *words, "--json").stdout)


def expect_same(found, given):
    assert len(found) == len(given)
    for ours, theirs in zip(found, given, strict=True):
        assert canonical(ours) == canonical(theirs), theirs


def expect_round_trip(given):
    write_lines("in.smi", given)
    found, said = converted("in.smi")
    assert "skipped" not in said
    expect_same(found, given)


def shuffled_spellings(molecules, each):
    chance = random.Random(1)
    for smiles in molecules:
        molecule = Chem.MolFromSmiles(smiles)
        atoms = range(molecule.GetNumAtoms())
        for _ in range(each):
            renumbered = Chem.RenumberAtoms(molecule, chance.sample(atoms, len(atoms)))
            yield Chem.MolToSmiles(renumbered, canonical=False)


def qm9_part(count):
    lines = (DATA / "qm9/all.smi").read_text().split()
    return lines if os.environ.get("GGSD_ALL_OF_QM9") else random.Random(0).sample(lines, count)


def test_unusual_molecules_come_back_in_any_spelling():
    expect_round_trip([*UNUSUAL, *shuffled_spellings(UNUSUAL, 5)])


@needs_data
def test_qm9_comes_back_from_kekule_and_aromatic_forms():
    part = qm9_part(2500)
    expect_round_trip([*part, *map(canonical, part)])


@needs_data
def test_all_of_qm9_is_read_with_its_nitro_groups_charged():
    found, said = converted(DATA / "qm9/all.smi")
    assert (len(found), said) == (133885, "")
    given = (DATA / "qm9/all.smi").read_text().split()
    changed = [
        pair for pair in zip(found, given, strict=True) if len({s.count("+") for s in pair}) > 1
    ]
    assert len(changed) == 142
    expect_same(*zip(*changed, strict=True))


@needs_data
@pytest.mark.parametrize(
    ("name", "totals", "stereo", "column"),
    [
        ("esol.csv", (1128, 14991, 15428), 8, "measured log solubility in mols per litre"),
        ("freesolv.csv", (642, 5600, 5385), 62, "expt"),
    ],
)
def test_tables_keep_their_molecules_and_numbers(name, totals, stereo, column):
    path = DATA / "formats" / name
    facts = info(path)
    assert (facts["graphs"], facts["nodes"], facts["edges"]) == totals
    lines, said = converted(path, to="out.csv")
    assert said.count("stereo") == 1
    assert f"stereo marks of {stereo} molecules" in said
    given, found = (list(csv.DictReader(text)) for text in (path.read_text().splitlines(), lines))
    expect_same(*([row["smiles"].strip() for row in rows] for rows in (found, given)))
    assert [float(row[column]) for row in found] == [float(row[column]) for row in given]


def test_mangled_smiles_are_never_misread():
    """RDKit is a little stricter, by version: it refuses "C(.C)" and some aromatic sulfur."""
    chance, given = random.Random(2), []
    originals = [smiles for smiles in UNUSUAL[2:22] if "+" not in smiles]
    for _ in range(6000):
        letters = list(chance.choice(originals))
        place = chance.randrange(1, len(letters))
        letters[place : place + chance.randrange(2)] = chance.choice(
            [*"cnosCNO=#()12.", "", "[nH]"]
        )
        given.append("".join(letters))
    given = sorted(set(given))
    write_lines("in.csv", ["smiles,row", *(f"{smiles},{row}" for row, smiles in enumerate(given))])
    rows = csv.DictReader(converted("in.csv", to="out.csv")[0])
    found = {given[int(row["row"])]: row["smiles"] for row in rows}
    both = [smiles for smiles in found if Chem.MolFromSmiles(smiles)]
    assert len(both) > max(300, 0.95 * len(found))
    expect_same([found[smiles] for smiles in both], both)


BAD = {
    "C(C)(C)(C)(C)C": "an impossible valence",
    "c1cccc1": "an aromatic ring with no Kekule form",
    "cc": "an aromatic atom outside any ring",
    "C1CC": "a ring that is never closed",
    "C1C1": "a ring closure that repeats or contradicts a bond",
    "CC(C": "an unmatched parenthesis or bracket",
    "C*": "an unknown element or a wildcard",
    "C==C": "a character that is out of place",
    "N->[Fe]": "a dative, quadruple or query bond",
    "[CH3]": "a radical or an unusual number of hydrogens",
    "C" * 65537: "a SMILES of over 65536 characters",
}


def test_bad_records_are_skipped_with_one_summary():
    write_lines("in.smi", ["CO", *BAD, "[CH5]", "N"])
    found, said = converted("in.smi")
    assert found == ["CO", "N"]
    assert said.count("\n") == 1
    assert "in.smi: skipped 12 of 14 records" in said
    assert "an impossible valence on lines 2, 13" in said
    for line, reason in list(enumerate(BAD.values(), 2))[1:]:
        assert f"{reason} on line {line}" in said
    write_lines("none.smi", ["C1", "C2"])
    refused("info", "none.smi", status=1, saying="never closed on lines 1, 2")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.smi", "\ufeffMy library\r\n\r\nSMILES Name\r\nCCO ethyl alcohol\r\n# note\r\nC#N\tx"),
        ("a.SMI", '"CCO",1\rC#N;2\r'),
        ("a.csv", "Smiles\nCCO\nC#N\n"),
        ("a.csv", 'Table 1\n\nname;Canonical_SMILES\n"a;b"; CCO \n;\nc;"C#N"\n'),
        ("a.csv", 'a,smiles\n"open,CC\nx,CCO\n1,2,3\n"y",C#N\nz,\n'),
        ("a.tsv", "name\tSMILES\na b\tCCO\nname\tSMILES\nc\tC#N\n"),
    ],
)
def test_files_as_people_save_them(name, text):
    Path(name).write_bytes(text.encode())
    assert converted(name)[0] == ["CCO", "C#N"]


def test_columns_become_classes_and_properties():
    write_lines(
        "in.csv", ["id,Class,smiles,logP,kind", "1,a b,C,-0.5,x", "2,c,N,NA,y", "3,c,O,2,y"]
    )
    lines, said = converted("in.csv", to="out.csv")
    assert lines == ["smiles,class,logP", 'C,"a b",-0.5', "N,c,", "O,c,2"]
    assert "'logP' on line 3" in said
    assert "left out column 'id', 'kind'" in said
    facts = info("in.csv", "--classes", "kind", "--properties", "id")
    assert (facts["classes"], facts["properties"]) == (["x", "y"], ["id"])
    assert facts["node_labels"] == ["C", "N", "O"]
    refused("info", "in.csv", "--properties", "pKa", status=2, saying="no column 'pKa'")
    refused("convert", "in.csv", "new.smi", status=2, saying="(.csv)")
    refused("convert", "data.g6", "new.smi", status=2, saying="SMILES needs atoms")


def test_a_gap_keeps_the_order_of_the_columns():
    lines = ["smiles,a,b", "C,,1", "N,2,3"]
    write_lines("in.csv", lines)
    assert converted("in.csv", to="out.csv")[0] == lines


def test_h5py_reads_a_graph_file():
    write_lines("in.csv", ["smiles,logP", "C[N+]#N,1.5", "O,"])
    ggsd("convert", "in.csv", "a.h5")
    with h5py.File("a.h5") as file:
        assert file["node_offsets"][:].tolist() == [0, 3, 4]
        assert file["edges"][:].tolist() == [[0, 1], [1, 2]]
        names = file["node_labels/names"].asstr()[:]
        assert names[file["node_labels/codes"][:]].tolist() == ["C", "N+", "N", "O"]
        assert str(file["properties/values"][:].tolist()) == "[[1.5], [nan]]"
    assert info("a.h5") == info("in.csv")
    refused("sample", "a.h5", "-n", 1, "-o", "b.g6", status=1, saying="a graph file, not a model")


def random_molecule(chance):
    graph = nx.gnp_random_graph(chance.randint(1, 5), 0.6, chance)
    molecule = Chem.RWMol()
    for _ in graph:
        symbol, charge = chance.choice([*[("C", 0), ("N", 0), ("O", 0)] * 3, ("N", 1), ("O", -1)])
        atom = Chem.Atom(symbol)
        atom.SetFormalCharge(charge)
        molecule.AddAtom(atom)
    for ends in graph.edges:
        molecule.AddBond(*ends, Chem.BondType.values[chance.choice([1, 1, 1, 2, 2, 3])])
    molecule.UpdatePropertyCache(strict=False)
    return Chem.MolToSmiles(molecule)


def test_validity_is_rdkits_and_counts_every_record():
    chance = random.Random(3)
    given = [random_molecule(chance) for _ in range(1500)] + [*UNUSUAL, "C1", "[CH5]", "[CH3]"]
    parsed = [Chem.MolFromSmiles(smiles) for smiles in given]
    verdicts = [each is not None and len(Chem.GetMolFrags(each)) == 1 for each in parsed]
    for verdict in (False, True):
        write_lines("new.smi", [s for s, v in zip(given, verdicts, strict=True) if v == verdict])
        write_lines("real.smi", ["CC"])
        figures = scores("new.smi", "real.smi", "--valid", "molecule")
        assert (figures["graphs"], figures["valid"]) == (verdicts.count(verdict), verdict)
    refused("score", "data.g6", "data.g6", "--valid", "molecule", status=2, saying="no node labels")


def total_variation(first, second):
    a, b = Counter(first), Counter(second)
    return sum(abs(a[key] / a.total() - b[key] / b.total()) for key in a | b) / 2


def frequencies(lines):
    found = {"node_labels": [], "edge_labels": [], "label_pairs": [], "ring_sizes": []}
    for molecule in map(Chem.MolFromSmiles, lines):
        Chem.Kekulize(molecule)
        atoms = [(atom.GetSymbol(), atom.GetFormalCharge()) for atom in molecule.GetAtoms()]
        ends = [(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in molecule.GetBonds()]
        found["node_labels"] += atoms
        found["edge_labels"] += [bond.GetBondType() for bond in molecule.GetBonds()]
        found["label_pairs"] += [frozenset((atoms[a], atoms[b])) for a, b in ends]
        found["ring_sizes"] += map(len, nx.minimum_cycle_basis(nx.Graph(ends)))
    return found


@needs_data
def test_scores_agree_with_rdkit():
    lines = random.Random(4).sample((DATA / "qm9/all.smi").read_text().split(), 150)
    new, real = [*lines[:80], *shuffled_spellings(lines[40:80], 1)], lines[60:]
    write_lines("new.smi", new)
    write_lines("real.smi", real)
    figures = scores("new.smi", "real.smi", "--train", "real.smi")
    assert figures["unique"] == pytest.approx(80 / 120)
    assert figures["novel"] == pytest.approx(80 / 120)
    theirs = frequencies(real)
    for name, ours in frequencies(new).items():
        assert figures[name] == pytest.approx(total_variation(ours, theirs[name]))
        assert figures[name + "_floor"] == 0


def test_kekule_forms_are_one_molecule_and_tautomers_two():
    write_lines("new.smi", ["CC1=C(C)C=CC=C1", "CC1=CC=CC=C1C", "CC=O", "C=CO", "CCO"])
    assert scores("new.smi", "new.smi")["unique"] == pytest.approx(4 / 5)
