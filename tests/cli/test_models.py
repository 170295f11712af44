"""train and sample."""

import json
import os
import pty
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import h5py
import networkx as nx
import numpy as np
import pytest
from rdkit import Chem
from support import AWKWARD, GGSD, ggsd, read_graphs, refused, run, totals, write_graphs

TRAIN = ["train", "data.g6", "-o", "model.h5"]
QUICKLY = ["--denoiser-steps", 3, "--predictor-steps", 2]
CHECKPOINT = Path("model.h5.checkpoint")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    directory = tmp_path_factory.mktemp("model")
    write_graphs(directory / "data.g6", AWKWARD)
    ggsd(*TRAIN, "--steps", 8, cwd=directory)
    return directory / "model.h5"


def sample(model, *words):
    ggsd("sample", model, "-n", 12, "-o", "new.g6", *QUICKLY, *words)
    return Path("new.g6").read_bytes()


@contextmanager
def training(*words):
    """A run that has written its first checkpoint."""
    command = [GGSD, *TRAIN, "--checkpoint-every", "0.01s", *words]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            while not CHECKPOINT.exists():
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.002)
            yield process
        finally:
            process.kill()


def test_a_finished_run_leaves_only_the_model(model):
    assert sorted(os.listdir(model.parent)) == ["data.g6", "model.h5"]


def test_info_describes_the_training_data(model):
    assert json.loads(ggsd("info", model, "--json").stdout).items() >= totals(AWKWARD).items()
    rows = [line.split() for line in ggsd("info", model).stdout.splitlines()]
    assert ["graphs", str(len(AWKWARD))] in rows


def test_other_programs_read_the_model(model):
    arrays = []
    with h5py.File(model) as file:
        assert file.attrs["format"] == b"ggsd-model"
        file.visititems(lambda _, x: arrays.append(x[()]) if isinstance(x, h5py.Dataset) else None)
    assert arrays
    assert all(np.isfinite(array).all() for array in arrays if array.dtype == np.float32)
    assert run("h5dump", "--header", model).stdout.count("DATASET") == len(arrays)


def test_sizes_follow_the_training_set_or_the_option(model):
    sample(model)
    sizes = [len(graph) for graph in read_graphs("new.g6")]
    assert len(sizes) == 12
    assert {sizes[0]} < set(sizes) <= {len(graph) for graph in AWKWARD}
    ggsd("sample", model, "-n", 2, "-o", "new.s6", "--nodes", 21, "--unconstrained")
    assert [len(graph) for graph in read_graphs("new.s6")] == [21, 21]


def test_samples_depend_on_the_seed_but_not_on_threads_or_batch(model):
    expected = sample(model, "--seed", 5)
    for threads, batch in [(1, 1), (1, 12), (2, 5), (3, 2)]:
        assert sample(model, "--seed", 5, "--threads", threads, "--batch", batch) == expected
    assert sample(model, "--seed", 6) != expected


@pytest.mark.parametrize("line", ["info bad.h5", "sample bad.h5 -n 1 -o data.g6"])
def test_a_damaged_model(model, line):
    good = model.read_bytes()
    middle = len(good) // 2
    for content, saying in [
        (b"", "bad.h5 is empty"),
        (good[:5], "bad.h5 is truncated"),
        (good[:middle], "bad.h5 is truncated"),
        (good[:middle] + bytes([good[middle] ^ 1]) + good[middle + 1 :], "checksum"),
    ]:
        Path("bad.h5").write_bytes(content)
        refused(*line.split(), status=1, saying=saying)


def test_impossible_samples(model):
    ggsd("encode", "data.g6", "-o", "spectra.h5")
    refused("sample", "spectra.h5", "-n", 1, "-o", "data.g6", status=1, saying="not a model")
    refused("sample", "data.g6", "-n", 1, "-o", "new.g6", status=1, saying="not a ggsd model")
    refused("sample", model, "-n", 1, "-o", "new.jpg", status=2, saying=".g6")
    words = ["sample", model, "-n", 1, "-o", "data.g6"]
    refused(*words, "--device", "abacus", status=2, saying="abacus")


def test_graphs_and_spectra_never_replace_a_model(model):
    Path("other.h5").write_bytes(model.read_bytes())
    for outputs in [["-o", "other.h5"], ["-o", "new.g6", "--spectra", "other.h5"]]:
        refused("sample", model, "-n", 1, *outputs, status=2, saying="other.h5 is a model file")


def test_train_checks_its_files_first():
    refused("train", "data.g6", "-o", "no/model.h5", status=1, saying="no/model.h5", timeout=20)
    refused(*TRAIN, "--resume", status=1, saying="nothing to resume")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_a_model_and_a_checkpoint(stop):
    with training("--time", "1h30m") as process:
        process.send_signal(stop)
        assert "--resume" in process.stderr.read()
        assert process.wait() == 1
    assert sample("model.h5")
    assert sample(CHECKPOINT)
    refused(*TRAIN, "--steps", 1, status=1, saying="unfinished run")


