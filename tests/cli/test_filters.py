"""Each option reaches the library, and files keep their meaning on the way through."""

from pathlib import Path

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import ndimage

LUMA = [0.299, 0.587, 0.114]


def assert_close(actual, expected):
    assert actual.shape == np.shape(expected)
    assert_allclose(actual, expected, rtol=1e-5, atol=1e-3)


def along(array, weights, axis, **border):
    return ndimage.correlate1d(
        array.astype(float), weights, axis, **(border or {"mode": "nearest"})
    )


def laplacian(array, axes=(0, 1), spacing=(1, 1, 1)):
    return sum(
        along(array, [1, -2, 1], axis) / h**2 for axis, h in zip(axes, spacing, strict=False)
    )


def sobel(array, difference=(-1, 0, 1), smoothing=(1, 2, 1)):
    return np.stack([along(along(array, difference, i), smoothing, 1 - i) for i in (0, 1)])


CASES = {
    "gradient --border extrapolate --spacing 2,0.5": lambda a: np.gradient(a, 2, 0.5),
    "gradient --scheme forward --axes 1": lambda a: [along(a, [0, -1, 1], 1)],
    "gradient --accuracy 4 --result component0": lambda a: along(a, [1, -8, 0, 8, -1], 0) / 12,
    "sobel": lambda a: np.hypot(*sobel(a)) / 8,
    "sobel --norm l1 --spacing 2": lambda a: abs(sobel(a)).sum(0) / 16,
    "sobel --result angle": lambda a: np.arctan2(*sobel(a)),
    "sobel --result components --unnormalized --spacing 2": sobel,
    "sobel --weights scharr": lambda a: np.hypot(*sobel(a, smoothing=(3, 10, 3))) / 32,
    "sobel --size 5": lambda a: np.hypot(*sobel(a, (-1, -2, 0, 2, 1), (1, 4, 6, 4, 1))) / 128,
    "laplacian --border symmetric": ndimage.laplace,
    "laplacian --border wrap,constant --border-value 3": lambda a: (
        along(a, [1, -2, 1], 0, mode="wrap") + along(a, [1, -2, 1], 1, mode="constant", cval=3)
    ),
    "laplacian --scale 2 --offset 5 --max 300 --threshold 20": lambda a: np.where(
        2 * laplacian(a) + 5 <= 20, 0, np.minimum(2 * laplacian(a) + 5, 300)
    ),
}


@pytest.mark.parametrize("line", CASES)
def test_options(stencl, noise, line):
    image = noise(13, 17)
    result = stencl.apply(line, image)
    assert result.dtype == np.float32
    assert_close(result, CASES[line](image))


def test_sigma_is_in_units_of_spacing(stencl, noise):
    image = noise(40, 50)
    result = stencl.apply("gradient --sigma 4,1.5 --spacing 2,0.5 --result component1", image)
    expected = ndimage.gaussian_filter(image, (2, 3), order=(0, 1), mode="nearest") / 0.5
    assert_allclose(result, expected, atol=0.02 * abs(expected).max())


def test_correlate(stencl, noise):
    image, kernel = noise(3, 9, 11), noise(2, 3, dtype=np.int64)
    np.save("k.npy", kernel)
    result = stencl.apply("correlate --kernel k.npy --axes 1,2 --border wrap", image)
    assert_close(result, ndimage.correlate(image, kernel[None], mode="wrap"))
    assert "--axes" in stencl("correlate in.npy out.npy --kernel k.npy", status=2).stderr


