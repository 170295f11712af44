#!/usr/bin/env python3
"""Training speed on one core, for each network, beside the compiled PyTorch sketch.

Needs PyTorch 2.9 or later, networkx and a C++ compiler.
"""

import re
import sys

from support import Bench, parser, run, show

NETWORKS = ["denoiser", "predictor"]
# PyTorch gains a third when freed memory stays with the process.
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**30), "MALLOC_TRIM_THRESHOLD_": str(2**30)}

# The sketch reports progress only while it validates, so this counts its calls of the loss instead.
SKETCH = """
import sys, time
sys.dont_write_bytecode = True
sys.path.insert(0, sys.argv.pop(1))
import run
name, ticks = sys.argv[1] + "_loss", []
loss = getattr(run, name)
def counted(net, data, size):
    ticks.append((time.perf_counter(), size))
    return loss(net, data, size)
setattr(run, name, counted)
run.main()
warm = ticks[len(ticks) // 4 :]
print(sum(size for _, size in warm[:-1]) / (warm[-1][0] - warm[0][0]))
"""


def peaks(bench):
    report = run(bench.args.build / "tests/ops/check_ops", "--bench").output
    return {name: int(peak) for name, peak in re.findall(r"(cpu:\w+), peak (\d+)", report)}


def time_ours(bench, device, peak, seconds):
    data, model = bench.data("planar/train.g6"), bench.scratch / "model.h5"
    bench.ggsd("train", data, "-o", model, "--time", seconds, "--threads", 1, "--device", device)
    facts = bench.ggsd("info", model, "--json").json()
    rates = {}
    for name in NETWORKS:
        network = facts[name]
        rates[name] = network["training_examples"] / network["training_seconds"]
        speed = network["training_operations"] / network["training_seconds"] / 1e9
        share = f"{speed:.0f} GFLOP/s, {speed / peak:.0%} of the peak of {peak}"
        show(f"{name}, {device}", f"{rates[name]:.0f} graphs/s, {share}")
    return rates, facts["k"]


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--seconds", type=int, default=15, help="for each measurement")
    args = arguments.parse_args()
    bench = Bench(args)
    results = [time_ours(bench, *each, args.seconds) for each in peaks(bench).items()]
    best, k = results[0]
    for name in NETWORKS:
        words = [name, bench.data("planar/train.g6"), bench.scratch / "sketch.pt", "--compile"]
        words += ["--seconds", args.seconds, "--k", k]
        sketch = run(sys.executable, "-c", SKETCH, args.shared / "prototype", *words, **KEEP_MEMORY)
        rate = float(sketch.output)
        show(f"{name}, PyTorch", f"{rate:.0f} graphs/s; ours is {best[name] / rate:.1f}x")


if __name__ == "__main__":
    main()
