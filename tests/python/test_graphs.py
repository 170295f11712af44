"""Graphs in and out, in each form."""

import pickle
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
import scipy.sparse

import ggsd

pytestmark = pytest.mark.filterwarnings("error::ggsd.Notice")

RICH = ggsd.Graph(
    [(1, 0), (1, 2)],
    4,
    node_labels=["<a>", "é&", "<a>", "'\""],
    edge_labels=["x", "y"],
    node_features={"mass": [0.1, 2.5, -3, 1e-300]},
    node_names=["p", "q", "r", "s"],
    class_name="<big>",
    properties={"volume": 1.5},
)
PATH = ggsd.Graph([(0, 1), (1, 2), (2, 3)])


def test_a_graph_gives_back_what_it_took():
    assert (RICH.node_count, RICH.edges.tolist()) == (4, [[0, 1], [1, 2]])
    assert (RICH.node_labels, RICH.edge_labels) == (["<a>", "é&", "<a>", "'\""], ["x", "y"])
    assert RICH.node_features["mass"].tolist() == [0.1, 2.5, -3, 1e-300]
    assert (RICH.node_names, RICH.class_name) == (["p", "q", "r", "s"], "<big>")
    assert RICH.properties == {"volume": 1.5}
    assert (PATH.node_labels, PATH.node_features, PATH.class_name) == (None, {}, None)


@pytest.mark.parametrize(
    ("arguments", "saying"),
    [
        ({"edges": [(0, -1)]}, "numbered 0, 1, 2"),
        ({"edges": [(0, 2**32)]}, "numbered 0, 1, 2"),
        ({"edges": [(0, 1.5)]}, "numbered 0, 1, 2"),
        ({"edges": [0, 1]}, "rows of two"),
        ({"edges": [(0, 5)], "nodes": 3}, "ends at node 5"),
        ({"nodes": -1}, "nodes must be"),
        ({"nodes": 2, "node_labels": ["a"]}, "has 1 entries, but needs 2"),
        ({"nodes": 2, "node_features": {"x": [1]}}, "has 1 entries, but needs 2"),
        ({"nodes": 1, "node_labels": ["a\0b"]}, "NUL"),
        ({"properties": {"x": np.nan}}, "finite"),
    ],
)
def test_impossible_graphs(arguments, saying):
    with pytest.raises(ggsd.ArgumentError, match=saying):
        ggsd.Graph(**arguments)


def test_graphs_are_a_sequence_that_pickles():
    graphs = ggsd.Graphs([RICH, PATH, ggsd.Graph()])
    assert (graphs[0], graphs[-2], list(graphs[::-2])) == (RICH, PATH, [ggsd.Graph(), RICH])
    assert pickle.loads(pickle.dumps(graphs)) == graphs != graphs + PATH
    assert len({*graphs, *graphs}) == 3
    with pytest.raises(IndexError):
        graphs[3]
    first = graphs[0]
    del graphs
    assert first == RICH


@pytest.mark.parametrize("form", ["numpy", "scipy", "edge_index", "networkx"])
def test_each_form_comes_back(examples, form):
    converted = getattr(examples, f"to_{form}")()
    assert ggsd.Graphs(converted) == examples
    assert ggsd.Graphs(converted[0]) == examples[:1]


def test_forms_agree_with_networkx():
    petersen = nx.petersen_graph()
    matrix = nx.to_numpy_array(petersen)
    forms = [matrix > 0, scipy.sparse.coo_matrix(matrix), list(petersen.edges)]
    for graph in [*ggsd.Graphs(forms), *ggsd.Graphs(np.stack([matrix] * 2))]:
        assert np.array_equal(graph.to_numpy(), matrix)
        assert nx.utils.edges_equal(graph.to_networkx().edges, petersen.edges)


def test_networkx_keeps_attributes():
    made = RICH.to_networkx()
    assert made.nodes["q"] == {"label": "é&", "mass": 2.5}
    assert made.edges["r", "q"] == {"label": "y"}
    assert made.graph == {"class": "<big>", "volume": 1.5}
    with pytest.warns(ggsd.Notice, match="node labels from 'label'"):
        assert ggsd.Graphs(made)[0] == RICH


def test_networkx_names_keep_their_white_space():
    names = ["a b", "a\tb", "a\nb", "a\rb"]
    assert ggsd.Graphs(nx.path_graph(names), node_features=None)[0].node_names == names


def test_networkx_attributes_can_be_chosen():
    graph = nx.Graph([(1, "1"), ((0, 0), 1)], kind=np.int64(3))
    for i, node in enumerate(graph):
        graph.nodes[node].update(team="ab"[i % 2], pos=np.array([i, 0.5], np.float32))
    (made,) = ggsd.Graphs(
        graph, node_labels="team", node_features=["pos_0", "pos_1"], classes="kind"
    )
    assert (made.node_labels, made.class_name, made.edge_count) == (["a", "b", "a"], "3", 2)
    assert made.node_features["pos_0"].tolist() == [0, 1, 2]


def test_what_is_dropped_is_told_once_and_blamed_on_the_caller():
    directed = nx.MultiDiGraph()
    directed.add_edges_from([(0, 1), (1, 0), (1, 1)])
    with pytest.warns(ggsd.Notice, match="self-loop") as told:
        (graph,) = ggsd.Graphs(directed)
    assert (graph.edge_count, told[0].filename) == (1, __file__)
    with pytest.warns(ggsd.Notice, match="self-loops: 2, weights: 2, directions: 2") as told:
        ggsd.Graphs([np.array([[1, 0.5], [0, 0]])] * 2)
    assert len(told) == 1


