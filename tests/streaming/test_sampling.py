"""Long runs of `ggsd sample`: shards, memory, pipes, progress and signals."""

import gzip
import os
import pty
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import h5py
import numpy as np
import pytest
from support import GGSD, SOURCE, ggsd, refused, run, snapshot

STEPS = ["--denoiser-steps", "1", "--predictor-steps", "1"]
QM9 = ["sample", SOURCE / "examples/models/qm9.h5", *STEPS]
QUICK = [*QM9, "--unconstrained", "--threads", "1"]
SMALL_CHUNKS = ["--batch", "1"]  # of 64 graphs
ENDLESS = [GGSD, *QUICK, "-n", "4000000000"]

# A child's peak starts from its parent's size, so the parent is a small one.
PEAK = """import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_maxrss)
sys.exit(status != 0)"""


@contextmanager
def running(*words, **options):
    with subprocess.Popen(words, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None
        time.sleep(0.001)


def counter(process, file, name):
    lines = Path(f"/proc/{process.pid}/{file}").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(name))


def sample(*words):
    return ggsd(*words, "-o", "-").stdout


def test_shards_join_into_the_whole_run():
    """The rules repair many of these, and the run is longer than a chunk."""
    whole = sample(*QM9, "--seed", 3, "-n", 200, "--threads", 1, *SMALL_CHUNKS)
    shards = [(0, 1, 1), (1, 120, 2), (121, 79, 3)]
    assert whole == "".join(
        sample(*QM9, "--seed", 3, "--first", first, "-n", count, "--threads", threads)
        for first, count, threads in shards
    )
    assert len(set(whole.split())) > 100


def test_shards_take_their_donors_in_turn_and_join_when_gzipped():
    ggsd("dataset", "community", "-n", 3, "-o", "donors.g6")
    words = ["sample", SOURCE / "examples/models/community.h5", *STEPS]
    words += ["--like", "donors.g6", "--eigenvalues", "--spectra"]
    for name, first, count in ("all", 0, 7), ("a", 0, 2), ("b", 2, 5):
        ggsd(*words, f"{name}.h5", "--first", first, "-n", count, "-o", f"{name}.s6.gz")
    whole, a, b = (Path(f"{name}.s6.gz").read_bytes() for name in ("all", "a", "b"))
    assert gzip.decompress(a + b) == gzip.decompress(whole)
    whole, a, b = (h5py.File(f"{name}.h5")["eigenvectors"][:] for name in ("all", "a", "b"))
    assert np.array_equal(np.concatenate([a, b]), whole)


def test_a_far_shard_is_of_other_graphs():
    firsts = [0, 2**32, 2**63 - 1]
    assert len({sample(*QUICK, "-n", 5, "--first", first) for first in firsts}) == len(firsts)
    refused(*QUICK, "-n", 1, "-o", "x.smi", "--first", 2**63, status=2, saying="below 2^63")


def test_spectra_stay_with_their_graphs_across_chunks():
    ggsd(*QUICK, *SMALL_CHUNKS, "-n", 150, "-o", "graphs.h5", "--spectra", "spectra.h5")
    graphs, spectra = h5py.File("graphs.h5"), h5py.File("spectra.h5")
    assert len(spectra["edge_counts"]) == 150
    assert np.array_equal(spectra["node_offsets"], graphs["node_offsets"])
    assert np.array_equal(spectra["edge_counts"], np.diff(graphs["edge_offsets"]))


@pytest.mark.skipif(os.environ["GGSD_SANITIZE"] != "none", reason="freed memory is held back")
@pytest.mark.parametrize("output", ["x.smi", "x.h5 --spectra y.h5"])
def test_memory_does_not_grow_with_the_count(output):
    """Holding the 15,000 more graphs would take several megabytes."""

    def peak_kilobytes(count):
        words = [GGSD, *QUICK, "-n", count, "-o", *output.split()]
        return int(run(sys.executable, "-S", "-c", PEAK, *words).stdout)

    assert peak_kilobytes(17_000) < peak_kilobytes(2000) + 1500


def test_a_pipe_gets_graphs_early_and_can_end_the_run():
    with running(*ENDLESS, *SMALL_CHUNKS, "-o", "-", stdout=subprocess.PIPE, text=True) as process:
        first = process.stdout.readline()
        process.stdout.close()
        assert process.wait() == -signal.SIGPIPE
    assert first == sample(*QUICK, "-n", 1)


def test_a_full_standard_output_ends_the_run():
    with open("/dev/full", "w") as full:
        result = subprocess.run([*ENDLESS, "-o", "-"], stdout=full, stderr=subprocess.PIPE)
    assert result.returncode == 1
    assert result.stderr == b"ggsd: cannot write to standard output: No space left on device\n"


def test_only_a_long_table_for_a_pipe_needs_tmpdir(monkeypatch):
    monkeypatch.setenv("TMPDIR", "absent")
    assert sample(*QUICK, "-n", 3, "--output-format", "csv").startswith("smiles\n")
    refused(
        *ENDLESS[1:],
        "-o",
        "-",
        "--output-format",
        "csv",
        status=1,
        saying="temporary file in absent",
    )


def test_a_terminal_shows_progress(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("GGSD_PROGRESS", raising=False)
    words = [*QUICK, *SMALL_CHUNKS, "-n", "70", "-o", "x.smi"]
    assert ggsd(*words).stderr == ""
    screen, terminal = pty.openpty()
    subprocess.run([GGSD, *words], stderr=terminal, check=True)
    os.close(terminal)
    shown = os.read(screen, 4096).decode()
    assert " left " in shown
    assert "64 of 70 graphs" in shown
    assert shown.endswith("\r\033[K")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("output", ["old.dot", "old.h5 --spectra spectra.h5", "folder/"])
def test_a_signal_leaves_all_as_it_was(output, number):
    for name in "old.dot", "old.h5", "spectra.h5":
        Path(name).write_text("kept")
    before = snapshot()
    default = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with running(*ENDLESS, "-o", *output.split(), preexec_fn=default) as process:
        wait_for(lambda: counter(process, "io", "wchar") > 100_000, process)
        process.send_signal(number)
        assert process.wait() == -number
    assert snapshot() == before
    assert len(os.listdir()) == len(before)


def test_a_signal_waits_for_a_folder_that_is_being_saved():
    with running(
        GGSD, "dataset", "community", "-n", "2000", "-o", "each/", "--output-format", "g6"
    ) as process:
        wait_for(lambda: any(Path().glob("*/0001.g6")), process)
        process.terminate()
        assert process.wait() in (0, -signal.SIGTERM)
    assert os.listdir() == ["each"]
    assert len(os.listdir("each")) == 2000
