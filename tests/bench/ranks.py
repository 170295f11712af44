#!/usr/bin/env python3
"""Training under MPI: the throughput of several ranks of one thread against one's, and their losses
against those of one process with the same total batch.

Needs mpirun, a build with MPI, and a free core for each rank.
"""

from support import Bench, parser, run, show

NETWORKS = ["denoiser", "predictor"]
AS_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}


def train(bench, ranks, *words):
    model = bench.scratch / "model.h5"
    words = ["train", bench.data("planar/train.g6"), "-o", model, "--device", "cpu", *words]
    # Containers often show their cores as the hardware threads of fewer.
    launch = ["mpirun", "-n", ranks, "--use-hwthread-cpus", "--mca", "btl", "self,vader"]
    run(*launch, bench.args.build / "examples/ggsd-mpi", *words, "--threads", 1, **AS_ROOT)
    return bench.ggsd("info", model, "--json").json()


def compare_speeds(bench, label, *words):
    runs = [train(bench, n, "--time", bench.args.seconds, *words) for n in (1, bench.args.ranks)]
    for name in NETWORKS:
        one, all_ = (f[name]["training_examples"] / f[name]["training_seconds"] for f in runs)
        show(f"{name}, {label}", f"{one:.0f} and {all_:.0f} graphs/s: {all_ / one:.2f}x")
    one, all_ = (sum(facts[name]["training_operations"] for name in NETWORKS) for facts in runs)
    show(f"all work in the time, {label}", f"{all_ / one:.2f}x")
    return runs[0]


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--ranks", type=int, default=2)
    arguments.add_argument(
        "--seconds", type=int, default=20, help="for each throughput; 0 for none"
    )
    arguments.add_argument("--steps", type=int, nargs="*", default=[100, 400, 1600])
    args = arguments.parse_args()
    bench = Bench(args)
    if args.seconds:
        facts = compare_speeds(bench, "default batch")
        compare_speeds(bench, "same total batch", "--batch", 32)
        for name in NETWORKS:
            show(f"{name}, bytes a step", f"{4 * facts[name]['parameters']:,}, and some padding")
    for steps in args.steps:
        runs = [train(bench, n, "--steps", steps, "--batch", 16) for n in (1, args.ranks)]
        for name in NETWORKS:
            losses = " and ".join(f"{facts[name]['validation_loss']:.5f}" for facts in runs)
            show(f"{name}, loss of a run of {steps} steps", losses)


if __name__ == "__main__":
    main()
