#!/usr/bin/env python3
"""Times every feature through C, Python and the command, with and without AVX-512.

Prints a Markdown table of milliseconds. docs/speed.md has the method.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from support import ROOT, children_cpu_seconds, parser, processor, ready

INTERFACES = ["C", "Python", "command"]
SETS = {"avx512": "AVX-512", "avx2": "AVX2"}
SECONDS_A_CELL = 0.3  # after which no further round starts

PLANAR, PROTEINS = ready("planar"), ready("proteins")


@dataclass
class Case:
    """The inputs that are named planar-COUNT-SEED and mesh-SIDE are made as they are needed."""

    feature: str
    size: str
    task: str
    source: str | Path = "-"
    output: str = "-"
    amount: int = 0
    other: str = "-"


CASES = [
    Case("starting", "nothing to do", "start"),
    Case("starting", "load a model, draw one graph", "sample", PLANAR, "out.g6", 1),
    Case("reading", "128 graphs, graph6", "read", "planar-128-0.g6"),
    Case("reading", "2,000 graphs, GraphML", "read", "planar-2000-0.graphml"),
    Case("reading", "90,000 nodes, edge list", "read", "mesh-300.csv"),
    Case("encoding", "128 graphs", "encode", "planar-128-0.g6", "spectra.h5", 6),
    Case("encoding", "90,000 nodes", "encode", "mesh-300.csv", "spectra.h5", 6),
    Case("training", "128 graphs, 10 steps", "train", "planar-128-0.g6", "model.h5", 10),
    Case("training", "1,024 nodes, 2 steps", "train", "mesh-32.csv", "model.h5", 2),
    Case("sampling", "load a model, draw one graph", "sample", PLANAR, "out.g6", 1),
    Case("sampling", "50 graphs", "sample", PLANAR, "out.g6", 50),
    Case("sampling", "2,000 nodes", "sample_one", PROTEINS, "out.s6", 2000),
    Case("conditioning", "1 graph", "condition", PLANAR, "out.g6", 1, "planar-1-0.g6"),
    Case("conditioning", "900 nodes", "condition", PROTEINS, "out.s6", 1, "mesh-30.csv"),
    Case("scoring", "128 graphs a set", "score", "planar-128-0.g6", other="planar-128-1.g6"),
    Case("scoring", "2,000 graphs a set", "score", "planar-2000-0.g6", other="planar-2000-1.g6"),
    Case("scoring", "10,000 nodes", "score", "mesh-100.csv", other="planar-1-0.g6"),
    Case("drawing", "24 graphs", "draw", "planar-24-0.g6", "out.svg"),
    Case("drawing", "90,000 nodes", "draw", "mesh-300.csv", "out.svg"),
]


def write_mesh(path, side):
    """A square grid with a random diagonal in each cell, and its edges in random order."""
    chance = random.Random(0)
    edges = []
    for node in range(side * side):
        right, below = node % side + 1 < side, node + side < side * side
        if right:
            edges.append((node, node + 1))
        if below:
            edges.append((node, node + side))
        if right and below:
            edges.append(chance.choice([(node, node + side + 1), (node + 1, node + side)]))
    chance.shuffle(edges)
    path.write_text("source,target\n" + "".join(f"{a},{b}\n" for a, b in edges))


def command_words(case, device):
    sample = ["sample", case.source, "-o", case.output, "--device", device]
    return {
        "start": ["--version"],
        "read": ["info", case.source],
        "encode": ["encode", case.source, "-k", case.amount, "-o", case.output],
        "train": ["train", *sample[1:], "--steps", case.amount],
        "sample": [*sample, "-n", case.amount],
        "sample_one": [*sample, "-n", 1, "--nodes", case.amount],
        "condition": [*sample, "-n", case.amount, "--like", case.other, "--eigenvalues"],
        "score": ["score", case.source, case.other, "--valid", "planar"],
        "draw": ["draw", case.source, "-o", case.output],
    }[case.task]


class Timer:
    def __init__(self, args, scratch):
        self.args, self.scratch, self.build = args, scratch, args.build.resolve()
        self.command = self.build / "examples/ggsd/ggsd"
        if "avx2" in args.sets and not (self.build / "tests/bench/libggsd.so").exists():
            sys.exit(f"{self.build} has no library without AVX-512: build it all, on x86-64")

    def run(self, words, environment=None):
        words = list(map(str, words))
        done = subprocess.run(
            words, cwd=self.scratch, env=environment, capture_output=True, text=True, check=False
        )
        if done.returncode:
            sys.exit(f"{' '.join(words)} failed:\n{done.stderr}")
        return done.stdout

    def make(self, name):
        path = self.scratch / name
        kind, *numbers = path.stem.split("-")
        if path.exists() or not numbers or name == "-":
            return
        if kind == "mesh":
            write_mesh(path, int(numbers[0]))
        else:
            count, seed = numbers
            self.run([self.command, "dataset", kind, "-n", count, "--seed", seed, "-o", path])

    def environment(self, instructions):
        libraries = self.build / ("tests/bench" if instructions == "avx2" else "lib")
        chosen = os.environ | {
            "LD_LIBRARY_PATH": str(libraries),
            "GGSD_LIBRARY": str(libraries / "libggsd.so"),
            "PYTHONPATH": str(ROOT / "lib/python"),
            "OPENBLAS_NUM_THREADS": "1",
        }
        chosen.pop("OPENBLAS_CORETYPE", None)
        if instructions == "avx2":
            chosen["OPENBLAS_CORETYPE"] = "Haswell"
            chosen["GLIBC_TUNABLES"] = "glibc.cpu.hwcaps=-AVX512F,-AVX512VL,-AVX512BW,-AVX512DQ"
        return chosen

    def once(self, case, interface, instructions):
        device = "cpu:avx2" if instructions == "avx2" else "cpu"
        task = [case.task, device, case.amount, case.source, case.other, case.output]
        words = {
            "C": [self.build / "tests/bench/bench_features_task", *task],
            "Python": [
                sys.executable,
                Path(__file__).resolve().with_name("features_task.py"),
                *task,
            ],
            "command": [self.command, *command_words(case, device)],
        }[interface]
        clock = children_cpu_seconds if self.args.cpu else time.perf_counter
        start = clock()
        output = self.run(words, self.environment(instructions))
        if interface == "command" or case.feature == "starting":
            return clock() - start
        wall, cpu = map(float, output.split())
        return cpu if self.args.cpu else wall

    def cell(self, case, interface, instructions):
        self.make(case.source)
        self.make(case.other)
        end = time.perf_counter() + SECONDS_A_CELL
        times = [self.once(case, interface, instructions)]
        while len(times) < self.args.rounds and time.perf_counter() < end:
            times.append(self.once(case, interface, instructions))
        milliseconds = 1e3 * min(times)
        return f"{milliseconds:,.{1 if milliseconds < 10 else 0}f}"


def print_row(cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def main():
    features = list(dict.fromkeys(case.feature for case in CASES))
    sets = list(SETS) if "avx512f" in Path("/proc/cpuinfo").read_text() else ["avx2"]
    options = parser(__doc__)
    options.add_argument("--cpu", action="store_true", help="CPU time, not wall-clock time")
    options.add_argument("--features", nargs="+", choices=features, default=features)
    options.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=INTERFACES)
    options.add_argument("--sets", nargs="+", choices=sets, default=sets, help="of instructions")
    options.add_argument("--rounds", type=int, default=5, help="the most for one figure")
    args = options.parse_args()

    columns = [(interface, name) for name in args.sets for interface in args.interfaces]
    with tempfile.TemporaryDirectory() as scratch:
        timer = Timer(args, Path(scratch))
        print(f"{processor()}. Milliseconds of {'CPU' if args.cpu else 'wall-clock'} time.\n")
        print_row(["feature", "input", *(f"{way}, {SETS[name]}" for way, name in columns)])
        print("|---|---|" + "--:|" * len(columns))
        for case in CASES:
            if case.feature in args.features:
                print_row([case.feature, case.size, *(timer.cell(case, *at) for at in columns)])


if __name__ == "__main__":
    main()
