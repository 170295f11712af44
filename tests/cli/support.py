"""Runs the command as a user would, and reads and writes its files with networkx."""

import os
import subprocess
from pathlib import Path

import networkx as nx

GGSD = os.environ["GGSD"]
SOURCE = Path(__file__).resolve().parents[2]


def run(*words, status=0, **options):
    words = [str(word) for word in words]
    result = subprocess.run(words, capture_output=True, text=True, check=False, **options)
    assert result.returncode == status, result.stderr
    return result


def ggsd(*words, **options):
    return run(GGSD, *words, **options)


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def refused(*words, status, saying, **options):
    """The command fails, names the cause, and leaves the working directory as it was."""
    before = snapshot()
    result = ggsd(*words, status=status, **options)
    assert saying in result.stderr
    assert result.stdout == ""
    assert snapshot() == before


def write_graphs(path, graphs):
    Path(path).write_bytes(b"".join(nx.to_graph6_bytes(graph, header=False) for graph in graphs))


def read_graphs(path):
    parse = nx.from_sparse6_bytes if str(path).endswith(".s6") else nx.from_graph6_bytes
    return [parse(line) for line in Path(path).read_bytes().split()]


def totals(graphs):
    edges = sum(graph.number_of_edges() for graph in graphs)
    return {"graphs": len(graphs), "nodes": sum(map(len, graphs)), "edges": edges}


# Mixed sizes, disconnected, isolated nodes, fewer nodes than eigenpairs, repeated eigenvalues.
AWKWARD = [
    nx.empty_graph(1),
    nx.empty_graph(5),
    nx.path_graph(2),
    nx.complete_graph(9),
    nx.star_graph(11),
    nx.petersen_graph(),
    nx.disjoint_union_all([nx.cycle_graph(4), nx.cycle_graph(4), nx.empty_graph(2)]),
    *(nx.gnp_random_graph(14, 0.25, seed) for seed in range(5)),
]
