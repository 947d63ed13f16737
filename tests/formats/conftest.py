"""Passes files between other programs and the command named by STENCL_COMMAND."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

COMMAND = os.path.abspath(os.environ["STENCL_COMMAND"])


class Files:
    def run(self, *words, status=0, **options):
        done = subprocess.run(
            [COMMAND, *words], capture_output=True, text=True, check=False, **options
        )
        assert done.returncode == status, done.stderr
        return done

    def convert(self, *words):
        """Gives the notes that the command printed."""
        return self.run("convert", *words).stderr

    def info(self, path, *options):
        return json.loads(self.run("info", path, "--json", *options).stdout)

    def notes(self, path, *options):
        """What the command says on opening the file."""
        return self.run("info", path, *options).stderr

    def result(self, command, path, *options):
        Path("read.npy").unlink(missing_ok=True)
        self.run(command, path, *options, "read.npy")
        return np.load("read.npy")

    def read(self, path, *options):
        return self.result("convert", path, *options)

    def check(self, path, expected, *options, **described):
        """That stencl finds these values in the file, in this type, and describes it so."""
        found = self.read(path, *options)
        assert found.dtype == expected.dtype.newbyteorder("=")
        assert found.shape == expected.shape
        np.testing.assert_array_equal(found, expected)
        info = self.info(path, *options) if described else {}
        for key, value in described.items():
            assert info[key] == pytest.approx(value), key

    def refuses(self, path, cause, *options):
        message = self.run("convert", path, *options, "refused.npy", status=1).stderr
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
