"""PNG and JPEG, against Pillow and SimpleITK."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk
from PIL import Image, ImageOps


def chunk(name, data):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def write_png(path, size, bits, rows, interlaced=False):
    """A grey picture with a gamma and a transparent value, which both must be ignored."""
    header = struct.pack(">IIBBBBB", *size, bits, 0, 0, 0, interlaced)
    chunks = [
        chunk(b"IHDR", header),
        chunk(b"gAMA", struct.pack(">I", 35000)),
        chunk(b"tRNS", b"\0\1"),
        chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row for row in rows))),
        chunk(b"IEND", b""),
    ]
    Path(path).write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(chunks))


@pytest.mark.parametrize("shape", [(9, 7), (9, 7, 2), (9, 7, 3), (9, 7, 4)])
def test_png_of_8_bits(files, values, shape):
    array = values(shape)
    Image.fromarray(array).save("in.png", dpi=(300, 300))
    files.check("in.png", array, alpha=shape[-1] % 2 == 0, spacing=[1, 1])
    files.convert("in.png", "out.png")
    np.testing.assert_array_equal(Image.open("out.png"), array)


@pytest.mark.parametrize("shape", [(9, 7), (9, 7, 3)])
def test_png_of_16_bits(files, values, shape):
    array = values(shape, "u2")
    sitk.WriteImage(sitk.GetImageFromArray(array, isVector=len(shape) == 3), "in.png")
    files.check("in.png", array)
    files.convert("in.png", "out.png")
    np.testing.assert_array_equal(sitk.GetArrayFromImage(sitk.ReadImage("out.png")), array)


def test_png_palette_gives_rgb_without_transparency(files, values):
    image = Image.fromarray(values((9, 7, 3))).quantize(13)
    image.save("a.png", transparency=2)
    files.check("a.png", np.asarray(image.convert("RGB")))


def test_png_of_few_bits_is_scaled(files):
    write_png("a.png", (4, 1), 2, [bytes([0b00011011])])
    files.check("a.png", np.array([[0, 85, 170, 255]], "u1"))


def test_interlaced_png(files, values):
    array = values((11, 13), ">u2")
    passes = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2)]
    parts = [array[y::dy, x::dx] for y, x, dy, dx in passes] + [array[1::2]]
    write_png("a.png", (13, 11), 16, [row.tobytes() for part in parts for row in part], True)
    files.check("a.png", array)


def test_png_that_cannot_be_read(files, values):
    write_png("huge.png", (100000, 100000), 8, [b"\0"])
    files.refuses("huge.png", "claims")
    first, second = (Image.fromarray(values((4, 4))) for _ in range(2))
    first.save("moving.png", save_all=True, append_images=[second])
    files.refuses("moving.png", "animated")


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("shape", [(21, 34), (21, 34, 3)])
def test_jpeg_is_turned_as_exif_says(files, values, shape, orientation):
    exif = Image.Exif()
    exif.endian = "<>"[len(shape) - 2]
    exif[0x112] = orientation
    Image.fromarray(values(shape)).save("a.jpg", exif=exif, progressive=orientation % 2)
    expected = np.asarray(ImageOps.exif_transpose(Image.open("a.jpg")))
    # Builds of libjpeg may round differently.
    np.testing.assert_allclose(files.read("a.jpg").astype(int), expected, atol=3)


def test_jpeg_that_cannot_be_read(files, values):
    image = Image.fromarray(values((64, 64, 3)))
    image.convert("CMYK").save("print.jpg")
    files.refuses("print.jpg", "CMYK")
    image.save("whole.jpg")
    data = Path("whole.jpg").read_bytes()
    Path("cut.jpg").write_bytes(data[:-300])
    files.refuses("cut.jpg", "cut short")
    Path("closed.jpg").write_bytes(data[:-300] + data[-2:])
    files.refuses("closed.jpg", "premature end")
    Path("huge.jpg").write_bytes(data.replace(b"\x08\0\x40\0\x40", b"\x08\xf0\0\xf0\0"))
    files.refuses("huge.jpg", "claims")