@pytest.mark.parametrize(
    ("given", "computed"),
    [("bool", "f4"), ("f2", "f4"), (">i2", "f4"), ("i4", "f8"), ("i8", "f8"), ("u8", "f8")],
)
def test_input_types(stencl, noise, given, computed):
    image = (noise(6, 7) // 100).astype(given)
    result = stencl.apply("laplacian", image)
    assert result.dtype == computed
    assert_array_equal(result, laplacian(image))


def test_an_integer_output_saturates(stencl, noise):
    image = noise(6, 7, dtype=np.uint8)
    result = stencl.apply("laplacian --dtype int8", image)
    assert result.dtype == np.int8
    assert_array_equal(result, laplacian(image).clip(-128, 127))


def test_more_than_three_axes_need_choosing(stencl, noise):
    image = noise(3, 4, 5, 6)
    expected = laplacian(image, (1, 3), (2, 4))
    assert_close(stencl.apply("laplacian --axes 1,3 --spacing 2,4", image), expected)
    assert_close(stencl.apply("laplacian --axes 1,3 --spacing 1,2,3,4", image), expected)
    assert "--axes" in stencl("laplacian in.npy out.npy", status=2).stderr


def test_raw_input_takes_its_spacing_to_the_output(stencl, noise):
    image = noise(4, 5, 6, dtype=">i2")
    image.tofile("scan.bin")
    stencl("laplacian scan.bin out.nrrd --raw 4x5x6:int16:be --spacing 2.5,1,0.5")
    result = sitk.ReadImage("out.nrrd")
    assert result.GetSpacing() == (0.5, 1, 2.5)
    assert_close(sitk.GetArrayFromImage(result), laplacian(image, (0, 1, 2), (2.5, 1, 0.5)))


@pytest.mark.parametrize("extension", ["mha", "nrrd", "nii.gz"])
def test_gradient_is_itks_and_divergence_reads_it(stencl, noise, extension):
    volume = noise(5, 6, 7)
    image = sitk.GetImageFromArray(volume)
    image.SetSpacing((0.5, 2, 4))
    image.SetOrigin((1, -2, 3))
    image.SetDirection((0, -1, 0, 1, 0, 0, 0, 0, 1))
    sitk.WriteImage(image, "in.mha")

    stencl(f"gradient in.mha field.{extension}")
    field = sitk.ReadImage(f"field.{extension}")
    expected = sitk.Gradient(image, useImageSpacing=True, useImageDirection=False)
    assert_close(sitk.GetArrayFromImage(field), sitk.GetArrayFromImage(expected))

    stencl(f"gradient in.mha field.{extension} --scheme forward")
    stencl(f"divergence field.{extension} out.mha --scheme forward")
    result = sitk.ReadImage("out.mha")
    assert_close(sitk.GetArrayFromImage(result), laplacian(volume, (0, 1, 2), (4, 2, 0.5)))
    for geometry in ("GetSpacing", "GetOrigin", "GetDirection"):
        assert_allclose(getattr(result, geometry)(), getattr(image, geometry)(), atol=1e-6)


@pytest.mark.parametrize("extension", ["npy", "nrrd"])
def test_divergence_reads_the_gradient_of_colour(stencl, noise, extension):
    pixels = noise(8, 9, 3, dtype=np.uint8)
    Image.fromarray(pixels).save("in.png")
    stencl(f"gradient in.png field.{extension} --scheme forward")
    stencl(f"divergence field.{extension} out.npy --scheme forward --axes 0,1")
    assert_array_equal(np.load("out.npy"), laplacian(pixels))


@pytest.mark.parametrize("extension", ["mha", "nii", "nrrd", "tif"])
@pytest.mark.parametrize("shape", [(300, 301), (3, 4, 3)])
def test_convert_keeps_a_gradient_when_told_and_else_says_so(stencl, noise, shape, extension):
    planes = stencl.apply("gradient", noise(*shape))
    option = f"--components {len(shape)}"
    stencl(f"gradient in.npy vectors.{extension}")
    assert not stencl(f"convert vectors.{extension} planes.npy {option}").stderr
    assert_array_equal(np.load("planes.npy"), planes)
    stencl(f"convert out.npy again.{extension} {option}")
    assert Path(f"again.{extension}").read_bytes() == Path(f"vectors.{extension}").read_bytes()

    assert option in stencl(f"convert out.npy plain.{extension}").stderr
    assert "--components" in stencl(f"divergence plain.{extension} no.npy", status=1).stderr
    assert option in stencl(f"convert vectors.{extension} plain.npy").stderr
    assert_array_equal(np.load("plain.npy"), np.stack(planes[::-1], axis=-1))


@pytest.mark.parametrize("channels", [2, 4])
def test_divergence_refuses_a_picture_with_alpha(stencl, noise, channels):
    Image.fromarray(noise(8, 9, channels, dtype=np.uint8)).save("in.png")
    assert "not a gradient" in stencl("divergence in.png out.npy", status=1).stderr


@pytest.mark.parametrize("extension", ["mha", "nii", "nrrd", "tif"])
def test_divergence_reads_the_gradient_of_a_film(stencl, noise, extension):
    film = noise(5, 8, 9)
    tifffile.imwrite("in.tif", film, imagej=True, metadata={"axes": "TYX"})
    stencl(f"gradient in.tif field.{extension} --scheme forward --spacing 2,4")
    stencl(f"divergence field.{extension} out.npy --scheme forward")
    assert_close(np.load("out.npy"), laplacian(film, (1, 2), (2, 4)))


def test_gray_does_not_take_four_inks_for_rgba(stencl, noise):
    Image.fromarray(noise(8, 9, 3, dtype=np.uint8)).convert("CMYK").save("in.tif")
    assert "4 channels" in stencl("sobel in.tif out.npy --gray", status=1).stderr


def test_mixed_units_convert_exactly(stencl, noise):
    sizes = {"PhysicalSizeX": 200, "PhysicalSizeXUnit": "nm", "PhysicalSizeY": 2}
    tifffile.imwrite("in.ome.tif", noise(8, 9), metadata=sizes)
    assert stencl.json("info in.ome.tif")["spacing"] == [2000, 200]


def test_time_is_a_batch(stencl, noise):
    series = noise(3, 4, 5, 6)
    nibabel.Nifti1Image(series.T, np.diag([0.5, 2, 4, 1])).to_filename("in.nii")
    stencl("laplacian in.nii out.nii")
    result = nibabel.load("out.nii").get_fdata().T
    assert_close(result, laplacian(series, (1, 2, 3), (4, 2, 0.5)))


@pytest.mark.parametrize("channels", [2, 3, 4])
def test_channels_are_batches_and_alpha_is_left_out(stencl, noise, channels):
    pixels = noise(90, 101, channels, dtype=np.uint8)
    Image.fromarray(pixels).save("in.png")
    stencl("laplacian in.png out.npy")
    assert_array_equal(
        np.load("out.npy"), laplacian(pixels[..., : 3 if channels > 2 else 1].squeeze())
    )
    stencl("convert in.png out.npy")
    assert_array_equal(np.load("out.npy"), pixels)


def test_gray(stencl, noise):
    pixels = noise(90, 101, 4, dtype=np.uint8)
    luma = pixels[..., :3] @ LUMA
    Image.fromarray(pixels).save("in.png")
    stencl("laplacian in.png out.npy --gray")
    assert_close(np.load("out.npy"), laplacian(luma))
    assert_close(stencl.apply("laplacian --gray", pixels), laplacian(luma))

    stencl("convert in.png out.png --gray")
    result = np.asarray(Image.open("out.png"))
    assert_allclose(result[..., 0], luma, atol=0.5001)
    assert_array_equal(result[..., 1], pixels[..., 3])


def test_convert_keeps_64_bit_integers_and_rounds_on_request(stencl):
    large = np.array([2**62 + 1, -3])
    assert_array_equal(stencl.apply("convert", large), large)
    rounded = stencl.apply("convert --dtype uint8", np.array([0.5, 1.5, -4, 300, np.nan]))
    assert rounded.tolist() == [0, 2, 0, 255, 0]


@pytest.mark.parametrize(
    "line", ["laplacian --border wrap", "gradient", "laplacian --sigma 1", "convert"]
)
def test_thin_slabs_give_the_same_bits(stencl, noise, line):
    volume = noise(200, 40, 50)
    assert_array_equal(stencl.apply(f"{line} --max-memory 1M", volume), stencl.apply(line, volume))


@pytest.mark.parametrize("line", ["laplacian --border wrap", "sobel"])
def test_opencl_gives_the_same_bits(stencl, noise, line, monkeypatch):
    monkeypatch.setenv("LSAN_OPTIONS", "detect_leaks=0")  # PoCL leaks when it compiles
    volume = noise(200, 40, 50)
    on_opencl = stencl.apply(f"{line} --device opencl --max-memory 1M", volume)
    assert_array_equal(on_opencl, stencl.apply(line, volume))


def test_phantom_slices_agree(stencl):
    stencl("phantom volume.npy --shape 31x90x101")
    stencl("phantom slice.npy --shape 90,101 --dtype uint8")
    volume, middle = np.load("volume.npy"), np.load("slice.npy")
    assert (volume.shape, volume.dtype, middle.dtype) == ((31, 90, 101), np.float32, np.uint8)
    assert 200 < volume.max() <= 255
    assert not volume[0].any()
    assert np.corrcoef(volume[15].ravel(), middle.ravel())[0, 1] > 0.9