@pytest.mark.parametrize(
    ("data", "error", "saying"),
    [
        (np.zeros((3, 4)), ggsd.ArgumentError, "is no graph"),
        (np.array([[0, 1], [1, 2]]), ggsd.ArgumentError, "could be a matrix or edges"),
        (np.full((3, 3), np.nan), ggsd.ArgumentError, "finite"),
        (scipy.sparse.eye(3, 4), ggsd.ArgumentError, "square"),
        ([None], TypeError, "None is not a graph"),
        ("missing.g6", OSError, "missing.g6"),
    ],
)
def test_what_is_no_graph(data, error, saying):
    with pytest.raises(error, match=saying):
        ggsd.Graphs(data)


def test_files(examples):
    ggsd.write(examples, Path("a.s6"))
    assert ggsd.read("a.s6") == ggsd.parse(examples.to_bytes()) == examples
    assert ggsd.identify("a.s6") == "graphs"
    with pytest.raises(ggsd.ArgumentError, match="label"):
        ggsd.check_output("b.g6", "graphs", contents=ggsd.Graphs(RICH).contents)
    ggsd.write(RICH, "b.g6", drop="attributes")
    assert ggsd.read("b.g6")[0] == ggsd.Graph(RICH.edges, 4)
    with pytest.raises(ggsd.FormatError, match="line 2"):
        ggsd.parse("A_\n!\n", "g6")
    with pytest.raises(TypeError, match="labels"):
        ggsd.read("a.s6", labels="x")


def test_spectra():
    values, vectors = PATH.spectrum("full")
    laplacian = np.diag([1, 2, 2, 1]) - PATH.to_numpy()
    assert np.allclose(vectors * values @ vectors.T, laplacian)
    spectra = pickle.loads(pickle.dumps(ggsd.encode([RICH, PATH], 2, "largest")))
    assert (len(spectra), spectra.k, spectra.end, spectra[1].edge_count) == (2, 2, "largest", 3)
    assert np.allclose(spectra[1].values, values[:0:-1])


def test_molecules():
    chem = pytest.importorskip("rdkit.Chem")
    smiles = ["CC(=O)[O-]", "c1ccncc1", "C#N", "C"]
    molecules = [chem.MolFromSmiles(text) for text in smiles]
    for molecule in molecules:
        molecule.SetDoubleProp("logp", 0.25)
    graphs = ggsd.Graphs(molecules)
    assert graphs[0].node_labels == ["C", "C", "O", "O-"]
    assert [chem.MolToSmiles(each) for each in graphs.to_rdkit()] == smiles
    assert graphs[0].to_rdkit().GetDoubleProp("logp") == 0.25
    assert ggsd.Graphs(smiles)[1] == ggsd.Graph.from_smiles(smiles[1])


def test_impossible_smiles_count_against_validity():
    with pytest.warns(ggsd.Notice):
        scores = ggsd.score(["CCO", "C(C)(C)(C)(C)C"], ["CCN", "C("], valid="molecule")
    assert (scores["valid"], scores["reference_graphs"]) == (0.5, 1)


def test_graphs_draw_themselves_with_labels_as_colours_and_text_as_text():
    root = ElementTree.fromstring(RICH._repr_svg_())
    nodes = root.findall(".//{*}g/{*}circle")
    assert [node[0].text for node in nodes] == ["p: <a>", "q: é&", "r: <a>", "s: '\""]
    colours = [node.get("fill") for node in nodes]
    assert colours[0] == colours[2]
    assert {key.get("fill") for key in root.findall("{*}circle")} == set(colours)
    assert len(set(colours)) == 3
    assert {"<a>", "é&", "x", "y", "class <big>"} <= {t.text for t in root.findall(".//{*}text")}
    assert ggsd.Graphs()._repr_svg_() is ggsd.Graph(nodes=10**6)._repr_svg_() is None


def test_a_sheet_survives_many_long_and_odd_labels():
    labels = [f"{i}\x01" + "語" * i for i in range(100)]
    sheet = ggsd.draw(ggsd.Graph(nodes=100, node_labels=labels), "a.svg", title="&" * 5000)
    assert "and 40 more" in str(sheet)
    entries = [text.text for text in ElementTree.parse("a.svg").findall("{*}text")][2:-1]
    assert [int(entry.partition("\ufffd")[0]) for entry in entries] == list(range(60))
    nodes = ElementTree.parse("a.svg").findall(".//{*}g/{*}circle")
    assert len({node.get("fill") for node in nodes}) == 100


def test_a_writer_takes_any_graphs_and_replaces_its_file_at_the_end():
    paths = ggsd.Graphs(nx.path_graph(nodes) for nodes in range(2, 6))
    Path("a.g6").write_text("kept")
    with pytest.raises(ZeroDivisionError), ggsd.Writer("a.g6") as writer:
        writer.add(paths)
        raise ZeroDivisionError
    with pytest.raises(ggsd.ArgumentError, match="finished or failed"):
        writer.add(paths)
    with ggsd.Writer("a.g6") as writer:
        for piece in paths[0], nx.path_graph(3), paths[2:]:
            writer.add(piece)
        assert Path("a.g6").read_text() == "kept"
    assert ggsd.read("a.g6") == paths


def test_an_iterator_is_written_as_it_comes():
    def graphs():
        yield RICH
        assert Path("out").read_bytes() == ggsd.Graphs(RICH).to_bytes("dot")
        yield nx.path_graph(3)

    with open("out", "wb") as file:
        ggsd.write(graphs(), file.fileno(), "dot")
    assert Path("out").read_bytes() == ggsd.Graphs([RICH, nx.path_graph(3)]).to_bytes("dot")
