import re
from functools import partial
from pathlib import Path

import pytest

import ggsd

MANUAL = Path(__file__).resolve().parents[2] / "docs/python.md"


@pytest.mark.filterwarnings("ignore::ggsd.Notice")
def test_every_example_runs(monkeypatch):
    """They run in order, as one program, but with training cut to two steps."""

    def briefly(train, graphs, *, time, **options):
        return train(graphs, steps=2, **options)

    monkeypatch.setattr(ggsd, "train", partial(briefly, ggsd.train))
    examples = re.findall(r"^```python\n(.*?)^```", MANUAL.read_text(), re.MULTILINE | re.DOTALL)
    names = {}
    for example in examples:
        exec(example, names)
    assert Path("new.svg").exists()
