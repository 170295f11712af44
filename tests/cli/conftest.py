import pytest

pytest.register_assert_rewrite("support")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Each test runs in a directory of its own, which holds the awkward graphs as data.g6."""
    from support import AWKWARD, write_graphs

    monkeypatch.chdir(tmp_path)
    write_graphs("data.g6", AWKWARD)
