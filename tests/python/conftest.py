"""These tests use whichever stencl `import stencl` finds: an installed one, or a build's."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

import stencl

TIMEOUT = 900


@pytest.fixture(autouse=True)
def _host_by_default(monkeypatch):
    # The host back end compiles nothing. Tests of what depends on the device name their own.
    monkeypatch.setenv("STENCL_DEVICE", "host")


@pytest.fixture
def noise():
    generator = np.random.default_rng(1)
    return lambda *shape, dtype=np.float32: generator.uniform(0, 100, shape).astype(dtype)


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parents[2]


@pytest.fixture
def python(tmp_path):
    """Runs a script, or a file with arguments, in a new process, and gives what it printed."""

    def run(script, *arguments, **variables):
        if isinstance(script, str):
            (tmp_path / "script.py").write_text(textwrap.dedent(script))
            script = "script.py"
        done = subprocess.run(
            [sys.executable, script, *arguments],
            cwd=tmp_path,
            env={**os.environ, "PYTHONPATH": str(Path(stencl.__file__).parents[1]), **variables},
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
            check=False,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
