"""dataset, info, encode and score."""

import json
import resource
from pathlib import Path

import h5py
import networkx as nx
import numpy as np
import pytest
from support import AWKWARD, ggsd, read_graphs, refused, run, totals, write_graphs


@pytest.mark.parametrize("family", ["planar", "sbm", "tree", "community"])
@pytest.mark.parametrize("path", ["out.g6", "out.s6"])
def test_info_counts_what_dataset_wrote(family, path):
    ggsd("dataset", family, "-n", 3, "-o", path)
    graphs = read_graphs(path)
    sizes = [len(graph) for graph in graphs]
    expected = {
        "kind": "graphs",
        **totals(graphs),
        "min_nodes": min(sizes),
        "max_nodes": max(sizes),
    }
    assert len(graphs) == 3
    assert json.loads(ggsd("info", path, "--json").stdout) == expected
    lines = ggsd("info", path).stdout.splitlines()
    assert [line.split() for line in lines] == [[key, str(expected[key])] for key in expected]


def test_the_seed_picks_the_dataset():
    for name, seed in [("a.g6", 1), ("b.g6", 1), ("c.g6", 2)]:
        ggsd("dataset", "tree", "-n", 2, "-o", name, "--seed", seed)
    assert Path("a.g6").read_bytes() == Path("b.g6").read_bytes() != Path("c.g6").read_bytes()


@pytest.mark.parametrize(
    ("line", "k", "end"),
    [
        ("", 6, "smallest"),
        ("-k 20", 20, "smallest"),
        ("-k 3 --spectrum largest", 3, "largest"),
        ("-k full --spectrum largest", 13, "largest"),
    ],
)
def test_encode_agrees_with_numpy(line, k, end):
    ggsd("encode", "data.g6", "-o", "spectra.h5", *line.split())
    with h5py.File("spectra.h5") as file:
        assert dict(file.attrs) == {"format": b"ggsd-spectra", "format_version": 1}
        assert list(file["edge_counts"]) == [graph.number_of_edges() for graph in AWKWARD]
        all_vectors = np.split(file["eigenvectors"][:], file["node_offsets"][1:-1].astype(int))
        all_values = file["eigenvalues"][:]
    for graph, values, vectors in zip(AWKWARD, all_values, all_vectors, strict=True):
        adjacency = nx.to_numpy_array(graph)
        laplacian = np.diag(adjacency.sum(0)) - adjacency
        inward = sorted(np.linalg.eigvalsh(laplacian)[1:], reverse=end == "largest")
        expected = np.r_[inward, np.zeros(k)][:k]
        np.testing.assert_allclose(values, expected, atol=1e-10)
        np.testing.assert_allclose(laplacian @ vectors, vectors * values, atol=1e-8)
        lengths = np.arange(k) < len(graph) - 1
        np.testing.assert_allclose(vectors.T @ vectors, np.diag(lengths), atol=1e-10)
    found = json.loads(ggsd("info", "spectra.h5", "--json").stdout)
    assert found == {"kind": "spectra", **totals(AWKWARD), "k": k, "spectrum_end": end}
    assert 'DATASET "eigenvectors"' in run("h5dump", "spectra.h5").stdout


def test_encode_is_the_same_for_any_thread_count():
    for threads in [1, 3]:
        ggsd("encode", "data.g6", "-o", f"{threads}.h5", "--threads", threads)
    assert Path("1.h5").read_bytes() == Path("3.h5").read_bytes()


def test_score():
    paths = [nx.path_graph(5), nx.path_graph(5)]
    write_graphs("new.g6", [*paths, nx.star_graph(11), nx.cycle_graph(6)])
    write_graphs("test.g6", [nx.balanced_tree(2, height) for height in [1, 2, 3]])
    words = ["score", "new.g6", "test.g6", "--train", "data.g6", "--valid", "tree"]
    scores = json.loads(ggsd(*words, "--json").stdout)
    shares = {"valid": 0.75, "unique": 0.75, "novel": 0.75, "vun": 0.25}
    assert scores.items() >= {"graphs": 4, "reference_graphs": 3, **shares}.items()
    assert type(scores["graphs"]) is type(scores["reference_graphs"]) is int

    rows = {name: rest for name, *rest in map(str.split, ggsd(*words).stdout.splitlines())}
    assert list(rows) == [name for name in scores if not name.endswith("_floor")]
    assert (rows["graphs"], rows["reference_graphs"], rows["vun"]) == (["4"], ["3"], ["25.0%"])
    assert rows["protocol"] == [scores["protocol"]] == ["custom"]
    for name in ["degree", "clustering", "spectrum", "orbit", "wavelet"]:
        assert rows[name] == [f"{scores[name]:.4g}", "(floor", f"{scores[name + '_floor']:.4g})"]


def test_score_tells_trees_from_block_models():
    ggsd("dataset", "tree", "-n", 16, "-o", "trees.g6")
    ggsd("dataset", "sbm", "-n", 16, "-o", "blocks.g6")
    result = ggsd("score", "trees.g6", "blocks.g6", "--valid", "sbm", "--classifier", "--json")
    scores = json.loads(result.stdout)
    assert scores["valid"] == 0
    assert scores["classifier"] > 0.8


@pytest.mark.parametrize(
    "line",
    [
        "info bad.g6",
        "encode bad.g6 -o old.h5",
        "score data.g6 bad.g6",
        "score data.g6 data.g6 --train bad.g6",
        "train bad.g6 -o old.h5",
        "train data.g6 --val bad.g6 -o old.h5",
    ],
)
def test_a_missing_or_malformed_graph_file(line):
    Path("old.h5").write_text("kept")
    refused(*line.split(), status=1, saying="bad.g6: No such file")
    Path("bad.g6").write_text("A_\nIhe\n")
    refused(*line.split(), status=1, saying="line 2")


def test_a_foreign_hdf5_file():
    with h5py.File("other.h5", "w") as file:
        file["x"] = [1, 2]
    refused("info", "other.h5", status=1, saying="an HDF5 file that ggsd did not write")


def test_an_output_never_replaces_an_input():
    Path("link.h5").symlink_to("data.g6")
    refused("encode", "data.g6", "-o", "link.h5", status=2, saying="is an input")
    refused("train", "data.g6", "-o", "./data.g6", status=2, saying="is an input")


def test_a_failed_write_keeps_the_old_file():
    def limit_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    words = ["dataset", "planar", "-n", 50, "-o", "data.g6"]
    refused(*words, status=1, saying="cannot write data.g6", preexec_fn=limit_size)
