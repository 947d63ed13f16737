"""NIfTI, NRRD, MetaImage and npy, against SimpleITK, nibabel, pynrrd and NumPy."""

import gzip
import itertools
import struct
from pathlib import Path

import nibabel
import nrrd
import numpy as np
import pytest
import SimpleITK as sitk

VOLUMES = [".nrrd", ".nhdr", ".mha", ".mhd", ".nii", ".nii.gz"]
TYPES = ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8"]


def placed(array, dimensions, seed=0):
    """An image that is rotated, and for odd seeds mirrored too."""
    image = sitk.GetImageFromArray(array, isVector=array.ndim > dimensions)
    spatial = min(dimensions, 3)
    rotation, _ = np.linalg.qr(np.random.default_rng(seed).normal(size=(spatial, spatial)))
    rotation[:, 0] *= np.sign(np.linalg.det(rotation)) * (-1) ** seed
    direction = np.eye(dimensions)
    direction[:spatial, :spatial] = rotation
    image.SetDirection(direction.ravel())
    image.SetSpacing([0.7, 1.366, 2.5, 4][:dimensions])
    image.SetOrigin([-10.5, 20, 3.25, 8][:dimensions])
    return image


def assert_same_place(found, expected):
    assert found.GetSize() == expected.GetSize()
    for getter in ("GetSpacing", "GetOrigin", "GetDirection"):
        assert getattr(found, getter)() == pytest.approx(getattr(expected, getter)(), abs=1e-5)


def assert_same_image(path, expected):
    found = sitk.ReadImage(path)
    assert_same_place(found, expected)
    assert found.GetPixelID() == expected.GetPixelID()
    np.testing.assert_array_equal(sitk.GetArrayFromImage(found), sitk.GetArrayFromImage(expected))


@pytest.mark.parametrize("source", VOLUMES)
@pytest.mark.parametrize(("dimensions", "channels"), [(2, 1), (2, 2), (3, 1), (3, 3), (4, 1)])
def test_images_cross_formats_with_their_geometry(files, values, source, dimensions, channels):
    shape = (2, 3, 4, 5)[-dimensions:] + (channels,) * (channels > 1)
    image = placed(values(shape, "f4"), dimensions, seed=VOLUMES.index(source))
    sitk.WriteImage(image, "in" + source, useCompression=channels > 1)
    for target in VOLUMES:
        files.convert("in" + source, "out" + target)
        assert_same_image("out" + target, image)


@pytest.mark.parametrize("dtype", TYPES)
def test_types(files, values, dtype):
    array = values((3, 4, 5), dtype)
    np.save("in.npy", array)
    for extension in (".nrrd", ".mha", ".nii"):
        image = sitk.GetImageFromArray(array)
        sitk.WriteImage(image, "in" + extension)
        files.check("in" + extension, array)
        files.convert("in.npy", "out" + extension)
        assert_same_image("out" + extension, image)


@pytest.mark.parametrize("extension", VOLUMES)
@pytest.mark.parametrize("dimensions", [2, 3])
def test_a_gradient_is_the_vector_image_of_itk(files, values, extension, dimensions):
    image = placed(values((3, 4, 5)[-dimensions:], "f4"), dimensions)
    sitk.WriteImage(image, "in.mha")
    files.run("gradient", "in.mha", "gradient" + extension)
    found = sitk.ReadImage("gradient" + extension)
    assert_same_place(found, image)
    expected = sitk.GetArrayFromImage(sitk.Gradient(image, useImageDirection=False))
    np.testing.assert_allclose(sitk.GetArrayFromImage(found), expected, atol=1e-5)


def test_both_nifti_transforms_hold_every_axis_order(files, values):
    for order, signs in itertools.product(
        itertools.permutations(range(3)), [(1, 1, 1), (-1, 1, 1), (-1, -1, 1), (1, -1, -1)]
    ):
        affine = nibabel.affines.from_matvec(np.eye(3)[:, order] * signs * (1, 2, 3), (4, 5, 6))
        image = nibabel.Nifti1Image(values((2, 3, 4)), None)
        image.set_qform(affine, "mni")
        image.to_filename("in.nii")
        files.convert("in.nii", "middle.nrrd")
        files.convert("middle.nrrd", "out.nii")
        header = nibabel.load("out.nii").header
        for found, code in (header.get_qform(coded=True), header.get_sform(coded=True)):
            np.testing.assert_allclose(found, affine, atol=2e-3)
            assert code == 1


def test_a_sheared_grid_keeps_its_sform(files, values):
    affine = np.array([[2, 0, 0.5, 1], [0, 2, 0, 2], [0, 0, 3, 3], [0, 0, 0, 1]])
    nibabel.Nifti1Image(values((2, 3, 4)), affine).to_filename("in.nii")
    files.convert("in.nii", "middle.nrrd")
    files.convert("middle.nrrd", "out.nii")
    np.testing.assert_allclose(nibabel.load("out.nii").affine, affine, atol=1e-6)


