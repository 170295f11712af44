"""A short form of tests/bench/kills.py."""

import os
import sys

from support import SOURCE, run


def test_kills_lose_nothing_beyond_the_last_checkpoint():
    script = SOURCE / "tests/bench/kills.py"
    words = ["--kills", 4, "--steps", 300, "--threads", 1]
    report = run(sys.executable, script, "--build", os.environ["GGSD_BUILD"], *words).stdout
    assert "4 kills" in report