def test_a_resumed_run_ends_as_an_unbroken_one():
    run_length = ["--steps", "24", "--seed", "3"]
    ggsd("train", "data.g6", "-o", "unbroken.h5", *run_length)
    for stop in signal.SIGINT, signal.SIGKILL:
        with training(*run_length) as process:
            process.send_signal(stop)
            assert process.wait() != 0
        ggsd(*TRAIN, "--resume")
        assert not CHECKPOINT.exists()
        assert sample("model.h5") == sample("unbroken.h5")


def test_the_model_is_saved_when_nobody_reads_the_messages():
    with training("--time", "1.5h") as process:
        process.stderr.close()
        process.send_signal(signal.SIGINT)
        assert process.wait() == 1
    assert sample("model.h5")


def test_the_summary_tells_the_share_of_copies():
    write_graphs("data.g6", [nx.path_graph(3)])  # the only tree of its size
    assert "100% of a trial sample copies a training graph" in ggsd(*TRAIN, "--steps", 4).stderr
    trial = json.loads(ggsd("info", "model.h5", "--json").stdout)["trial"]
    assert trial["copies"] == trial["samples"] > 0


def test_fine_tuning(model):
    ggsd(*TRAIN, "--steps", 2, "--from", "community")
    refused(*TRAIN, "--from", "model.h5", status=2, saying="is an input")
    refused(*TRAIN, "--from", "missing.h5", status=1, saying="missing.h5")
    refused(*TRAIN, "--from", "qm9", status=2, saying="lack node_labels")
    refused(*TRAIN, "--from", model, "--width", 32, status=2, saying="another width")


def test_a_log_has_no_progress():
    assert ggsd(*TRAIN, "--steps", 2).stderr.startswith("ggsd: trained for")


def test_progress_is_plain_in_a_log_that_asks_for_it(monkeypatch):
    monkeypatch.setenv("GGSD_PROGRESS", "1")
    write_graphs("held.g6", AWKWARD[-2:])
    log = ggsd(*TRAIN, "--val", "held.g6", "--time", 1).stderr
    assert log.count(" left ") == 1
    assert "\x1b" not in log


def test_progress_is_redrawn_on_a_terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    ours, theirs = pty.openpty()
    shown = b""
    with subprocess.Popen([GGSD, *TRAIN, "--time", "1s"], stderr=theirs) as process:
        os.close(theirs)
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert process.returncode == 0
    assert b" left " in shown
    assert shown.split(b"\r\x1b[K")[-1].startswith(b"ggsd: trained for")


def test_conditioning_from_the_command_line(model):
    write_graphs("ring.g6", [nx.cycle_graph(9)])
    like = ["--like", "ring.g6"]
    first_two = sample(model, *like, "--eigenvectors", 2)
    assert {len(graph) for graph in read_graphs("new.g6")} == {9}
    assert sample(model, *like, "--eigenvectors", "2,1") == first_two
    assert sample(model, *like, "--eigenvectors", "1-2") == first_two
    assert sample(model, *like, "--eigenvectors", "2-3") != first_two

    write_graphs("star.g6", [nx.star_graph(8)])
    listed = sample(model, "--eigenvalue-list", "1, 1,1,1.0", "--nodes", 9)
    assert sample(model, "--like", "star.g6", "--eigenvalues") == listed

    sample(model, "--keep", "ring.g6", "--nodes", 14)
    for graph in read_graphs("new.g6"):
        assert nx.utils.graphs_equal(graph.subgraph(range(9)), nx.cycle_graph(9))

    words = ["sample", model, "-n", 1, "-o", "new.g6"]
    for choice in ["0", "1,", "3-2", "1;2", "-1", ""]:
        refused(*words, *like, f"--eigenvectors={choice}", status=2, saying="--eigenvectors")
    refused(*words, "--eigenvalue-list", "1;2", status=2, saying="--eigenvalue-list")
    refused(
        "sample", model, "-n", 1, "-o", "ring.g6", "--keep", "ring.g6", status=2, saying="ring.g6"
    )


def test_the_full_spectrum_of_a_donor_decodes_to_it_by_threshold():
    ggsd(*TRAIN, "--steps", 2, "-k", "full", "--spectrum", "largest", "--width", 32, "--depth", 2)
    facts = json.loads(ggsd("info", "model.h5", "--json").stdout)
    assert (facts["k"], facts["spectrum_end"]) == (13, "largest")
    assert (facts["denoiser"]["width"], facts["denoiser"]["layers"]) == (32, 2)
    write_graphs("donors.g6", AWKWARD[-4:] * 3)
    like = ["--like", "donors.g6", "--eigenvalues", "--eigenvectors", 13]
    assert sample("model.h5", *like, "--decode", "threshold") == Path("donors.g6").read_bytes()


