import os
import subprocess
import sys
from pathlib import Path

from tests.support import ROOT


def test_the_loops_are_right_on_a_processor_without_wide_vectors():
    command = [sys.executable, "-m", "pytest", "-q", Path(__file__).with_name("test_loops.py")]
    environment = os.environ | {"NUMBA_CPU_NAME": "generic"}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
