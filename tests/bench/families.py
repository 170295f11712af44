#!/usr/bin/env python3
"""Default settings on families that they were not tuned on, at growing budgets.

    families.py                          all of them, for 1 and 10 minutes each
    families.py lobster --budgets 30s 2m

Prints a Markdown table. Needs networkx.
"""

import random

import networkx as nx
from support import MMDS, Bench, parser

TRAINING_GRAPHS, FRESH_GRAPHS, SAMPLES = 200, 500, 500


def lobster(chance):
    while not 20 <= len(graph := nx.random_lobster(30, 0.6, 0.5, chance)) <= 100:
        pass
    return graph


SYNTHETIC = {
    "lobster": lobster,
    "small-world": lambda chance: nx.watts_strogatz_graph(chance.randint(40, 70), 6, 0.05, chance),
}
REAL = {"ego": "formats/ego_small.g6", "esol": "formats/esol.csv"}


def split(bench, family):
    """The files of the training graphs and of others. Real sets hold out a third."""
    chance, suffix = random.Random(0), ".smi" if family == "esol" else ".g6"
    if family in SYNTHETIC:
        graphs = (SYNTHETIC[family](chance) for _ in range(TRAINING_GRAPHS + FRESH_GRAPHS))
        lines, cut = [nx.to_graph6_bytes(each, header=False) for each in graphs], TRAINING_GRAPHS
    else:
        whole = bench.scratch / f"whole{suffix}"
        bench.ggsd("convert", bench.data(REAL[family]), whole, "--drop", "properties")
        lines = whole.read_bytes().splitlines(keepends=True)
        chance.shuffle(lines)
        cut = 2 * len(lines) // 3
    files = [bench.scratch / f"{name}{suffix}" for name in ["train", "others"]]
    files[0].write_bytes(b"".join(lines[:cut]))
    files[1].write_bytes(b"".join(lines[cut:]))
    return files


def score(bench, graphs, train, others):
    words = ["score", graphs, others, "--train", train, "--classifier", "--json"]
    return bench.ggsd(*words).json()


def show_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def judge(bench, family, budget, train, others):
    model, samples = bench.scratch / "model.h5", train.with_stem("samples")
    threads = ["--threads", bench.args.threads]
    bench.ggsd("train", train, "-o", model, "--time", budget, *threads)
    facts = bench.ggsd("info", model, "--json").json()
    words = ["sample", model, "-n", SAMPLES, "-o", samples, "--unconstrained", *threads]
    seconds = bench.ggsd(*words).seconds
    scores = score(bench, samples, train, others)
    networks = [facts["denoiser"], facts["predictor"]]
    show_row(
        family,
        budget,
        " + ".join(f"{each['training_steps']:,}" for each in networks),
        facts["k"],
        " + ".join(str(each["sampling_steps"]) for each in networks),
        f"{1000 * seconds / SAMPLES:.1f}",
        *(f"{max(scores[name], 0):.2g}" for name in MMDS),
        f"{scores['classifier']:.2f}",
        f"{scores['novel']:.0%}",
    )


def main():
    arguments = parser(__doc__)
    arguments.add_argument("families", nargs="*", default=[*SYNTHETIC, *REAL])
    arguments.add_argument("--budgets", nargs="+", default=["1m", "10m"])
    arguments.add_argument("--threads", type=int, default=2)
    args = arguments.parse_args()
    bench = Bench(args)
    head = ["family", "budget", "training steps", "k", "sampling steps", "ms a graph"]
    head += [*MMDS, "classifier", "novel"]
    show_row(*head)
    show_row(*["---"] * len(head))
    for family in args.families:
        train, others = split(bench, family)
        floor = score(bench, train, train, others)
        mmds = (f"{max(floor[name], 0):.2g}" for name in MMDS)
        show_row(family, "training set", "", "", "", "", *mmds, f"{floor['classifier']:.2f}", "")
        for budget in args.budgets:
            judge(bench, family, budget, train, others)


if __name__ == "__main__":
    main()
