"""What the benchmarks share: finding the programs, running them, and printing figures."""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MMDS = ["degree", "clustering", "spectrum", "orbit"]


def parser(description):
    result = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawTextHelpFormatter
    )
    result.add_argument("--build", type=Path, default=ROOT / "build", help="the build directory")
    result.add_argument(
        "--shared",
        type=Path,
        default=ROOT.parent / "shared",
        help="the directory with data/, tools/ and prototype/",
    )
    return result


def ready(family):
    return ROOT / "examples/models" / f"{family}.h5"


def processor():
    cpu = Path("/proc/cpuinfo").read_text().splitlines()
    facts = dict(map(str.strip, line.split(":", 1)) for line in cpu if ":" in line)
    cores = len(os.sched_getaffinity(0))
    return f"{facts.get('model name')}, family {facts.get('cpu family')}, {cores} cores"


def children_cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@dataclass
class Finished:
    output: str
    seconds: float
    megabytes: float

    def json(self):
        return json.loads(self.output)


def run(*words, **environment):
    """Times a whole process. GNU time forks it, so that its peak memory leaves out Python's."""
    with tempfile.NamedTemporaryFile("r") as peak:
        command = ["time", "--format=%M", f"--output={peak.name}", *map(str, words)]
        start = time.perf_counter()
        done = subprocess.run(
            command, capture_output=True, text=True, env=os.environ | environment, check=False
        )
        seconds = time.perf_counter() - start
        if done.returncode:
            sys.exit(f"{' '.join(command[3:])} failed:\n{done.stderr}")
        return Finished(done.stdout, seconds, int(peak.read()) / 1024)


class Bench:
    def __init__(self, args):
        self.args = args
        if not (args.shared / "data").is_dir():
            sys.exit(f"{args.shared} lacks the benchmark data; name its directory with --shared")
        self.held = tempfile.TemporaryDirectory()
        self.scratch = Path(self.held.name)
        print(processor())

    def ggsd(self, *words):
        return run(self.args.build / "examples/ggsd/ggsd", *words)

    def tool(self, name, *words, **environment):
        return run(sys.executable, self.args.shared / name, *words, **environment)

    def data(self, name):
        return self.args.shared / "data" / name

    def training_data(self, family):
        name = {"community": "all.g6", "proteins": "train.s6"}.get(family, "train.g6")
        return self.data(f"{family}/{name}")


def show(name, figure):
    print(f"{name:<44}{figure}", flush=True)
