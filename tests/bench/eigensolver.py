#!/usr/bin/env python3
"""The six lowest eigenpairs beside SciPy's eigsh, in CPU time on one thread.

Needs SciPy and networkx. Both are asked for residuals of 1e-10.
"""

import ctypes
import os
import time
import timeit

from support import Bench, parser, show

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import networkx as nx
import numpy as np
from scipy.sparse.linalg import eigsh
from scipy.spatial import Delaunay

K = 6
TOLERANCE = 1e-10
MOST_NODES_WITHOUT_SHIFT = 20_000


def delaunay(nodes):
    triangles = Delaunay(np.random.default_rng(0).random((nodes, 2))).simplices
    graph = nx.empty_graph(nodes)
    graph.add_edges_from(
        np.vstack([triangles[:, :2], triangles[:, 1:], triangles[:, ::2]]).tolist()
    )
    return graph


def seconds(call):
    return min(timeit.repeat(call, timer=time.process_time, number=1, repeat=3))


def time_ours(library, graph):
    size, nodes = ctypes.c_size_t, len(graph)
    ends, handle = np.array(graph.edges, np.uint32), ctypes.c_void_p()
    values, vectors = np.zeros(K), np.zeros((nodes, K))
    assert not library.ggsd_graph_new(
        size(nodes), ends.ctypes, size(len(ends)), ctypes.byref(handle)
    )

    def solve():
        assert not library.ggsd_graph_spectrum(handle, 0, size(K), values.ctypes, vectors.ctypes)

    taken = seconds(solve)
    library.ggsd_graph_free(handle)
    return taken


def time_scipy(graph):
    matrix = nx.laplacian_matrix(graph).astype(float).tocsc()
    shifted = seconds(lambda: eigsh(matrix, K + 1, sigma=-1e-3 / len(graph), tol=TOLERANCE))
    if len(graph) > MOST_NODES_WITHOUT_SHIFT:
        return shifted, np.nan
    return shifted, seconds(lambda: eigsh(matrix, K + 1, which="SA", tol=TOLERANCE))


def main():
    bench = Bench(parser(__doc__).parse_args())
    library = ctypes.CDLL(bench.args.build / "lib/libggsd.so")
    sets = {f"Delaunay, {nodes:,} nodes": [delaunay(nodes)] for nodes in [1000, 10_000, 100_000]}
    sets["Proteins, 40 graphs"] = nx.read_sparse6(bench.data("proteins/train.s6"))[:40]
    sets["Point clouds, 10 graphs"] = nx.read_sparse6(bench.data("pointcloud/all.s6"))[:10]
    for name, graphs in sets.items():
        ours = sum(time_ours(library, graph) for graph in graphs)
        shifted, plain = np.sum([time_scipy(graph) for graph in graphs], axis=0)
        times = f"{1e3 * ours:.1f} ms; shift-invert {1e3 * shifted:.1f}, plain {1e3 * plain:.1f}"
        show(name, f"{times}: {np.nanmin([shifted, plain]) / ours:.1f}x")


if __name__ == "__main__":
    main()
