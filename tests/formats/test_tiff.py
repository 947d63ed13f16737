"""TIFF, against tifffile, Pillow and SimpleITK."""

from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk
import tifffile
from PIL import Image

GREY = {"photometric": "minisblack"}
LAYOUTS = [
    {},
    {"byteorder": ">", "rowsperstrip": 5},
    {"bigtiff": True, "compression": "zlib", "rowsperstrip": 7},
    {"tile": (16, 32)},
    {"tile": (32, 16), "compression": "zlib", "byteorder": ">"},
]


def in_our_order(array, axes):
    return array.transpose([axes.index(letter) for letter in "TZYXCS" if letter in axes])


@pytest.mark.parametrize(
    "dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"]
)
def test_types_in_every_layout(files, values, dtype):
    array = values((3, 19, 37), dtype)
    for layout in LAYOUTS:
        tifffile.imwrite("a.tif", array, metadata=None, **GREY, **layout)
        files.check("a.tif", array)
    files.convert("a.tif", "out.tif")
    np.testing.assert_array_equal(tifffile.imread("out.tif"), array)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("samples", [3, 4])
def test_colour_stacks(files, values, layout, samples):
    array = values((2, 19, 37, samples), "u2")
    for planar, stored in (("contig", array), ("separate", np.moveaxis(array, 3, 1))):
        tifffile.imwrite("a.tif", stored, photometric="rgb", planarconfig=planar, **layout)
        files.check("a.tif", array, rgb=True, alpha=samples == 4)
    for path in ("out.tif", "out.ome.tif", "out.btf"):
        files.convert("a.tif", path)
        np.testing.assert_array_equal(tifffile.imread(path), array)


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw", "packbits", "tiff_adobe_deflate"])
def test_pillow_modes(files, values, compression):
    colour = Image.fromarray(values((19, 37, 3)))
    for mode in ("1", "L", "LA", "P", "RGB", "CMYK", "F"):
        image = colour.convert(mode)
        image.save("a.tif", compression=compression, dpi=(300, 300))
        expected = np.asarray(image.convert("RGB") if mode == "P" else image)
        files.check(
            "a.tif", (expected > 0).astype("u1") if mode == "1" else expected, spacing=[1, 1]
        )


def test_fax_and_jpeg_compression(files, values):
    bits = values((19, 37), "?")
    Image.fromarray(bits).save("fax.tif", compression="group4")
    files.check("fax.tif", bits.astype("u1"))
    Image.fromarray(values((40, 48, 3))).convert("YCbCr").save("photo.tif", compression="jpeg")
    expected = Image.open("photo.tif").convert("RGB")
    np.testing.assert_allclose(files.read("photo.tif").astype(int), expected, atol=3)


def test_strips_too_large_to_decode_whole(files, values):
    array = values((2, 1500, 1000)) // 64
    options = {"imagej": True, "metadata": {"axes": "CYX"}, "compression": "zlib"}
    tifffile.imwrite("a.tif", array, rowsperstrip=1100, compressionargs={"level": 1}, **options)
    files.check("a.tif", in_our_order(array, "CYX"))
    files.run("laplacian", "a.tif", "out.npy", "--border", "wrap", "--max-memory", "8M")
    signed = in_our_order(array, "CYX").astype("f4")
    neighbours = sum(np.roll(signed, shift, axis) for shift in (-1, 1) for axis in (0, 1))
    np.testing.assert_array_equal(np.load("out.npy"), neighbours - 4 * signed)


@pytest.mark.parametrize("axes", ["TZCYX", "ZYX", "TYX", "CYX", "ZYXS"])
@pytest.mark.parametrize("truncate", [False, True])
def test_imagej(files, values, axes, truncate):
    array = values([{"T": 2, "Z": 5, "C": 4, "Y": 6, "X": 7, "S": 3}[axis] for axis in axes])
    metadata = {"axes": axes, "spacing": 0.4, "unit": "um", "finterval": 9}
    options = {"imagej": True, "truncate": truncate, "resolution": (4, 8)}
    tifffile.imwrite("a.tif", array, metadata=metadata, **options)
    spacing = [9] * ("T" in axes) + [0.4] * ("Z" in axes) + [0.125, 0.25]
    expected = in_our_order(array, axes)
    files.check("a.tif", expected, spacing=spacing, unit="um", time_axes=int("T" in axes))

    assert files.convert("a.tif", "out.tif") == ""
    with tifffile.TiffFile("out.tif") as tiff:
        series = tiff.series[0]
        assert (series.kind, series.axes) == ("imagej", axes)
        assert series.dataoffset is not None, "ImageJ needs the planes in one block"
        np.testing.assert_array_equal(series.asarray(), array)
        assert tiff.pages[0].resolution == (4, 8)
        assert tiff.imagej_metadata["unit"] == "micron"
        assert tiff.imagej_metadata.get("spacing") == (0.4 if "Z" in axes else None)
        assert tiff.imagej_metadata.get("finterval") == (9 if "T" in axes else None)


