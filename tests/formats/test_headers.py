"""Headers of text: what ITK's readers accept, and what editing by hand leaves in them."""

import bz2
import gzip
from pathlib import Path

import nrrd
import numpy as np
import pytest
import SimpleITK as sitk
from numpy.testing import assert_array_equal

ARRAY = np.arange(1, 7, dtype="<i2").reshape(2, 3)
DATA = ARRAY.tobytes()
META = "ObjectType = Image\nNDims = 2\nDimSize = 3 2\nElementType = MET_SHORT\n"
NRRD = "NRRD0005\ntype: short\ndimension: 2\nsizes: 3 2\nendian: little\n"
MHD_END = "ElementDataFile = a.raw\n"
NHDR_END = "encoding: raw\ndata file: a.raw\n"


def write(header, data=b""):
    path = "a.nhdr" if header.startswith("NRRD") else "a.mhd"
    Path("a.raw").write_bytes(DATA)
    Path(path).write_bytes(header.encode() + data)
    return path


def assert_as_in_itk(files, path):
    image = sitk.ReadImage(path)
    spacing, origin = image.GetSpacing()[::-1], image.GetOrigin()
    files.check(path, sitk.GetArrayFromImage(image), spacing=spacing, origin=origin)
    assert_array_equal(
        np.array(files.info(path)["directions"])[::-1].T.ravel(), image.GetDirection()
    )
    assert files.notes(path) == ""


@pytest.mark.parametrize(
    "lines",
    [
        *(f"{key} = 7 8" for key in ("Offset", "Position", "Origin", "ImagePosition")),
        *(f"{key} = 0 1 -1 0" for key in ("TransformMatrix", "Rotation", "Orientation")),
        *(f"{key} = True" for key in ("BinaryDataByteOrderMSB", "ElementByteOrderMSB")),
        "Offset = 1 2\nImagePosition = 7 8",
        "ElementSpacing = 0.5 0.25 2\nOffset = 7 8 9",
        "ElementSize = 0.5 0.25 2",
        "ElementSpacing: 0.5 0.25",
        "Modality = MET_MOD_CT\nAnatomicalOrientation = RA\nCenterOfRotation = 1 1\nID = 3\n"
        "ElementMin = 0\nElementMax = 9\nElementNBits = 12\nColor = 1 0 0 1\nMyOwnKey = 4",
    ],
)
def test_keys_of_metaio(files, lines):
    assert_as_in_itk(files, write(f"{META}{lines}\n{MHD_END}"))


@pytest.mark.parametrize("name", ["b.raw", "b.raw.gz"])
def test_a_gz_beside_the_header(files, name):
    Path("b.raw.gz").write_bytes(gzip.compress(DATA))
    files.check(write(f"{META}ElementDataFile = {name}\n"), ARRAY)


@pytest.mark.parametrize("pattern", ["s%02d.raw", "s%02d.raw 1", "s%02d.raw 1 2 1"])
def test_patterns_of_metaio(files, pattern):
    for number, row in enumerate(ARRAY, 1):
        row.tofile(f"s{number:02}.raw")
    files.check(write(f"{META}ElementDataFile = {pattern}\n"), ARRAY)


def test_fields_of_teem(files):
    fields = (
        "spacedimension: 2\nspacedirections: (0,2) (-3,0)\nspaceorigin: (7,8)\n"
        "kinds: space domain\n"
        'centerings: cell cell\nthicknesses: 1 1\nlabels: "x" "y"\ncontent: a: b\noldmin: 0\n'
        'old max: 9\nmin: 1\nmax: 6\nsampleunits: "HU"\nlineskip: 0\nmy key:=4\n'
    )
    assert_as_in_itk(files, write(NRRD + fields + NHDR_END))


@pytest.mark.parametrize("space", ["RAS", "left anterior superior", "3Drighthanded", "scanner-xyz"])
def test_spaces_of_teem(files, space):
    header = NRRD.replace("2\nsizes: 3 2", "3\nsizes: 3 2 1") + f"space: {space}\n"
    geometry = "space directions: (0,2,0) (3,0,0) (0,0,4)\nspace origin: (7,8,9)\n"
    assert_as_in_itk(files, write(header + geometry + NHDR_END))


def test_bzip2(files, values):
    array = values((3, 200, 300), "i2")
    nrrd.write("a.nrrd", array.T, {"encoding": "bzip2", "kinds": ["space", "space", "list"]})
    files.check("a.nrrd", np.moveaxis(array, 0, 2))
    streams = bz2.compress(DATA[:5]) + bz2.compress(DATA[5:])
    files.check(write(NRRD + "encoding: bz2\n\n", streams), ARRAY)
    files.refuses(write(NRRD + "encoding: bz2\n\n", streams[:-9]), "cut short")
    files.refuses(write(NRRD + "encoding: bz2\n\n", DATA), "corrupt")


@pytest.mark.parametrize(
    ("header", "named"),
    [
        (NRRD + "encoding: text\n\n1,5 2,25 3,5\n4,5 5,5 6,5\n", "more values than the 6"),
        (META + "BinaryData = False\nElementDataFile = LOCAL\n1 2 3 4 5 6,5", "more values"),
        (NRRD + "spacings: 0,5 2,5\n" + NHDR_END, "0,5 2,5"),
        (META + "ElementSpacing = 0,5 2,5\n" + MHD_END, "0,5 2,5"),
        (META + "Offset = 7\n" + MHD_END, "Offset"),
        (META + MHD_END + "\nElementSpacing = 0.5 2.5\n", "ElementSpacing = 0.5 2.5"),
        (META + "ElementDataFile = LOCAL\nOffset = 7 8\n123456789012", "Offset = 7 8"),
        (META.replace("ElementType", MHD_END + "ElementType"), "ElementType = MET_SHORT"),
        (NRRD + NHDR_END + "\nspacings: 0.5 2.5\n", "spacings: 0.5 2.5"),
        (NRRD + "encoding: raw\n\nspacings: 0.5 2.5\n\n123456789012", "spacings: 0.5 2.5"),
        (NRRD + "spacings = 0.5 2.5\n" + NHDR_END, "spacings = 0.5 2.5"),
    ],
)
def test_a_mistake_is_refused_by_its_line(files, header, named):
    files.refuses(write(header), named)


@pytest.mark.parametrize(
    ("header", "named"),
    [
        (NRRD + "spacing: 0.5 2.5\n" + NHDR_END, "spacing: 0.5 2.5"),
        (NRRD + "space_origin: (1,2)\n" + NHDR_END, "space_origin"),
        (NRRD + "kinds: domain domian\n" + NHDR_END, "domian"),
        (META + "ElementSpaceing = 0.5 2.5\n" + MHD_END, "ElementSpaceing = 0.5 2.5"),
        (META + "Spacing = 0.5 2.5\n" + MHD_END, "key is ElementSpacing"),
        (META + "ByteOrderMSB = True\n" + MHD_END, "ByteOrderMSB = True"),
        (META + MHD_END + "Voxel = 0.5\n", "Voxel = 0.5"),
        (META.replace("SHORT", "UCHAR") + MHD_END, "6 more follow"),
    ],
)
def test_what_is_left_unread_is_noted(files, header, named):
    assert named in files.notes(write(header))


def test_data_that_spells_a_field_is_data(files):
    for end in (NRRD + "encoding: raw\n\n", META + "ElementDataFile = LOCAL\n"):
        for data in (b"spacings: 12", b"Offset = 1 2"):
            files.check(write(end, data), np.frombuffer(data, "<i2").reshape(2, 3))
