"""hessian, structure-tensor and frangi; holes; and --frame world."""

import re

import nibabel
import nrrd
import numpy as np
import pytest
import SimpleITK as sitk
import tifffile
from numpy.testing import assert_allclose, assert_array_equal

GDAL_NODATA = 42113


def channels_first(path):
    return np.moveaxis(sitk.GetArrayFromImage(sitk.ReadImage(path)), -1, 0)


@pytest.mark.parametrize("extension", ["nrrd", "mha", "nii"])
@pytest.mark.parametrize(
    ("line", "order"),
    [
        ("hessian --result eigenvalues", [0, 1, 2]),
        ("structure-tensor --rho 1 --result eigenvector2", [2, 1, 0]),
    ],
)
def test_itk_reads_the_components_in_its_own_order(stencl, noise, line, order, extension):
    planes = stencl.apply(line, noise(5, 6, 7))
    stencl(f"{line} in.npy out.{extension}")
    assert_array_equal(channels_first(f"out.{extension}"), planes[order])


@pytest.mark.parametrize(
    ("rank", "upper", "lower"),
    [(2, [2, 1, 0], [2, 1, 0]), (3, [5, 4, 2, 3, 1, 0], [5, 4, 3, 2, 1, 0])],
)
def test_files_hold_a_symmetric_tensor(stencl, noise, rank, upper, lower):
    planes = stencl.apply("hessian", noise(*(5, 6, 7)[:rank]))
    for extension in ("mha", "nrrd", "nii"):
        stencl(f"hessian in.npy out.{extension}")
    assert_array_equal(channels_first("out.mha"), planes[upper])
    data, header = nrrd.read("out.nrrd", index_order="C")
    assert header["kinds"][0] == f"{rank}D-symmetric-matrix"
    assert_array_equal(np.moveaxis(data, -1, 0), planes[upper])
    nifti = nibabel.load("out.nii")
    assert nifti.header.get_intent()[:2] == ("symmetric matrix", (rank,))
    assert_array_equal(nifti.get_fdata().squeeze().T, planes[lower])


@pytest.mark.parametrize("border", ["clamp", "wrap"])
def test_slabs_change_neither_the_default_gamma_nor_a_bit(stencl, noise, border):
    volume = noise(120, 30, 31)
    volume[5, 6, 7] = np.nan
    line = f"frangi --scales 0.6,1 --border {border}"
    strength = stencl.apply(line, volume, "--result strength")
    whole = stencl.apply(line, volume)
    done = stencl(f"{line} in.npy out.npy --max-memory 2M")
    assert_array_equal(np.load("out.npy"), whole)
    gamma = re.search(r"gamma is (\S+)", done.stderr)[1]
    assert float(gamma) == np.nanmax(strength) / 2
    assert_array_equal(stencl.apply(line, volume, f"--gamma {gamma}"), whole)


def test_a_flat_image_has_no_vessels_and_no_gamma(stencl):
    np.save("in.npy", np.full((9, 9), 7.0))
    assert "no point has any strength" in stencl("frangi in.npy out.npy --scales 1").stderr
    assert not np.load("out.npy").any()


def test_a_files_own_mark_is_skipped_where_a_filter_can(stencl):
    ramp = np.tile(np.arange(9, dtype=np.int16) * 3, (8, 1))
    ramp[3:5, 4] = -9999
    tifffile.imwrite("dem.tif", ramp, extratags=[(GDAL_NODATA, "s", 0, "-9999")])
    expected = np.where(ramp < 0, np.nan, 3)
    stencl("sobel dem.tif out.npy --border extrapolate")
    assert_array_equal(np.load("out.npy"), expected)
    assert_array_equal(stencl.apply("sobel --nodata -9999 --border extrapolate", ramp), expected)
    stencl("laplacian dem.tif out.npy --missing spread")
    assert np.isnan(np.load("out.npy")).sum() == 8
    assert "cannot skip" in stencl("laplacian dem.tif out.npy --accuracy 4").stderr
    assert np.isnan(np.load("out.npy")).sum() == 14


@pytest.mark.parametrize("rank", [2, 3])
def test_world_gradients_are_itks(stencl, noise, rank):
    image = sitk.GetImageFromArray(noise(*(5, 6, 7)[:rank]))
    image.SetSpacing((0.5, 2, 1.25)[:rank])
    image.SetDirection(np.linalg.qr(noise(rank, rank, dtype=float))[0].ravel())
    sitk.WriteImage(image, "in.mha")
    stencl("gradient in.mha out.mha --frame world")
    sitk.WriteImage(sitk.Gradient(image, useImageDirection=True), "itk.mha")
    assert_allclose(channels_first("out.mha"), channels_first("itk.mha"), atol=1e-3)


def test_the_worlds_slope_is_true_on_a_sheared_grid(stencl):
    steps = np.array([[1, 0, 0], [0.5, 2, 0], [0.3, 0.9, 1.5]])
    ramp = np.moveaxis(np.indices((5, 6, 7)), 0, -1) @ steps @ [2, -3, 6]
    nrrd.write("in.nrrd", ramp, {"space": "LPS", "space directions": steps})
    done = stencl("sobel in.nrrd out.npy --frame world --border extrapolate")
    assert "sheared" not in done.stderr
    assert_allclose(np.load("out.npy"), 7)
    stencl("gradient in.nrrd out.npy --frame world")
    assert_allclose(np.load("out.npy")[:, 2, 2, 2], [6, -3, 2])
    assert "oblique" in stencl("gradient in.nrrd out.npy --frame world --axes 0,1", status=2).stderr


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("frangi", "--scales"),
        ("frangi --scales 1,-2", "--scales"),
        ("frangi --scales 1 --result eigenvalues", "eigenvalues"),
        ("structure-tensor --rho -1", "--rho"),
        ("hessian --result eigenvector2", "eigenvector2"),
        ("hessian --missing skip", "--missing"),
        ("laplacian --sigma 1 --nodata 0", "nodata"),
        ("sobel --nodata 0 --missing spread", "--nodata"),
        ("sobel --frame patient", "--frame"),
        ("sobel --projection", "--preview"),
    ],
)
def test_wrong_usage_is_named(stencl, noise, line, words):
    np.save("in.npy", noise(4, 5))
    assert words in stencl(f"{line} in.npy out.npy", status=2).stderr