def test_an_imagej_lut_is_for_display(files, values):
    array = values((6, 7))
    tifffile.imwrite("a.tif", array, imagej=True, colormap=values((3, 256), "u2"))
    files.check("a.tif", array)


@pytest.mark.parametrize("axes", ["TZCYX", "CTZYX", "ZCTYX", "TCZYX"])
def test_ome(files, values, axes):
    array = values((2, 3, 4, 6, 7), "f4")
    sizes = {"PhysicalSizeX": 0.5, "PhysicalSizeY": 0.25, "PhysicalSizeZ": 300, "TimeIncrement": 9}
    metadata = {"axes": axes, "PhysicalSizeZUnit": "nm", **sizes}
    tifffile.imwrite("a.ome.tif", array, metadata=metadata, **GREY)
    expected = in_our_order(array, axes)
    files.check("a.ome.tif", expected, spacing=[9, 0.3, 0.25, 0.5], unit="um", time_axes=1)

    assert files.convert("a.ome.tif", "out.ome.tif") == ""
    with tifffile.TiffFile("out.ome.tif") as tiff:
        series = tiff.series[0]
        np.testing.assert_array_equal(in_our_order(series.asarray(), series.axes), expected)
        pixels = tifffile.xml2dict(tiff.ome_metadata)["OME"]["Image"]["Pixels"]
    assert [pixels[key] for key in sizes] == pytest.approx([0.5, 0.25, 0.3, 9])
    assert pixels["PhysicalSizeZUnit"] == "µm"


def test_ome_planes_in_any_order(files, values):
    array = values((3, 6, 7))
    runs = "".join(f"<o:TiffData IFD='{2 - z}' FirstZ = '{z}'/>" for z in range(3))
    xml = "<!-- <Pixels> --><o:OME xmlns:o='o'><o:Pixels DimensionOrder='XYZCT' SizeZ='3'>"
    tifffile.imwrite("a.tif", array[::-1], description=xml + runs, metadata=None, **GREY)
    files.check("a.tif", array)


def test_the_shape_that_tifffile_notes(files, values):
    array = values((2, 3, 6, 7))
    tifffile.imwrite("a.tif", array, **GREY)
    files.check("a.tif", array, time_axes=1)
    tifffile.imwrite("a.tif", array, metadata={"axes": "CZYX"}, **GREY)
    files.check("a.tif", in_our_order(array, "CZYX"), channels=2)


def test_thumbnails_are_left_out(files, values):
    array = values((6, 8))
    with tifffile.TiffWriter("a.tif") as tiff:
        tiff.write(array)
        tiff.write(array[::2, ::2], subfiletype=1)
    files.check("a.tif", array)


def test_geometry_survives_a_stay_in_tiff(files, values):
    array = values((3, 6, 7), "i2")
    image = sitk.GetImageFromArray(array)
    image.SetSpacing((1.366, 0.0941344539, 2.5))
    image.SetOrigin((-153.827, 0, 14))
    sitk.WriteImage(image, "in.mha")
    assert files.convert("in.mha", "middle.tif") == ""
    np.testing.assert_array_equal(sitk.GetArrayFromImage(sitk.ReadImage("middle.tif")), array)
    files.convert("middle.tif", "out.mha")
    assert sitk.ReadImage("out.mha").GetSpacing() == pytest.approx(image.GetSpacing(), rel=1e-14)
    assert sitk.ReadImage("out.mha").GetOrigin() == pytest.approx(image.GetOrigin(), rel=1e-14)


def test_tiff_that_cannot_be_read(files, values):
    stack = values((4, 16, 16))
    tifffile.imwrite("complex.tif", stack[0].astype("c8"))
    files.refuses("complex.tif", "complex")
    tifffile.imwrite("lab.tif", values((4, 4, 3)), photometric="cielab")
    files.refuses("lab.tif", "Lab")
    tifffile.imwrite("depth.tif", stack, volumetric=True, **GREY)
    files.refuses("depth.tif", "ImageDepth")
    description = "ImageJ=1.5\nimages=6\nslices=6"
    tifffile.imwrite("few.tif", stack, description=description, metadata=None, **GREY)
    files.refuses("few.tif", "claims 6 planes")


@pytest.mark.parametrize("layout", [*LAYOUTS, {"imagej": True, "truncate": True}])
def test_a_cut_stack_is_refused_by_its_header(files, values, layout):
    tifffile.imwrite("whole.tif", values((5, 32, 32)), **GREY, **layout)
    data = Path("whole.tif").read_bytes()
    for share in (0.1, 0.5, 0.95):
        Path("cut.tif").write_bytes(data[: int(share * len(data))])
        assert "cut" in files.run("info", "cut.tif", status=1).stderr.partition("cut.tif")[2]
