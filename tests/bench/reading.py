"""Reads one random graph in each format, with `ggsd info` and with networkx.

Both sides get CPU seconds. Ours are the whole process's, and networkx's only those of the call.
"""

import json
import sys

import numpy as np
from support import Bench, children_cpu_seconds, parser, run, show

NETWORKX = {
    "numbers.txt": "nx.read_edgelist(path, data=False)",
    "numbers.txt.gz": "nx.read_edgelist(path, data=False)",
    "names.csv": "nx.read_edgelist(path, delimiter=',', data=False)",
    "graph.mtx": "nx.from_scipy_sparse_array(scipy.io.mmread(path))",
    "graph.s6": "nx.read_sparse6(path)",
    "graph.graphml": "nx.read_graphml(path)",
    "graph.gml": "nx.read_gml(path)",
    "tu/": None,
    "tu.zip": None,
}

TIMER = """
import sys, time, networkx as nx, scipy.io
path = sys.argv[1]
start = time.process_time()
graph = {call}
print([time.process_time() - start, graph.number_of_edges()])
"""


def write_edge_lists(folder, nodes, edges):
    """Distinct edges with no self-loops, in no order."""
    random = np.random.default_rng(0)
    pairs = np.sort(random.integers(nodes, size=(edges + edges // 10, 2)))
    pairs = np.unique(pairs[pairs[:, 0] != pairs[:, 1]], axis=0)
    pairs = random.permutation(pairs)[:edges].tolist()
    (folder / "numbers.txt").write_text("".join(f"{a}\t{b}\n" for a, b in pairs))
    (folder / "names.csv").write_text("".join(f"user_{a},user_{b}\n" for a, b in pairs))


def time_ggsd(bench, path):
    before = children_cpu_seconds()
    done = bench.ggsd("info", path, "--json")
    return children_cpu_seconds() - before, done.json()["edges"], done.megabytes


def main():
    options = parser(__doc__)
    options.add_argument("--nodes", type=int, default=100_000)
    options.add_argument("--edges", type=int, default=1_000_000)
    options.add_argument("--alone", action="store_true", help="leave networkx out")
    args = options.parse_args()
    bench = Bench(args)
    write_edge_lists(bench.scratch, args.nodes, args.edges)
    for name, call in NETWORKX.items():
        path = bench.scratch / name
        if not path.exists():
            bench.ggsd("convert", bench.scratch / "numbers.txt", f"{bench.scratch}/{name}")
        seconds, edges, megabytes = min(time_ggsd(bench, path) for _ in range(3))
        figure = f"{seconds:.3f} s, {megabytes:.0f} MB"
        if call and not args.alone:
            peer = run(sys.executable, "-c", TIMER.format(call=call), path)
            peer_seconds, peer_edges = json.loads(peer.output)
            if peer_edges != edges:
                sys.exit(f"{name}: networkx found {peer_edges} edges, and ggsd {edges}")
            figure += f"; networkx {peer_seconds:.2f} s, {peer_seconds / seconds:.0f}x"
        show(name, figure)


if __name__ == "__main__":
    main()
