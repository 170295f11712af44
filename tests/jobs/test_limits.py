"""Jobs under a limit on their memory."""

import os
import re
import resource
import subprocess
from pathlib import Path

import h5py
import networkx as nx
import numpy as np
import pytest
from support import GGSD, ggsd, refused, write_graphs

pytestmark = pytest.mark.skipif(
    os.environ["GGSD_SANITIZE"] != "none", reason="sanitizers need unlimited addresses"
)

TRAIN = ["train", "data.g6", "--steps", 4, "--threads", 3, "--device", "cpu", "-o"]


def within(megabytes):
    limit = int(megabytes * 1e6)
    return {
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit, limit)),
        "timeout": 60,
    }


def run_in_what_it_asks_for(*words):
    """Training may ask a second time, when it has seen the spectra."""
    megabytes = 20
    for _ in range(3):
        command = [GGSD, *map(str, words)]
        result = subprocess.run(
            command, capture_output=True, text=True, check=False, **within(megabytes)
        )
        if result.returncode == 0:
            break
        assert "at least" in result.stderr
        need, at_hand = map(int, re.search(r"least (\d+) MB .* (\d+) MB", result.stderr).groups())
        megabytes += need - at_hand + 1
    assert result.returncode == 0, result.stderr
    assert megabytes > 20
    return result


def weights(path):
    with h5py.File(path) as file:
        arrays = []
        file["predictor/weights"].visititems(
            lambda _, x: arrays.append(x[()].ravel()) if isinstance(x, h5py.Dataset) else None
        )
        return np.concatenate(arrays)


@pytest.mark.parametrize(("nodes", "preset"), [(300, "default"), (60, "paper")])
def test_training_fits_in_what_it_asks_for_and_learns_the_same(nodes, preset):
    write_graphs("data.g6", [nx.watts_strogatz_graph(nodes, 6, 0.02, seed) for seed in range(2)])
    words = ["--preset", preset, "--depth", 2]
    refused(*TRAIN, "m.h5", *words, status=1, saying=f"of {nodes} nodes needs at", **within(20))
    assert "using 1 of 3 threads" in run_in_what_it_asks_for(*TRAIN, "tight.h5", *words).stderr
    if preset == "paper":  # the default's count of spectra depends on the memory
        ggsd(*TRAIN, "roomy.h5", *words)
        assert (weights("tight.h5") == weights("roomy.h5")).all()


@pytest.mark.parametrize(("nodes", "preset"), [(5000, "default"), (300, "paper")])
def test_sampling_fits_in_what_it_asks_for_and_draws_the_same(nodes, preset):
    write_graphs("data.g6", [nx.cycle_graph(30)])
    ggsd(*TRAIN, "model.h5", "--preset", preset, "--predictor-depth", 1)
    words = ["sample", "model.h5", "-n", 2, "--nodes", nodes, "--threads", 2, "--device", "cpu"]
    words += ["--denoiser-steps", 1, "--predictor-steps", 1, "--unconstrained", "-o"]
    refused(*words, "new.s6", status=1, saying=f"of {nodes} nodes needs at", **within(20))
    assert "using 1 of 2 threads" in run_in_what_it_asks_for(*words, "tight.s6").stderr
    ggsd(*words, "roomy.s6")
    assert Path("tight.s6").read_bytes() == Path("roomy.s6").read_bytes()