def test_a_tilted_slice_is_kept_or_the_loss_is_noted(files, values):
    affine = np.array([[2, 0, 0, 1], [0, 0, 1, 2], [0, 3, 0, 3], [0, 0, 0, 1]])
    nibabel.Nifti1Image(values((3, 4)), affine).to_filename("in.nii")
    assert "origin, direction" in files.convert("in.nii", "out.mha")
    assert files.convert("in.nii", "out.nrrd") == ""
    header = nrrd.read_header("out.nrrd")
    np.testing.assert_allclose(header["space directions"], [[-2, 0, 0], [0, 0, 3]])
    np.testing.assert_allclose(header["space origin"], [-1, -2, 3])


@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image])
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("path", ["a.nii", "A.NII.GZ"])
def test_nifti_variants(files, values, kind, order, path):
    array = values((5, 4, 3, 2, 3), "f4")
    array[1, 2] = np.nan
    image = kind(array, np.diag([1.5, 2, 3, 1]), kind.header_class(endianness=order))
    image.header.set_xyzt_units("micron", "msec")
    image.header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", b"x" * 99))
    image.to_filename(path)
    expected = array.transpose(3, 2, 1, 0, 4)
    files.check(path, expected, spacing=[1, 3, 2, 1.5], unit="um", time_unit="ms", time_axes=1)


def test_nifti_scaling_and_gzip_members(files, values):
    array = values((5, 4, 3), "i2")
    data = bytearray(nibabel.Nifti1Image(array, np.eye(4)).to_bytes())
    for slope, expected in ((0.5, array * 0.5 + 7), (0, array), (np.nan, array)):
        struct.pack_into("=ff", data, 112, slope, 7)
        Path("a.nii.gz").write_bytes(gzip.compress(data[:400]) + gzip.compress(data[400:]))
        files.check("a.nii.gz", expected.T)
        assert files.info("a.nii.gz")["dtype"] == "int16"


def test_nifti_colours_and_long_axes(files, values):
    array = values((2, 40000, 3))
    nrrd.write("in.nrrd", array.T, {"kinds": ["RGB-color", "space", "space"]})
    files.convert("in.nrrd", "out.nii")
    image = nibabel.load("out.nii")
    assert isinstance(image, nibabel.Nifti2Image)
    np.testing.assert_array_equal(np.asanyarray(image.dataobj)["G"].T, array[..., 1])


def test_nifti_that_is_not_supported(files):
    nibabel.Nifti1Image(np.zeros((2, 2), "c8"), None).to_filename("complex.nii")
    files.refuses("complex.nii", "complex64")
    nibabel.Nifti1Image(np.zeros((2,) * 6, "f4"), None).to_filename("six.nii")
    files.refuses("six.nii", "sixth")
    image = nibabel.Nifti1Image(np.zeros((2, 2, 2), "f4"), None)
    data = bytearray(image.to_bytes())
    struct.pack_into("=3h", data, 42, 30000, 30000, 30000)
    Path("huge.nii.gz").write_bytes(gzip.compress(data))
    files.refuses("huge.nii.gz", "claims")


@pytest.mark.parametrize("encoding", ["raw", "gzip", "ascii"])
@pytest.mark.parametrize("channel_axis", range(4))
def test_nrrd_channels_on_any_axis(files, values, encoding, channel_axis):
    array = values((5, 60, 70, 3), ">i2")
    kinds = ["domain"] * 3
    kinds.insert(3 - channel_axis, "vector")
    stored = np.moveaxis(array, 3, channel_axis)
    nrrd.write("a.nrrd", stored.T, {"kinds": kinds, "encoding": encoding}, compression_level=1)
    files.check("a.nrrd", array, channels=3)


@pytest.mark.parametrize("dtype", [*TYPES, ">u2", ">f8", "?", "f2"])
def test_npy_keeps_every_type_in_either_order(files, values, dtype):
    array = values((3, 1, 4, 5), dtype)
    for version, order in (((1, 0), "C"), ((2, 0), "F"), ((3, 0), "F")):
        with open("a.npy", "wb") as file:
            np.lib.format.write_array(file, np.asarray(array, order=order), version)
        files.check("a.npy", array)


@pytest.mark.parametrize("shape", [(70, 90, 110), (3, 700001), (700001, 3), (20000, 7, 9)])
def test_fortran_order_beyond_one_block(files, values, shape):
    array = values(shape, "u2")
    np.save("a.npy", np.asfortranarray(array))
    files.check("a.npy", array)


def test_raw(files, values):
    array = values((3, 4, 5), ">i2")
    array.tofile("in.bin")
    files.convert("in.bin", "out.raw", "--raw", "3x4x5:int16:be")
    np.testing.assert_array_equal(np.fromfile("out.raw", "i2"), array.ravel())
