"""Files too large to hold, whose stored order is far from the image's."""

import os
import resource

import nibabel
import nrrd
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal

SLABS = ["--axes", "0,1,2", "--border", "wrap", "--max-memory", "24M", "--dtype", "int16"]


def assert_filters_as(files, path, array):
    np.save("plain.npy", np.ascontiguousarray(array))
    expected = files.result("laplacian", "plain.npy", *SLABS)
    assert_array_equal(files.result("laplacian", path, *SLABS), expected)
    assert set(os.listdir()) == {path, "plain.npy", "read.npy"}


@pytest.mark.parametrize("encoding", ["raw", "gzip"])
@pytest.mark.parametrize("channels", [5, 72])
def test_channels_as_the_slowest_axis(files, values, encoding, channels):
    array = values((channels, 1500 // channels, 61, 67), "i2") // 4096
    header = {"kinds": ["space"] * 3 + ["list"], "encoding": encoding}
    nrrd.write("a.nrrd", array.T, header, compression_level=1)
    assert_filters_as(files, "a.nrrd", np.moveaxis(array, 0, 3))


def test_long_vectors_in_gzipped_nifti(files, values):
    array = values((67, 61, 40, 1, 40))
    nibabel.Nifti1Image(array, np.eye(4)).to_filename("a.nii.gz")
    assert_filters_as(files, "a.nii.gz", array[:, :, :, 0].transpose(2, 1, 0, 3))


@pytest.mark.parametrize(
    "shape", [(130, 211, 223), (45, 50, 61, 47), (9, 70, 5003), (900, 3, 1000)]
)
def test_fortran_order(files, values, shape):
    array = values(shape, "i2") // 16
    np.save("a.npy", np.asfortranarray(array))
    files.check("a.npy", array)
    assert_filters_as(files, "a.npy", array)


def test_blocks_that_are_read_ahead(files, values):
    """Wider results make slabs smaller than blocks."""
    array = values((40, 400, 500), "u1")
    np.save("a.npy", np.asfortranarray(array))
    assert_array_equal(files.result("convert", "a.npy", "--dtype", "float32"), array)


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4", "f8"])
def test_whole_and_cut_tiles_of_each_size_of_element(files, values, dtype):
    array = values((70, 3, 101), dtype)
    np.save("a.npy", np.asfortranarray(array))
    files.check("a.npy", array)


@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, -1), (8, 1)])
def test_a_large_turned_picture(files, values, orientation, turns):
    array = values((1301, 1409, 3))
    tifffile.imwrite("a.tif", array, extratags=[(274, "H", 1, orientation)], rowsperstrip=7)
    files.check("a.tif", np.rot90(array, turns))
    planes = {"photometric": "rgb", "planarconfig": "separate"}
    tifffile.imwrite(
        "a.tif", np.moveaxis(array, 2, 0), extratags=[(274, "H", 1, orientation)], **planes
    )
    files.check("a.tif", np.rot90(array, turns))


def test_no_room_for_the_scratch_file(files, values):
    np.save("a.npy", np.asfortranarray(values((130, 211, 223), "f4")))

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10 << 20, 10 << 20))

    words = ["convert", "a.npy", "out.npy", "--dtype", "uint8"]
    assert "scratch file" in files.run(*words, status=1, preexec_fn=limit).stderr
    assert os.listdir() == ["a.npy"]
