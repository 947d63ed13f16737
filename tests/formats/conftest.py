"""Passes files between other programs and the command named by STENCL_COMMAND."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

COMMAND = os.path.abspath(os.environ["STENCL_COMMAND"])


class Files:
    def run(self, *words, status=0):
        done = subprocess.run([COMMAND, *words], capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stderr
        return done

    def convert(self, *words):
        """Gives the notes that the command printed."""
        return self.run("convert", *words).stderr

    def info(self, path):
        return json.loads(self.run("info", path, "--json").stdout)

    def read(self, path):
        Path("read.npy").unlink(missing_ok=True)
        self.convert(path, "read.npy")
        return np.load("read.npy")

    def check(self, path, expected, **described):
        """That stencl finds these values in the file, in this type, and describes it so."""
        found = self.read(path)
        assert found.dtype == expected.dtype.newbyteorder("=")
        assert found.shape == expected.shape
        np.testing.assert_array_equal(found, expected)
        info = self.info(path) if described else {}
        for key, value in described.items():
            assert info[key] == pytest.approx(value), key

    def refuses(self, path, cause):
        message = self.run("convert", path, "refused.npy", status=1).stderr
        assert cause in message.partition(path)[2]
        assert not list(Path().glob("refused*")) + list(Path().glob(".stencl*"))


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("STENCL_DEVICE", "host")
    return Files()


@pytest.fixture
def values():
    """Random values that use every byte of their type."""
    generator = np.random.default_rng(4)

    def make(shape, dtype="u1"):
        native = np.dtype(dtype).newbyteorder("=")
        if native.kind in "fb":
            return generator.normal(size=shape).clip(0 if native.kind == "b" else -9).astype(dtype)
        limits = np.iinfo(native)
        return generator.integers(limits.min, limits.max, shape, native, True).astype(dtype)

    return make
