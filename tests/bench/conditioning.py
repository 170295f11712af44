#!/usr/bin/env python3
"""How well an SBM model follows a donor's eigenvalues and eigenvectors.

The donors are drawn afresh, with known blocks. Needs networkx and SciPy.
"""

from collections import Counter
from math import comb
from pathlib import Path

import networkx as nx
import numpy as np
from support import Bench, parser, ready, show


def donor(blocks, random):
    sizes = random.integers(20, 41, blocks).tolist()
    odds = np.where(np.eye(blocks), 0.3, 0.005).tolist()
    graph = nx.stochastic_block_model(sizes, odds, seed=int(random.integers(2**31)))
    return graph, np.repeat(range(blocks), sizes)


def communities(graph):
    """Each node's community, and how many there are, not counting strays of under five nodes."""
    found = nx.community.louvain_communities(graph, resolution=0.5, seed=0)
    label = {node: index for index, nodes in enumerate(found) for node in nodes}
    return [label[node] for node in sorted(graph)], sum(len(nodes) >= 5 for nodes in found)


def adjusted_rand_index(first, second):
    both, a, b = (
        sum(comb(count, 2) for count in Counter(labels).values())
        for labels in (zip(first, second, strict=True), first, second)
    )
    chance = a * b / comb(len(first), 2)
    return (both - chance) / ((a + b) / 2 - chance)


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--model", type=Path, default=ready("sbm"))
    arguments.add_argument("--count", type=int, default=50, help="donors of each kind")
    args = arguments.parse_args()
    bench, random = Bench(args), np.random.default_rng(0)
    donors, samples = bench.scratch / "donors.g6", bench.scratch / "samples.g6"

    def like_donors(*words):
        bench.ggsd("sample", args.model, "-n", args.count, "-o", samples, "--like", donors, *words)
        return [communities(graph) for graph in nx.read_graph6(samples)]

    for blocks in range(2, 6):
        graphs, truths = zip(*(donor(blocks, random) for _ in range(args.count)), strict=True)
        donors.write_bytes(b"".join(nx.to_graph6_bytes(g, header=False) for g in graphs))
        own = np.mean([communities(graph)[1] == blocks for graph in graphs])
        right = np.mean([count == blocks for _, count in like_donors("--eigenvalues")])
        show(f"{blocks} blocks: found, given eigenvalues", f"{right:.0%} (in donors: {own:.0%})")
        for given in range(3, max(4, blocks)):
            found = (labels for labels, _ in like_donors("--eigenvectors", given))
            index = np.mean(list(map(adjusted_rand_index, found, truths)))
            show(f"{blocks} blocks: Rand index, given {given} eigenvectors", f"{index:.3f}")


if __name__ == "__main__":
    main()
