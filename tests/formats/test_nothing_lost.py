"""Closed standard streams, and headers that are symbolic links."""

import itertools
import os
from pathlib import Path

import numpy as np
import pytest

PAIRS = [(".mhd", ".raw"), (".nhdr", ".raw"), (".hdr", ".img")]


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "closed", [streams for n in (1, 2, 3) for streams in itertools.combinations(range(3), n)]
)
def test_text_for_a_closed_stream_never_goes_into_a_file(files, closed):
    def close():
        for stream in closed:
            os.close(stream)

    def run_all(**options):
        return [
            files.run("phantom", "a.mhd", "--shape", "8x8x8", "--spacing", "2,1,1", **options),
            files.run("phantom", "a.npy", "--shape", "8x8x8", "--spacing", "2,1,1", **options),
            files.run("sobel", "a.mhd", "b.npy", **options),
        ]

    assert "spacing" in run_all()[1].stderr
    assert files.run("poisson", "a.npy", "u.npy", "--json").stdout
    expected = contents()
    run_all(preexec_fn=close)
    files.run("poisson", "a.npy", "u.npy", "--json", status=int(1 in closed), preexec_fn=close)
    assert contents() == expected


def make_real_pair(files, header):
    os.mkdir("store")
    files.run("phantom", "store/real" + header, "--shape", "4x6")
    os.symlink("store/real" + header, "link" + header)


@pytest.mark.parametrize(("header", "data"), PAIRS)
def test_writing_through_a_link_replaces_the_real_data_too(files, values, header, data):
    make_real_pair(files, header)
    array = values((6, 4), "f4")
    np.save("new.npy", array)
    files.convert("new.npy", "link" + header)
    assert os.path.islink("link" + header)
    assert sorted(os.listdir("store")) == sorted(["real" + header, "real" + data])
    assert not os.path.exists("link" + data)
    files.check("store/real" + header, array)
    files.check("link" + header, array)


@pytest.mark.parametrize(("header", "data"), PAIRS)
def test_a_link_to_each_of_the_two_files(files, values, header, data):
    make_real_pair(files, header)
    os.rename("link" + header, "real" + header)
    os.symlink("store/real" + data, "real" + data)
    array = values((6, 4), "f4")
    np.save("new.npy", array)
    files.convert("new.npy", "real" + header)
    files.check("store/real" + header, array)
    files.check("real" + header, array)


@pytest.mark.parametrize(("header", "data"), PAIRS[:2])
def test_a_file_beside_the_link_is_neither_replaced_nor_read(files, values, header, data):
    make_real_pair(files, header)
    Path("real" + data).write_bytes(bytes(96))
    array = values((6, 4), "f4")
    np.save("new.npy", array)
    files.convert("new.npy", "link" + header)
    assert Path("real" + data).read_bytes() == bytes(96)
    files.check("store/real" + header, array)
    files.check("link" + header, array)


def test_a_link_into_another_pair_is_refused(files):
    make_real_pair(files, ".hdr")
    Path("link.img").write_bytes(bytes(96))
    before = contents()
    assert "store/real.img" in files.run("phantom", "link.hdr", status=1).stderr
    assert contents() == before
