#!/usr/bin/env python3
"""Kills a training run at random moments, and resumes it each time.

After every kill the checkpoint must load, and have no fewer steps than before. The finished model
must have the weights of a run that was never killed. Needs h5py.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import h5py

# Checkpoints follow each other so closely that many kills come in the middle of one.
TINY = "--width 16 --depth 1 --predictor-depth 1 --batch 2 --threads 2 --device cpu"
OFTEN = "--checkpoint-every 0.002s"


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


def kill_and_resume(ggsd, folder, kills, seed):
    """Gives the steps that were saved at each kill."""
    data, model, unbroken = (folder / name for name in ["data.g6", "model.h5", "unbroken.h5"])
    checkpoint = folder / "model.h5.checkpoint"
    subprocess.run([ggsd, "dataset", "community", "-n", "4", "-o", data], check=True)
    train = [ggsd, "train", data, *TINY.split(), "--steps", str(200 + 150 * kills), "-o"]
    chance, steps = random.Random(seed), [0]
    for _ in range(kills):
        before = identity(checkpoint)
        words = [*train, model, *OFTEN.split(), *(["--resume"] if before else [])]
        with subprocess.Popen(words, stderr=subprocess.DEVNULL) as process:
            # A quarter of the kills come while the run is still starting.
            early = before and chance.random() < 0.25
            while not early and identity(checkpoint) == before and process.poll() is None:
                time.sleep(0.001)
            time.sleep(chance.uniform(0, 0.04))
            assert process.poll() is None, "the run ended before it was killed"
            process.kill()
        steps.append(saved_steps(ggsd, checkpoint))
        assert steps[-1] >= steps[-2] + (not early), "a checkpoint was lost"
    subprocess.run([*train, model, "--resume"], check=True, capture_output=True)
    subprocess.run([*train, unbroken], check=True, capture_output=True)
    assert weights(model) == weights(unbroken), "the weights differ from an unbroken run's"
    return steps[1:]


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    arguments.add_argument("--kills", type=int, default=50)
    arguments.add_argument("--seed", type=int, default=0)
    args = arguments.parse_args()
    if not __debug__:
        sys.exit("the checks are assertions: run this without -O")
    with tempfile.TemporaryDirectory() as name:
        ggsd = args.build / "examples/ggsd/ggsd"
        steps = kill_and_resume(ggsd, Path(name), args.kills, args.seed)
        left = [path for path in Path(name).iterdir() if path.suffix not in (".h5", ".g6")]
    print(f"{len(steps)} kills, between steps {steps[0]} and {steps[-1]}: no checkpoint lost")
    print(f"the weights equal an unbroken run's; {len(left)} stray files")


if __name__ == "__main__":
    main()
