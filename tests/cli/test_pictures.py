"""PNG pictures of results, and --preview."""

import re

import numpy as np
import pytest
import SimpleITK as sitk
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image


def pixels(path):
    return np.asarray(Image.open(path))


def printed_range(done):
    return [float(end) for end in re.search(r"range (\S+),(\S+)", done.stderr).groups()]


def assert_shows(path, values, low, high, white=255, slack=0.501):
    expected = ((values.astype(float) - low) / (high - low)).clip(0, 1) * white
    assert_allclose(pixels(path), expected, atol=slack)


@pytest.mark.parametrize(("name", "signed"), [("sobel", False), ("laplacian", True)])
def test_the_range_comes_from_the_whole_result(stencl, noise, name, signed):
    image = noise(900, 301)
    image[-2, 5] = 2000
    result = stencl.apply(name, image)
    high = abs(result).max()
    low = -high if signed else 0
    done = stencl(f"{name} in.npy out.png --max-memory 256K")
    assert_allclose(printed_range(done), [low, high])
    assert_shows("out.png", result, low, high)


@pytest.mark.parametrize(("depth", "white"), [("", 255), ("--dtype uint16", 65535)])
def test_a_given_range(stencl, noise, depth, white):
    result = stencl.apply("laplacian", noise(20, 30))
    assert printed_range(stencl(f"laplacian in.npy out.png --range -50,100 {depth}")) == [-50, 100]
    assert_shows("out.png", result, -50, 100, white)


def test_convert_applies_a_range_before_it_rounds(stencl, noise):
    image = noise(20, 30) / 255
    np.save("in.npy", image)
    stencl("convert in.npy out.png --range 0,1 --dtype uint16")
    assert_shows("out.png", image, 0, 1, 65535)


def test_flat_results(stencl):
    np.save("flat.npy", np.full((4, 5), 7, np.uint8))
    for line, shade in [
        ("sobel", 0),
        ("laplacian", 128),
        ("laplacian --offset 9 --dtype uint8", 9),
    ]:
        stencl(f"{line} flat.npy out.png")
        assert_array_equal(pixels("out.png"), np.full((4, 5), shade))


def test_values_that_are_not_finite_do_not_set_the_range(stencl):
    np.save("in.npy", np.array([[0, 1, 5, np.inf, -np.inf, np.nan]]))
    stencl("convert in.npy out.png")
    assert pixels("out.png").tolist() == [[0, 51, 255, 255, 0, 0]]


def test_signed_integers_are_drawn_unless_asked_for(stencl):
    np.save("in.npy", np.array([[-1000, 0, 500]], np.int16))
    assert printed_range(stencl("convert in.npy out.png")) == [-1000, 1000]
    assert "int16" in stencl("convert in.npy out.png --dtype int16", status=1).stderr


def test_a_range_leaves_alpha_alone(stencl, noise):
    image = noise(70, 80, 4, dtype=np.uint8)
    Image.fromarray(image).save("in.png")
    stencl("convert in.png out.png --range 0,51")
    assert_array_equal(pixels("out.png")[..., :3], (image[..., :3] * 5.0).clip(0, 255))
    assert_array_equal(pixels("out.png")[..., 3], image[..., 3])


def test_colour_comes_back_from_npy(stencl, noise):
    image = noise(7, 8, 3, dtype=np.uint8)
    np.save("in.npy", image)
    stencl("convert in.npy out.png")
    assert_array_equal(pixels("out.png"), image)


@pytest.mark.parametrize("channels", [3, 4])
def test_colour_in_npy_is_filtered_as_colour_on_its_way_to_png(stencl, noise, channels):
    image = noise(7, 8, channels, dtype=np.uint8)
    np.save("in.npy", image)
    stencl("convert in.npy in.png")
    stencl("sobel in.png expected.png")
    stencl("sobel in.npy out.png")
    assert_array_equal(pixels("out.png"), pixels("expected.png"))


