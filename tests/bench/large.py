#!/usr/bin/env python3
"""Large graphs: how the cost grows with their size, and how good the samples are.

    large.py growth                  a training step and a sample, at 1,000 and 10,000 nodes
    large.py huge --train 5m         100,000 nodes, by a model of 500 to 4,000
    large.py pointcloud --train 30m

The first two use Delaunay triangulations of random points, and need SciPy and networkx.
"""

import networkx as nx
import numpy as np
from model import model_arguments, prepare_model
from scipy.spatial import Delaunay
from support import MMDS, Bench, show

NETWORKS = ["denoiser", "predictor"]


def triangulation(nodes, seed):
    graph = nx.empty_graph(nodes)
    corners = Delaunay(np.random.default_rng(seed).random((nodes, 2))).simplices.tolist()
    graph.add_edges_from(side for a, b, c in corners for side in [(a, b), (b, c), (a, c)])
    return graph


def write_triangulations(path, sizes):
    graphs = (triangulation(nodes, seed) for seed, nodes in enumerate(sizes))
    path.write_bytes(b"".join(nx.to_sparse6_bytes(graph, header=False) for graph in graphs))
    return path


def costs_at(bench, nodes):
    """A step takes one graph on one thread, so that both sizes do the same work a node."""
    data = write_triangulations(bench.scratch / "data.s6", [nodes] * 12)
    model, alone = bench.scratch / f"{nodes}.h5", ["--threads", 1, "--device", "cpu"]
    steps = 400_000 // nodes
    training = bench.ggsd("train", data, "-o", model, "--steps", steps, "--batch", 1, *alone)
    facts = bench.ggsd("info", model, "--json").json()
    costs = {
        f"a step of the {name}, s": facts[name]["training_seconds"] / facts[name]["training_steps"]
        for name in NETWORKS
    }
    count = 30_000 // nodes
    sampling = bench.ggsd(
        "sample", model, "-n", count, "-o", bench.scratch / "new.s6", "--unconstrained", *alone
    )
    return costs | {
        "training, MB": training.megabytes,
        "a sample, s": sampling.seconds / count,
        "sampling, MB": sampling.megabytes,
    }


def growth(bench):
    small, large = costs_at(bench, 1000), costs_at(bench, 10_000)
    for name, cost in small.items():
        show(name, f"{cost:.3g} to {large[name]:.3g}: {large[name] / cost:.1f}x")


def describe(name, graph):
    degrees = np.array([degree for _, degree in graph.degree])
    sizes = [len(part) for part in nx.connected_components(graph)]
    start = next(iter(max(nx.connected_components(graph), key=len)))
    reach = max(nx.single_source_shortest_path_length(graph, start).values())
    show(
        name,
        f"degree {degrees.mean():.2f} ± {degrees.std():.2f}, clustering "
        f"{nx.average_clustering(graph):.3f}, {len(sizes)} components, largest {max(sizes)}, "
        f"eccentricity {reach}, planar {nx.is_planar(graph)}",
    )


def huge(bench):
    sizes = np.geomspace(500, 4000, 60).astype(int).tolist()
    model = prepare_model(bench, None, write_triangulations(bench.scratch / "data.s6", sizes))
    output = bench.scratch / "new.s6"
    for nodes in [2000, 100_000]:
        describe(f"a true one of {nodes} nodes", triangulation(nodes, 1000))
        for words in [["--unconstrained"], []]:
            done = bench.ggsd("sample", model, "-n", 1, "--nodes", nodes, "-o", output, *words)
            name = f"{'unconstrained' if words else 'with rules'}, "
            describe(
                f"{name}{done.seconds:.1f} s, {done.megabytes:.0f} MB", nx.read_sparse6(output)
            )


def pointcloud(bench):
    """Every fourth graph by size is held out, and a floor is the MMD between the two parts."""
    lines = sorted(bench.data("pointcloud/all.s6").read_bytes().splitlines(keepends=True), key=len)
    train, test = bench.scratch / "train.s6", bench.scratch / "test.s6"
    train.write_bytes(b"".join(line for i, line in enumerate(lines) if i % 4 != 1))
    test.write_bytes(b"".join(lines[1::4]))
    model, output = prepare_model(bench, None, train), bench.scratch / "new.s6"
    bench.ggsd("sample", model, "-n", len(lines) - len(lines[1::4]), "-o", output)
    scores = bench.ggsd("score", output, test, "--json").json()
    floors = bench.ggsd("score", train, test, "--json").json()
    for name in [*MMDS, "wavelet"]:
        show(name, f"{scores[name]:.2g}, floor {floors[name]:.2g}")


def main():
    parts = {part.__name__: part for part in [growth, huge, pointcloud]}
    arguments = model_arguments(__doc__)
    arguments.add_argument("part", choices=parts)
    args = arguments.parse_args()
    if args.part != "growth" and not (args.train or args.model):
        arguments.error("give --train or --model")
    parts[args.part](Bench(args))


if __name__ == "__main__":
    main()
