#!/usr/bin/env python3
"""A model's quality, sampling speed and memory on a benchmark set, beside the paper's sampler.

    model.py planar                  judges examples/models/planar.h5
    model.py planar --train 10m      first trains a model with default settings

Needs PyTorch, SciPy and networkx, and graph-tool for sbm.
"""

from pathlib import Path

from support import MMDS, Bench, parser, ready, show

PARTS = ["scores", "fast", "default", "best", "speed"]


def model_arguments(description):
    arguments = parser(description)
    arguments.add_argument("--train", metavar="DURATION")
    arguments.add_argument("--model", type=Path, help="the model to judge, or where to save it")
    return arguments


def prepare_model(bench, family, *data):
    args = bench.args
    model = args.model or (bench.scratch / "model.h5" if args.train else ready(family))
    if args.train:
        done = bench.ggsd("train", *data, "-o", model, "--time", args.train)
        show("training", f"{done.seconds:.0f} s, {done.megabytes:.0f} MB")
    facts = bench.ggsd("info", model, "--json").json()
    steps = [facts[name]["training_steps"] for name in ["denoiser", "predictor"]]
    show("steps of the denoiser and the predictor", f"{steps[0]} + {steps[1]}")
    return model


def judge(bench, family, model, *words):
    samples = bench.scratch / "samples.g6"
    if family == "community":
        count, against = 500, [bench.data("community/all.g6")]
    elif family == "proteins":
        count = 184
        against = [bench.data("proteins/test.s6"), "--train", bench.training_data(family)]
    else:
        count = 200
        against = [bench.data(f"{family}/test.g6"), "--train", bench.data(f"{family}/train.g6")]
        against += ["--valid", family]
    bench.ggsd("sample", model, "-n", count, "-o", samples, *words)
    scores = bench.tool("tools/score.py", samples, *against).json()
    show(f"MMDs of {count} samples", " / ".join(f"{scores[name]:.2g}" for name in MMDS))
    for name in sorted(scores.keys() - {"graphs", *MMDS}):
        show(name, f"{scores[name]:.3g}")


def classify(bench, family, model, quality):
    """Against 500 fresh graphs, where there is a generator. Validity is from 2,000 samples."""
    samples, real = bench.scratch / "samples.s6", bench.scratch / "real.g6"
    words = ["sample", model, "-o", samples, "--unconstrained", "--quality", quality, "-n"]
    if family == "proteins":
        count, real = 184, bench.data("proteins/test.s6")
    else:
        count = 500
        bench.ggsd("dataset", family, "-n", count, "-o", real, "--seed", 1)
    bench.ggsd(*words, count)
    scores = bench.ggsd("score", samples, real, "--classifier", "--json").json()
    figures = f"classifier {scores['classifier']:.2f}"
    if family != "proteins":
        seconds = bench.ggsd(*words, 2000).seconds
        scores = bench.ggsd("score", samples, real, "--valid", family, "--json").json()
        figures += f", valid {scores['valid']:.1%}, {seconds / 2:.1f} ms a graph"
    show(f"--quality {quality}", figures)


def time_sampling(bench, family, model):
    output = bench.scratch / ("timed.smi" if family == "qm9" else "timed.g6")
    words = ["sample", model, "-n", 100, "-o", output, "--unconstrained"]
    runs = sorted((bench.ggsd(*words) for _ in range(3)), key=lambda done: done.seconds)
    ours = runs[1]
    baseline = float(bench.tool("tools/baseline.py", family.replace("tree", "planar")).output)
    show("100 samples, median of 3 processes", f"{ours.seconds:.2f} s, {ours.megabytes:.0f} MB")
    show("100 samples by the paper's sampler", f"{baseline:.0f} s")
    show("speed-up", f"{baseline / ours.seconds:.0f}x")


def main():
    arguments = model_arguments(__doc__)
    arguments.add_argument("family", choices=["planar", "sbm", "tree", "community", "proteins"])
    arguments.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    args = arguments.parse_args()
    bench, family = Bench(args), args.family
    data = [bench.training_data(family)]
    if family != "community":
        data += ["--val", data[0].with_stem("val")]
    model = prepare_model(bench, family, *data)
    if "scores" in args.parts:
        judge(bench, family, model, "--unconstrained")
        if rules := bench.ggsd("info", model, "--json").json()["rules"]:
            print(f"With its rules: {', '.join(rules)}")
            judge(bench, family, model)
    for quality in ["fast", "default", "best"]:
        if quality in args.parts and family != "community":
            classify(bench, family, model, quality)
    if "speed" in args.parts:
        time_sampling(bench, family, model)


if __name__ == "__main__":
    main()
