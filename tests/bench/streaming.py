"""Peak memory of `ggsd sample qm9` at two counts, for each kind of output.

It takes one step of each network, ignores the rules and uses one thread, to save time."""

import tempfile
from pathlib import Path

from support import children_cpu_seconds, parser, ready, run, show

QUICK = ["--denoiser-steps", "1", "--predictor-steps", "1", "--unconstrained", "--threads", "1"]

arguments = parser(__doc__)
arguments.add_argument("--counts", type=int, nargs="+", default=[10_000, 1_000_000])
arguments.add_argument("--outputs", nargs="+", default=["smi", "csv.gz", "zip", "h5"])
args = arguments.parse_args()

for extension in args.outputs:
    for count in args.counts:
        with tempfile.TemporaryDirectory() as folder:
            output, before = Path(folder, f"x.{extension}"), children_cpu_seconds()
            command = args.build / "examples/ggsd/ggsd", "sample", ready("qm9")
            done = run(*command, "-n", count, "-o", output, *QUICK)
            show(
                f"{count:,} to {output.name}",
                f"{done.megabytes:.1f} MB at the peak, {output.stat().st_size / 2**20:.1f} MB "
                f"written, {children_cpu_seconds() - before:.1f} s of CPU",
            )
