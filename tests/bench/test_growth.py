"""The script that times files in far orders makes the files that it says, and reports on each."""

import argparse
import os
import subprocess
import sys

import nrrd
import numpy as np

import growth

COMMAND = os.environ["STENCL_COMMAND"]


def test_its_files(tmp_path):
    growth.write_diffusion_volume(tmp_path / "a.nrrd", [3, 4, 5], 6)
    array, header = nrrd.read(str(tmp_path / "a.nrrd"), index_order="C")
    assert (array.shape, header["encoding"], header["kinds"][-1]) == ((6, 3, 4, 5), "gzip", "list")
    paths = tmp_path / "c.npy", tmp_path / "f.npy"
    growth.write_in_both_orders(argparse.Namespace(stencl=COMMAND, shape="3x4x5"), *paths)
    assert [np.isfortran(np.load(path)) for path in paths] == [False, True]


def test_its_report(tmp_path):
    tiny = ["--volume", "3x4x5", "--shape", "6x7x8", "--repeats", "1", "--folder", tmp_path]
    command = [sys.executable, growth.__file__, "--stencl", COMMAND, *tiny]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.stderr == ""
    assert done.stdout.count("times as long") == 4
    assert done.returncode == ("MISSED" in done.stdout)
    assert os.listdir(tmp_path) == []
