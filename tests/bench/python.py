"""What the Python package adds to the time of sampling the ready Planar model.

It needs NumPy and tqdm. Times are CPU seconds of whole processes, the least of several rounds.
"""

import os
import subprocess
import sys
import tempfile

from support import ROOT, children_cpu_seconds, parser, show

SCRIPT = "import ggsd; ggsd.write(ggsd.load('planar').sample({}, seed=0, progress=True), 'py.g6')"


def cpu_seconds(words, directory):
    before = children_cpu_seconds()
    subprocess.run(words, cwd=directory, check=True, stderr=subprocess.DEVNULL)
    return children_cpu_seconds() - before


def main():
    options = parser(__doc__)
    options.add_argument("--count", type=int, default=1000, help="graphs to sample")
    options.add_argument("--rounds", type=int, default=3)
    args = options.parse_args()
    build = args.build.resolve()
    os.environ["GGSD_LIBRARY"] = str(build / "lib/libggsd.so")
    os.environ["PYTHONPATH"] = str(ROOT / "lib/python")
    command = [
        build / "examples/ggsd/ggsd",
        "sample",
        "planar",
        "-n",
        str(args.count),
        "-o",
        "c.g6",
    ]
    programs = {
        "the command": command,
        "Python": [sys.executable, "-c", SCRIPT.format(args.count)],
        "Python's start and imports": [sys.executable, "-c", "import ggsd, tqdm"],
    }
    with tempfile.TemporaryDirectory() as directory:
        rounds = [
            [cpu_seconds(words, directory) for words in programs.values()]
            for _ in range(args.rounds)
        ]
        subprocess.run(["cmp", "c.g6", "py.g6"], cwd=directory, check=True)
    in_c, in_python, start = least = [min(times) for times in zip(*rounds, strict=True)]
    for name, seconds in zip(programs, least, strict=True):
        show(name, f"{seconds:.2f} s")
    show(f"added to {args.count} samples", f"{in_python / in_c - 1:.1%}")
    show("the same, without the start", f"{(in_python - start) / in_c - 1:.1%}")


if __name__ == "__main__":
    main()