def test_what_png_cannot_show_is_refused_with_advice(stencl, noise):
    np.save("plane.npy", noise(5, 6))
    np.save("volume.npy", noise(5, 6, 7))
    assert "--result" in stencl("gradient plane.npy out.png", status=1).stderr
    assert "magnitude" not in stencl("hessian plane.npy out.png", status=1).stderr
    assert "--preview" in stencl("sobel volume.npy out.png", status=1).stderr


def test_preview_has_the_middle_slices_to_scale(stencl, noise):
    volume = noise(16, 32, 128, dtype=np.uint8)
    image = sitk.GetImageFromArray(volume)
    image.SetSpacing((1, 2, 4))
    sitk.WriteImage(image, "in.mha")
    stencl("convert in.mha out.mha --preview p.png --range 0,255 --max-memory 2K")
    slices = [
        np.kron(volume[8], np.ones((8, 4))),
        np.kron(volume[::-1, 16], np.ones((16, 4))),
        np.kron(volume[::-1, :, 64], np.ones((16, 8))),
    ]
    gap = np.zeros((256, 8))
    assert_array_equal(pixels("p.png"), np.hstack([slices[0], gap, slices[1], gap, slices[2]]))


def test_preview_of_a_large_image_averages_it(stencl, noise):
    image = noise(100, 1024, 3, dtype=np.uint8)
    Image.fromarray(image).save("in.png")
    stencl("convert in.png out.npy --preview p.png --range 0,255")
    assert_shows("p.png", image.reshape(50, 2, 512, 2, 3).mean((1, 3)), 0, 255)


def test_preview_of_components_is_their_magnitude(stencl, noise):
    magnitude = np.hypot(
        *stencl.apply("gradient --preview p.png --max-memory 256K", noise(512, 512))
    )
    assert_shows("p.png", magnitude, 0, np.percentile(magnitude, 99), slack=0.6)


def test_a_projection_is_the_maximum_along_each_axis(stencl, noise):
    volume = noise(16, 16, 1024)
    volume[3, 4, 5] = np.nan
    np.save("in.npy", volume)
    line = "convert in.npy out.npy --spacing 64,64,1 --range 0,255 --preview p.png --projection"
    assert "1 values of the result are NaN" in stencl(f"{line} --max-memory 3K").stderr
    cells = np.nanmax(volume.reshape(16, 16, 512, 2), axis=3)
    gap = np.zeros((512, 8))
    down = [np.kron(cells.max(axis), np.ones((32, 1))) for axis in (0, 1)]
    across = np.kron(cells.max(2), np.ones((32, 32)))
    assert_shows("p.png", np.hstack([down[0], gap, down[1], gap, across]), 0, 255)


def test_nan_has_a_colour_in_a_preview_and_is_counted(stencl, noise):
    image = noise(512, 512)
    image[7, 8:11] = np.nan
    np.save("in.npy", image)
    notes = stencl("convert in.npy out.png --range 0,255 --preview p.png").stderr
    assert "out.png: 3 values are NaN" in notes
    assert "p.png: 3 values of the result are NaN" in notes
    expected = np.where(np.isnan(image)[..., None], [255, 0, 255], image[..., None])
    assert_shows("p.png", expected, 0, 255)


@pytest.mark.parametrize("line", ["convert", "sobel", "gaussian --sigma 3"])
def test_one_hot_pixel_does_not_black_out_a_preview(stencl, noise, line):
    image = noise(128, 128) / 255
    image[60, 70] = 1e6
    stencl.apply(line, image, "--preview p.png")
    assert np.median(pixels("p.png")) > 8


@pytest.mark.parametrize("shape", [(100, 100), (1100, 1024)])
def test_range_auto_takes_percentiles(stencl, noise, shape):
    image = noise(*shape) + 1000
    image[5, 6] = 1e6
    np.save("in.npy", image)
    low, high = printed_range(stencl("convert in.npy out.png --range auto"))
    assert_allclose([low, high], np.percentile(image, [1, 99]), atol=0.3)
    assert_shows("out.png", image, low, high, slack=0.51)
    assert printed_range(stencl("convert in.npy out.png --range auto --max-memory 9K")) == [
        low,
        high,
    ]
