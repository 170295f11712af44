"""ggsd-mpi, and the Python package with mpi4py, on two ranks of this machine."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import SOURCE, ggsd, run

BUILD = Path(os.environ["GGSD_BUILD"])
PROGRAM = BUILD / "examples/ggsd-mpi"
MPIRUN = ["mpirun", "-n", "2", "--oversubscribe", "--bind-to", "none"]
SMALL = "--depth 1 --predictor-depth 1 --batch 8 --threads 1 --device cpu:portable"
TRAIN = ["train", "data.g6", *SMALL.split(), "-o"]

pytestmark = pytest.mark.skipif(
    not (shutil.which("mpirun") and PROGRAM.exists()), reason="needs Open MPI when building"
)


@pytest.fixture(autouse=True)
def open_mpi(monkeypatch, scratch):
    for name, value in {
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_pml": "ob1",
        "OMPI_MCA_btl": "self,vader",
        "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
        "OMPI_MCA_mpi_yield_when_idle": "1",
        "ASAN_OPTIONS": "exitcode=99:detect_leaks=0",  # Open MPI frees little
    }.items():
        monkeypatch.setenv(name, value)
    ggsd("dataset", "tree", "-n", 20, "-o", "data.g6")


def losses(model):
    facts = json.loads(ggsd("info", model, "--json").stdout)
    return [facts[name]["validation_loss"] for name in ["denoiser", "predictor"]]


def test_two_ranks_learn_as_one_process():
    result = run(*MPIRUN, PROGRAM, *TRAIN, "two.h5", "--steps", 10, timeout=60)
    assert result.stderr.count("trained for") == 1
    assert sorted(os.listdir()) == ["data.g6", "two.h5"]
    ggsd(*TRAIN, "one.h5", "--steps", 10)
    assert losses("two.h5") == pytest.approx(losses("one.h5"), rel=1e-4)


def test_a_signal_to_any_rank_leaves_a_model_and_a_run_to_resume():
    # Each rank notes its process id, which stays the same through exec.
    noting = ["sh", "-c", 'echo $$ > rank$OMPI_COMM_WORLD_RANK; exec "$@"', "sh", PROGRAM]
    words = [*TRAIN, "model.h5", "--checkpoint-every", "0.01s"]
    with subprocess.Popen([*MPIRUN, *noting, *words], stderr=subprocess.PIPE, text=True) as job:
        try:
            while not Path("model.h5.checkpoint").exists():
                assert job.poll() is None, job.stderr.read()
                time.sleep(0.01)
            os.kill(int(Path("rank1").read_text()), signal.SIGTERM)
            assert "--resume" in job.communicate(timeout=60)[1]
        finally:
            job.terminate()
    ggsd("sample", "model.h5", "-n", 1, "-o", "new.g6")
    run(*MPIRUN, PROGRAM, *words, "--resume", "--steps", 1, timeout=60)
    assert not Path("model.h5.checkpoint").exists()


def test_an_unwritable_output_ends_all_ranks():
    assert (
        "no/model.h5" in run(*MPIRUN, PROGRAM, *TRAIN, "no/model.h5", status=1, timeout=60).stderr
    )


def test_a_failure_is_told_once_by_the_rank_that_had_it():
    words = [PROGRAM, *TRAIN, "model.h5"]
    assert run(*MPIRUN, *words, "--wide", status=2, timeout=60).stderr.count("--wide") == 1
    elsewhere = ["sh", "-c", '[ $OMPI_COMM_WORLD_RANK = 0 ] || cd empty; exec "$@"', "sh"]
    os.mkdir("empty")
    message = run(*MPIRUN, *elsewhere, *words, status=1, timeout=60).stderr
    assert "rank 1: " in message
    assert message.count("data.g6") == 1


SCRIPT = """
import ggsd
from mpi4py import MPI

world = MPI.COMM_WORLD
model = ggsd.train(
    ggsd.read("data.g6"), steps=10, depth=1, predictor_depth=1, batch=8, threads=1,
    device="cpu:portable", rank=world.rank, ranks=world.size,
    all_reduce=lambda values: world.Allreduce(MPI.IN_PLACE, values),
)
model.save(f"rank{world.rank}.h5")
"""


@pytest.mark.skipif(os.environ["GGSD_SANITIZE"] != "none", reason="Python is not sanitized")
def test_python_trains_through_mpi4py(monkeypatch):
    if subprocess.run([sys.executable, "-c", "import mpi4py"], check=False).returncode:
        pytest.skip("needs mpi4py")
    monkeypatch.setenv("PYTHONPATH", str(SOURCE / "lib/python"))
    monkeypatch.setenv("GGSD_LIBRARY", str(BUILD / "lib/libggsd.so"))
    run(*MPIRUN, sys.executable, "-c", SCRIPT, timeout=60)
    ggsd(*TRAIN, "one.h5", "--steps", 10)
    assert losses("rank0.h5") == losses("rank1.h5") == pytest.approx(losses("one.h5"), rel=1e-4)
