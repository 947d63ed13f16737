"""Runs the command named by STENCL_COMMAND, in a folder of each test's own."""

import json
import os
import subprocess

import numpy as np
import pytest

TIMEOUT = 600


class Command:
    """Arguments are words in one string, or several strings where one has a space in it."""

    def __init__(self, path):
        self.path = path

    def words(self, line, *more):
        return [self.path, *line.split(), *map(str, more)]

    def __call__(self, line, *more, status=0, env=None, **options):
        done = subprocess.run(
            self.words(line, *more),
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            errors="surrogateescape",
            timeout=TIMEOUT,
            check=False,
            **options,
        )
        assert done.returncode == status, done.stderr
        assert status == 0 or done.stderr.startswith("stencl: ")
        return done

    def json(self, line, *more, **options):
        def refuse(constant):
            raise AssertionError(f"{constant} is not JSON")

        text = self(line, *more, "--json", **options).stdout
        return json.loads(text.encode(), parse_constant=refuse)

    def apply(self, name, array, options=""):
        np.save("in.npy", array)
        self(f"{name} in.npy out.npy {options}")
        return np.load("out.npy")


@pytest.fixture
def stencl(tmp_path, monkeypatch):
    command = Command(os.path.abspath(os.environ["STENCL_COMMAND"]))
    monkeypatch.chdir(tmp_path)
    # The host back end compiles nothing. Tests of what depends on the device name their own.
    monkeypatch.setenv("STENCL_DEVICE", "host")
    return command


@pytest.fixture
def noise():
    generator = np.random.default_rng(1)
    return lambda *shape, dtype=np.float32: generator.uniform(0, 255, shape).astype(dtype)
