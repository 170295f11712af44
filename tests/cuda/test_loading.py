"""How the command finds a driver and the GPU module, and what it says when it can't."""

import ctypes.util
import os
import shutil
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ["GGSD_BUILD"])
DRIVER = BUILD / "tests/cuda/libcuda.so.1"


def ggsd(*words, **environment):
    command = [BUILD / "examples/ggsd/ggsd", *words]
    environment = os.environ | environment
    return subprocess.run(command, capture_output=True, text=True, check=False, env=environment)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    directory = tmp_path_factory.mktemp("model")
    data, path = directory / "data.g6", directory / "model.h5"
    assert ggsd("dataset", "community", "-n", "4", "-o", data).returncode == 0
    assert ggsd("train", data, "-o", path, "--steps", "1", "--device", "cpu").returncode == 0
    return path


@pytest.fixture
def sample(model, tmp_path):
    """Samples with libggsd in one directory, beside `module`, and the driver in another."""

    def run(device, module=None, driver=DRIVER, **environment):
        library, system = tmp_path / "library", tmp_path / "system"
        for directory, files in (library, [BUILD / "lib/libggsd.so.0", module]), (system, [driver]):
            directory.mkdir(exist_ok=True)
            for file in filter(None, files):
                shutil.copy(file, directory)
        words = ["sample", model, "-n", "1", "-o", tmp_path / "new.g6", "--device", device]
        return ggsd(*words, LD_LIBRARY_PATH=f"{library}:{system}", **environment)

    return run


@pytest.mark.skipif(bool(ctypes.util.find_library("cuda")), reason="there is an NVIDIA driver")
def test_without_a_driver_nothing_is_loaded_or_said(sample):
    module = BUILD / "lib/libggsd-cuda.so"
    result = sample("auto", module, driver=None, LD_DEBUG="files")
    assert result.returncode == 0
    assert "libcuda.so.1" in result.stderr
    assert not any(word in result.stderr for word in ["libggsd-cuda", "cublas", "using the CPU"])
    result = sample("cuda", module, driver=None)
    assert result.returncode == 1
    assert "needs an NVIDIA driver" in result.stderr


def test_a_missing_module_is_named(sample):
    for device, status in ("auto", 0), ("cuda", 1):
        result = sample(device)
        assert result.returncode == status
        assert "libggsd-cuda.so" in result.stderr
        assert ("using the CPU" in result.stderr) == (device == "auto")


def test_the_real_module_loads_and_rejects_the_stand_in_driver(sample):
    result = sample("cuda", BUILD / "lib/libggsd-cuda.so", LSAN_OPTIONS="detect_leaks=0")
    assert result.returncode == 1
    assert "driver is too old" in result.stderr


def test_a_working_module_is_used_in_silence(sample):
    module = BUILD / "tests/cuda/libggsd-cuda.so"
    for device in "auto", "cuda":
        result = sample(device, module)
        assert result.returncode == 0
        assert "CPU" not in result.stderr