def test_molecules_are_completed_and_asked_for_by_property():
    Path("data.csv").write_text("smiles,mass\nCCO,46\nCC=O,44\nCCCO,60\nC1CC1N,57\nCCCCCO,88\n")
    ggsd("train", "data.csv", "-o", "model.h5", "--steps", 2)
    assert "connected, planar, valences" in ggsd("info", "model.h5").stdout
    words = ["sample", "model.h5", "-n", 8, *QUICKLY]
    result = ggsd(*words, "-o", "new.smi", "--scaffold", "C1CC1", "--property", "mass=60")
    assert "samples repaired" in result.stderr
    molecules = [Chem.MolFromSmiles(line) for line in Path("new.smi").read_text().split()]
    assert [m.HasSubstructMatch(Chem.MolFromSmiles("C1CC1")) for m in molecules] == [True] * 8
    refused(*words, "-o", "new.g6", status=2, saying="node labels")
    refused(*words, "-o", "new.smi", "--scaffold", "CS", status=2, saying="no node label 'S'")
    refused(*words, "-o", "new.smi", "--property", "mass", status=2, saying="--property takes")


@pytest.mark.parametrize(("words", "blur"), [([], 2), (["--drop", "labels"], 0.8)])
def test_node_labels_get_a_layout_too_blurred_to_overrule_them(words, blur):
    Path("data.smi").write_text("CCO\nCC=O\nC1CC1N\n")
    ggsd("train", "data.smi", "-o", "model.h5", "--steps", 2, *words)
    facts = json.loads(ggsd("info", "model.h5", "--json").stdout)
    assert facts["predictor"]["blur"] == pytest.approx(blur)


def test_the_paper_preset(model):
    shape = ["--width", 48, "--depth", 1, "--predictor-width", 64, "--predictor-depth", 2]
    ggsd(*TRAIN, "--steps", 2, "--preset", "paper", *shape)
    facts = json.loads(ggsd("info", "model.h5", "--json").stdout)
    assert (facts["preset"], facts["k"], facts["denoiser"]["heads"]) == ("paper", 8, 3)
    assert (facts["predictor"]["width"], facts["predictor"]["layers"]) == (64, 2)

    def spectra(*words):
        words = ["-o", "new.g6", "--spectra", "new.h5", "--denoiser-steps", 5, *words]
        ggsd("sample", "model.h5", "-n", 6, *words)
        return Path("new.h5").read_bytes()

    usual = spectra()
    assert spectra("--sampler", "ddim", "--best-of", 4) == usual
    assert len({usual, spectra("--sampler", "ddpm"), spectra("--best-of", 1)}) == 3

    words = ["-n", 1, "-o", "new.g6"]
    refused("sample", model, *words, "--sampler", "ddpm", status=2, saying="paper preset")
    refused("sample", "model.h5", *words, "--nodes", 513, status=1, saying="at most 512")
    refused(*TRAIN, "--predictor-width", 48, status=2, saying="multiple of 32")


def test_too_many_eigenpairs_for_a_model():
    refused(*TRAIN, "-k", 257, status=1, saying="the most for a model is 256")
    write_graphs("data.g6", [nx.path_graph(258)])
    refused(*TRAIN, "-k", "full", status=1, saying="full spectrum of these graphs has 257")


@pytest.mark.parametrize("line", ["", "--qr", "--decode noise", "--decode threshold"])
def test_generated_spectra_score_as_by_numpy(model, line):
    words = ["--nodes", 11, *line.split()]
    assert sample(model, *words) == sample(model, *words, "--spectra", "new.h5")
    with h5py.File("new.h5") as file:
        vectors = file["eigenvectors"][:].reshape(12, 11, -1)
    adjacency = np.array([nx.to_numpy_array(graph) for graph in read_graphs("new.g6")])
    images = adjacency.sum(2, keepdims=True) * vectors - adjacency @ vectors
    errors = vectors.swapaxes(1, 2) @ vectors - np.eye(vectors.shape[2])

    scores = json.loads(ggsd("score", "new.g6", "data.g6", "--spectra", "new.h5", "--json").stdout)
    rms = np.sqrt((errors**2).mean((1, 2))).mean()
    assert scores["orthogonality"] == pytest.approx(rms, abs=1e-6)
    assert (rms < 1e-6) == (line == "--qr")
    energies = [value for name, value in scores.items() if name.startswith("dirichlet_")]
    np.testing.assert_allclose(energies, (vectors * images).sum(1).mean(0), atol=1e-10)


def test_misplaced_spectra(model):
    words = ["sample", model, "-n", 1, "-o", "new.g6", "--spectra"]
    refused(*words, "new.g6", status=2, saying="use .h5")
    refused(*words, model, status=2, saying="is an input")
    refused(*words, "no/new.h5", status=1, saying="no/new.h5")
    sample(model, "--spectra", "new.h5")
    refused("score", "data.g6", "data.g6", "--spectra", "new.h5", status=2, saying="belongs to")
