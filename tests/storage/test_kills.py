import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).resolve().parents[1]
KILLS = 200


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL")
def test_a_killed_bot_keeps_what_it_acknowledged_and_nothing_by_half(tmp_path):
    run = subprocess.run(
        [sys.executable, "-m", "storage.kills", tmp_path, str(KILLS)],
        env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, (TESTS.parent, TESTS)))},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr[-4000:]
    counts = json.loads(run.stdout.splitlines()[-1])
    print(counts)
    assert counts["kills"] == KILLS
    for met in ("acknowledged", "between writes", "within a source", "while migrating"):
        assert counts[met], met
