#!/usr/bin/env python3
"""Kills a training run at random moments, and resumes it each time.

After every kill the checkpoint must load, and have no fewer steps than before. The finished model
must have the weights of a run that was never killed. Needs h5py.
"""

import argparse
import json
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import h5py

TINY = "--width 16 --depth 1 --predictor-depth 1 --batch 2 --device cpu"


def weights(path):
    found = {}

    def keep(name, entry):
        if "/weights/" in name and isinstance(entry, h5py.Dataset):
            found[name] = entry[()].tobytes()

    with h5py.File(path) as file:
        file.visititems(keep)
    assert found
    return found


def saved_steps(ggsd, checkpoint):
    facts = json.loads(subprocess.check_output([ggsd, "info", checkpoint, "--json"]))
    return facts["denoiser"]["training_steps"] + facts["predictor"]["training_steps"]


def identity(path):
    return path.stat().st_mtime_ns if path.exists() else None


def kill_at_random(words, checkpoint, seconds, chance):
    """Within about `seconds` of a new checkpoint, or else while the run is starting."""
    before = identity(checkpoint)
    # With the shorter interval, most kills come in the middle of a checkpoint.
    words = [*words, "--checkpoint-every", f"{chance.choice([0.001, seconds / 4]):.4f}"]
    with subprocess.Popen(words + ["--resume"] * bool(before), stderr=subprocess.DEVNULL) as run:
        early = before and chance.random() < 0.2
        while not early and identity(checkpoint) == before and run.poll() is None:
            time.sleep(0.001)
        time.sleep(chance.uniform(0, 0.05 if early else seconds))
        run.kill()
    assert run.returncode in (0, -signal.SIGKILL), "a run failed"


def kill_and_resume(ggsd, folder, args):
    """Gives the steps that were saved at each kill. A run that gets to its end starts again."""
    data, model, unbroken = (folder / name for name in ["data.g6", "model.h5", "unbroken.h5"])
    checkpoint = folder / "model.h5.checkpoint"
    subprocess.run([ggsd, "dataset", "community", "-n", "4", "-o", data], check=True)
    train = [ggsd, "train", data, *TINY.split(), "--steps", str(args.steps)]
    train += ["--threads", str(args.threads), "-o"]
    start = time.monotonic()
    subprocess.run([*train, unbroken], check=True, capture_output=True)
    seconds = 5 * (time.monotonic() - start) / max(args.kills, 10)
    chance, steps, saved = random.Random(args.seed), [], 0
    while len(steps) < args.kills or saved:
        if len(steps) < args.kills:
            kill_at_random([*train, model], checkpoint, seconds, chance)
        else:
            subprocess.run([*train, model, "--resume"], check=True, capture_output=True)
        if checkpoint.exists():
            steps.append(saved_steps(ggsd, checkpoint))
            assert steps[-1] >= saved, "a checkpoint was lost"
            saved = steps[-1]
        else:
            assert weights(model) == weights(unbroken), "the weights differ from an unbroken run's"
            model.unlink()
            saved = 0
    return steps


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    arguments.add_argument("--kills", type=int, default=50)
    arguments.add_argument("--steps", type=int, default=3000)
    arguments.add_argument("--threads", type=int, default=2)
    arguments.add_argument("--seed", type=int, default=0)
    args = arguments.parse_args()
    if not __debug__:
        sys.exit("the checks are assertions: run this without -O")
    with tempfile.TemporaryDirectory() as name:
        ggsd = args.build / "examples/ggsd/ggsd"
        steps = kill_and_resume(ggsd, Path(name), args)
        left = [path for path in Path(name).iterdir() if path.suffix not in (".h5", ".g6")]
    print(f"{len(steps)} kills, between steps {min(steps)} and {max(steps)}: no checkpoint lost")
    print(f"the weights equal an unbroken run's; {len(left)} stray files")


if __name__ == "__main__":
    main()
