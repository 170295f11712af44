#!/usr/bin/env python3
"""Reruns the paper's experiments at a small size, and prints them as Markdown tables.

Models are trained on one core each, several at a time, and kept in --models for the next run.
Needs networkx and SciPy.
"""

import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

import networkx as nx
from conditioning import communities
from support import MMDS, ROOT, Bench, parser, ready

ENDS = ["smallest", "largest"]
SWEPT = [4, 8, 16]
DECODINGS = ["threshold", "noise", "predictor"]


def table(title, header, rows):
    print(f"\n## {title}\n")
    for cells in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def mmds(scores):
    return [f"{scores[name]:.4f}".removeprefix("0") for name in MMDS]


def mean_error(scores):
    """The paper's measure in its sweeps: three MMDs over their floors."""
    return f"{sum(scores[name] / scores[name + '_floor'] for name in MMDS[:3]) / 3:.1f}"


class Experiments(Bench):
    def __init__(self, args):
        super().__init__(args)
        args.models.mkdir(parents=True, exist_ok=True)
        self.each = ThreadPoolExecutor(len(os.sched_getaffinity(0))).map
        self.judge = cache(self.judge)
        self.references = {"community": self.training_data("community")}
        for family in ["planar", "sbm"]:
            self.references[family] = fresh = self.scratch / f"{family}.g6"
            self.ggsd("dataset", family, "-n", 200, "--seed", 1, "-o", fresh)

    def trained(self, family, preset, k, end, minutes):
        model = self.args.models / f"{family}-{preset}-{k}-{end}.h5"
        data = self.training_data(family)
        words = ["--preset", preset, "-k", k, "--spectrum", end, "--threads", 1]
        # Community is scored against its own graphs, so none is held out.
        words += ["--val", data] if family == "community" else []
        if not model.exists():
            self.ggsd("train", data, "-o", model, "--time", 60 * minutes * self.args.scale, *words)
        return model

    def sample(self, model, count, *words):
        graphs = Path(mkdtemp(dir=self.scratch)) / "graphs.g6"
        words += ("--spectra", graphs.with_suffix(".h5"), "--unconstrained", "--threads", 1)
        self.ggsd("sample", model, "-n", count, "-o", graphs, *words)
        return graphs

    def judge(self, family, model, *words):
        """By the paper's protocol."""
        graphs = self.sample(model, 500 if family == "community" else 200, *words)
        against = [self.references[family], "--train", self.training_data(family)]
        against += ["--spectra", graphs.with_suffix(".h5"), "--threads", 1]
        return self.ggsd("score", graphs, *against, "--json").json()

    def benchmarks(self, published):
        runs = [(family, ready(family)) for family in ["community", "planar", "sbm"]]
        runs += [("community", published)]
        jobs = [(*run, *words) for run in runs for words in [(), ("--qr",)]]
        scores = list(self.each(lambda job: self.judge(*job), jobs))
        names = [[family, "paper" if model == published else "default"] for family, model in runs]
        rows = [name + mmds(found) for name, found in zip(names, scores[::2], strict=True)]
        table("Benchmarks", ["set", "preset", *MMDS], rows)
        rows = [
            [*name, f"{off['orthogonality']:.3f}", *mmds(on)]
            for name, off, on in zip(names, scores[::2], scores[1::2], strict=True)
        ]
        table("With QR", ["set", "preset", "RMS before", *MMDS], rows)

    def ablation(self, models):
        runs = [(name, way) for name in models for way in DECODINGS]
        scores = self.each(
            lambda run: self.judge("community", models[run[0]], "--decode", run[1]), runs
        )
        rows = [[*run, *mmds(found)] for run, found in zip(runs, scores, strict=True)]
        table("Predictor ablation", ["eigenpairs", "decoding", *MMDS], rows)

    def swept(self, family, k, end):
        return self.judge(family, self.trained(family, "default", k, end, 0.75))

    def sweep(self):
        runs = [(family, end) for family in ["sbm", "planar"] for end in ENDS]
        errors = self.each(
            lambda run: [mean_error(self.swept(run[0], k, run[1])) for k in SWEPT], runs
        )
        rows = [[*run, *row] for run, row in zip(runs, errors, strict=True)]
        table("Eigenpairs", ["set", "end", *(f"k = {k}" for k in SWEPT)], rows)

    def conditioned(self, blocks):
        graphs = nx.read_graph6(self.data("sbm/test.g6"))
        donor = self.scratch / f"donor{blocks}.g6"
        nx.write_graph6(next(g for g in graphs if communities(g)[1] == blocks), donor)
        samples = self.sample(ready("sbm"), 100, "--like", donor, "--eigenvalues", "--nodes", 70)
        found = Counter(communities(graph)[1] for graph in nx.read_graph6(samples))
        return [blocks, *(found[count] for count in range(1, 6))]

    def dirichlet(self, community):
        scores = {"sbm": self.swept("sbm", 16, "smallest"), "community": community}
        orders = [1, 2, 3, 4, 6, 8, 12]
        rows = [
            [name, *(f"{found[f'dirichlet_{i}']:.2f}" for i in orders)]
            for name, found in scores.items()
        ]
        table("Dirichlet energy", ["eigenvector", *orders], rows)


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--models", type=Path, default=ROOT / "build-experiments")
    arguments.add_argument("--scale", type=float, default=1, help="multiplies each training time")
    lab = Experiments(arguments.parse_args())
    shapes = [(8, "smallest", 25), ("full", "smallest", 2.5), (8, "largest", 2.5)]
    published, full, largest = lab.each(
        lambda shape: lab.trained("community", "paper", *shape), shapes
    )
    lab.benchmarks(published)
    lab.ablation({"all": full, "8 largest": largest})
    lab.sweep()
    table("Conditioning", ["donor's communities", *range(1, 6)], lab.each(lab.conditioned, [2, 3]))
    lab.dirichlet(lab.judge("community", full, "--decode", "predictor"))


if __name__ == "__main__":
    main()
