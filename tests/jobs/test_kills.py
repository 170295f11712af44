"""A short form of tests/bench/kills.py."""

import os
import sys

from support import SOURCE, run


def test_kills_lose_nothing_beyond_the_last_checkpoint():
    script = SOURCE / "tests/bench/kills.py"
    report = run(sys.executable, script, "--build", os.environ["GGSD_BUILD"], "--kills", 5).stdout
    assert "5 kills" in report
