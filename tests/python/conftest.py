import pytest

import ggsd


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def examples():
    return ggsd.dataset("community", 8, seed=0)


@pytest.fixture(scope="session")
def model():
    return ggsd.load("planar")
