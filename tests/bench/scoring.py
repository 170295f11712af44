#!/usr/bin/env python3
"""Scoring speed beside the independent Python scorer, as whole processes.

Needs SciPy and networkx.
"""

from support import Bench, parser, show


def main():
    bench = Bench(parser(__doc__).parse_args())
    for family in ["planar", "tree", "sbm"]:
        sets = [bench.training_data(family), bench.data(f"{family}/test.g6")]
        ours = sorted(bench.ggsd("score", *sets).seconds for _ in range(5))[2]
        theirs = sorted(bench.tool("tools/score.py", *sets).seconds for _ in range(3))[1]
        show(f"{family}, 128 against 40", f"{ours:.3f} s, {theirs:.2f} s: {theirs / ours:.0f}x")


if __name__ == "__main__":
    main()
