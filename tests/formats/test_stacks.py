"""--stack and --axis-names."""

import itertools
import os
from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image

NAMES = ["s1", "S2", "s03", "s10", "s10b", "s100"]


def write_slices(array, extension):
    os.mkdir("scan")
    paths = [f"scan/{name}{extension}" for name in NAMES]
    for path, plane in zip(paths, array, strict=True):
        if extension == ".npy":
            np.save(path, plane)
        else:
            sitk.WriteImage(sitk.GetImageFromArray(plane, isVector=plane.ndim > 2), path)
    return paths


@pytest.mark.parametrize("extension", [".png", ".tif", ".npy", ".mhd", ".nii.gz"])
def test_a_folder_or_a_list_in_natural_order(files, values, extension):
    array = values((6, 40, 50), "u2")
    paths = write_slices(array, extension)
    files.check("scan", array, "--stack", time_axes=0)
    files.check("--stack", array, *sorted(paths, reverse=True))
    np.save("whole.npy", array)
    slabs = ["--border", "wrap", "--max-memory", "4M"]
    expected = files.result("sobel", "whole.npy", *slabs)
    assert_array_equal(files.result("sobel", "scan/", "--stack", *slabs), expected)


def test_slices_of_colour_and_of_raw_data(files, values):
    array = values((6, 4, 5, 3))
    write_slices(array, ".png")
    files.check("scan", array, "--stack", rgb=True)
    os.mkdir("raw")
    for index, plane in enumerate(array):
        plane.tofile(f"raw/slice.{8 + index}")
    files.check("raw", array, "--stack", "--raw", "4x5x3:uint8", "--axis-names", "yxc", channels=3)


def test_what_else_a_scanner_leaves_is_left_out(files, values):
    array = values((6, 4, 5))
    write_slices(array, ".tif")
    Path("scan/._s1.tif").write_text("from a Mac")
    os.mkdir("scan/old")
    assert files.notes("scan", "--stack") == ""
    Path("scan/scan.log").write_text("[System]")
    assert "scan/scan.log" in files.notes("scan", "--stack")
    files.check("scan", array, "--stack")


@pytest.mark.parametrize(
    ("shape", "dtype"), [((5, 4), "u1"), ((4, 5), "u2"), ((4, 5, 3), "u1"), ((2, 4, 5), "u1")]
)
def test_a_slice_of_another_size_or_type_is_refused_by_name(files, values, shape, dtype):
    paths = write_slices(values((6, 4, 5)), ".tif")
    tifffile.imwrite(paths[4], values(shape, dtype))
    files.refuses("scan", paths[4], "--stack")


def test_the_origins_of_slices_give_their_distance(files, values):
    array = values((6, 4, 5))
    volume = sitk.GetImageFromArray(array)
    volume.SetSpacing((0.5, 0.25, 3))
    volume.SetOrigin((7, 8, 9))
    os.mkdir("scan")
    for z in range(6):
        sitk.WriteImage(volume[:, :, z : z + 1], f"scan/{5 - z}.mha")
    files.check("scan", array[::-1], "--stack", spacing=[3, 0.25, 0.5], origin=[7, 8, 24])
    assert files.info("scan", "--stack")["directions"][0] == [0, 0, -1]
    os.remove("scan/3.mha")
    assert "unevenly from scan/4.mha" in files.notes("scan", "--stack")


def test_an_unknown_distance_is_noted(files, values):
    os.mkdir("scan")
    for z in range(2):
        tifffile.imwrite(f"scan/{z}.tif", values((4, 5)), resolution=(2e4, 2e4), resolutionunit=3)
    assert "--spacing" in files.notes("scan", "--stack")
    assert files.info("scan", "--stack")["spacing"] == [1, 0.5, 0.5]


def test_a_stack_never_replaces_a_slice(files, values):
    paths = write_slices(values((6, 4, 5)), ".png")
    before = [Path(path).read_bytes() for path in paths]
    assert paths[-1] in files.run("convert", "--stack", *paths, status=2).stderr
    files.run("convert", "--stack", "scan", "out.npy", "--preview", paths[2], status=2)
    files.run("convert", "--stack", *paths, "scan", status=2)
    assert [Path(path).read_bytes() for path in paths] == before


def test_a_folder_needs_the_option_and_some_files(files):
    os.mkdir("scan")
    files.refuses("scan", "--stack")
    files.refuses("scan", "no files", "--stack")


@pytest.mark.parametrize("order", "CF")
def test_axis_names_in_every_order(files, values, order):
    array = values((2, 3, 4, 5), "i2")
    np.save("a.npy", np.asarray(array, order=order))
    for names in map("".join, itertools.permutations("tcyx")):
        expected = array.transpose([names.index(name) for name in "tyxc"])
        channels = expected.shape[-1]
        files.check("a.npy", expected, "--axis-names", names, time_axes=1, channels=channels)


def test_spacing_stays_with_its_stored_axis(files, values):
    array = values((4, 5, 6))
    image = sitk.GetImageFromArray(array)
    image.SetSpacing((0.5, 0.25, 3))
    sitk.WriteImage(image, "a.mha")
    files.check("a.mha", array.T, "--axis-names", "xyz", spacing=[0.5, 0.25, 3])
    assert files.info("a.mha", "--axis-names", "xyz")["directions"] == np.eye(3).tolist()


def test_wrong_axis_names(files, values):
    np.save("a.npy", values((4, 5, 6)))
    files.refuses("a.npy", "z = 4, y = 5, x = 6", "--axis-names", "yx")
    for names in ("zyq", "yyx", "tcc"):
        assert "letters" in files.run("info", "a.npy", "--axis-names", names, status=2).stderr


@pytest.mark.parametrize("last", [3, 4])
def test_an_array_that_may_be_a_colour_picture_is_noted(files, values, last):
    array = values((6, 7, last))
    np.save("a.npy", array)
    assert "as a volume" in files.run("sobel", "a.npy", "out.npy").stderr
    for settled in (["--axes", "0,1"], ["--axis-names", "zyx"], ["--axis-names", "yxc"]):
        assert files.run("sobel", "a.npy", "out.npy", *settled).stderr == ""
    Image.fromarray(array[..., :3]).save("a.png")
    assert_array_equal(np.load("out.npy")[..., :3], files.result("sobel", "a.png"))
    np.save("a.npy", values((6, 7, 5)))
    assert files.run("sobel", "a.npy", "out.npy").stderr == ""
