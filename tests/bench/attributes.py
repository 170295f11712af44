#!/usr/bin/env python3
"""How near the labels, features and classes of 1,000 samples are to those of a TU data set.

attributes.py MUTAG --train 10m
"""

from model import model_arguments, prepare_model
from support import MMDS, Bench, show

ATTRIBUTES = ["node_labels", "edge_labels", "label_pairs", "classes", "node_features"]


def main():
    arguments = model_arguments(__doc__)
    arguments.add_argument("name", choices=["MUTAG", "ENZYMES"])
    args = arguments.parse_args()
    if not (args.train or args.model):
        arguments.error("give --train or --model")
    bench = Bench(args)
    data, samples = bench.data(f"formats/{args.name}"), bench.scratch / "samples.h5"
    model = prepare_model(bench, args.name, data)
    bench.ggsd("sample", model, "-n", 1000, "-o", samples, "--unconstrained")
    scores = bench.ggsd("score", samples, data, "--train", data, "--json").json()
    for name in [*ATTRIBUTES, *MMDS, "novel"]:
        if name in scores:
            show(name, f"{scores[name]:.3g}")


if __name__ == "__main__":
    main()
