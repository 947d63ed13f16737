"""OME-TIFF with several images, in several files, or with planes missing."""

import os
from pathlib import Path

import pytest
import tifffile

GREY = {"photometric": "minisblack", "metadata": None}
TIMES, DEPTH = 3, 5


def document(body, uuid="urn:uuid:c"):
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="{uuid}">{body}</OME>'
    )


def image(runs, times=TIMES, more=""):
    return (
        '<Image ID="Image:0"><Pixels DimensionOrder="XYZCT" Type="uint8" SizeX="7" SizeY="6" '
        f'SizeZ="{DEPTH}" SizeC="1" SizeT="{times}" {more}>{runs}</Pixels></Image>'
    )


def run_in(member, time):
    name = member.replace("&", "&amp;")
    return (
        f'<TiffData FirstT="{time}" IFD="0" PlaneCount="{DEPTH}">'
        f'<UUID FileName="{name}">urn:uuid:{time}</UUID></TiffData>'
    )


def write_set(array, metadata_file):
    """A file for each time. With no `metadata_file`, each has the whole description."""
    os.mkdir("set")
    members = [f"é & t{time}.ome.tif" for time in range(TIMES)]
    whole = image("".join(map(run_in, members, range(TIMES))), more='PhysicalSizeZ="2.5"')
    pointer = f'<BinaryOnly MetadataFile="{metadata_file}" UUID="urn:uuid:c"/>'.replace(
        "&", "&amp;"
    )
    for time, member in enumerate(members):
        body = whole if metadata_file in (None, member) else pointer
        xml = document(body, f"urn:uuid:{time}")
        tifffile.imwrite(f"set/{member}", array[time], description=xml.encode(), **GREY)
    if metadata_file not in (None, *members):
        Path("set", metadata_file).write_text(document(whole), encoding="utf-8")
    return [f"set/{member}" for member in members]


def test_positions(files, values):
    arrays = [values((5, 6, 7), "u2"), values((5, 6, 7), "u2"), values((2, 8, 9), "f4")]
    with tifffile.TiffWriter("a.ome.tif") as tiff:
        for index, array in enumerate(arrays):
            tiff.write(array, metadata={"axes": "ZYX", "PhysicalSizeZ": index + 2})
    assert "--series" in files.notes("a.ome.tif")
    files.check("a.ome.tif", arrays[0], series=3)
    for index, array in enumerate(arrays):
        files.check("a.ome.tif", array, "--series", str(index), spacing=[index + 2, 1, 1])
    files.refuses("a.ome.tif", "has 3 images", "--series", "3")


@pytest.mark.parametrize("metadata_file", [None, "a.companion.ome", "é & t1.ome.tif"])
def test_a_set_reads_whole_from_any_of_its_files(files, values, metadata_file):
    array = values((TIMES, DEPTH, 6, 7))
    write_set(array, metadata_file)
    for path in Path("set").iterdir():
        files.check(path, array, time_axes=1, spacing=[1, 2.5, 1, 1])
        assert files.notes(path) == ""


def test_a_member_without_its_companion(files, values):
    array = values((TIMES, DEPTH, 6, 7))
    members = write_set(array, "a.companion.ome")
    os.remove("set/a.companion.ome")
    files.check(members[1], array[1])
    assert "lacks set/a.companion.ome" in files.notes(members[1])


def test_a_set_with_files_missing(files, values):
    array = values((TIMES, DEPTH, 6, 7))
    members = write_set(array, None)
    os.remove(members[0])
    files.check(members[2], array[1:], time_axes=1)
    assert "lacks é & t0.ome.tif" in files.notes(members[2])
    os.remove(members[1])
    os.rename(members[2], "renamed.ome.tif")
    files.check("renamed.ome.tif", array[2], spacing=[2.5, 1, 1])
    assert "5 of its 15 planes" in files.notes("renamed.ome.tif")


def test_a_damaged_member_is_named(files, values):
    members = write_set(values((TIMES, DEPTH, 6, 7)), None)
    os.truncate(members[2], 100)
    files.refuses(members[0], members[2])


@pytest.mark.parametrize(("pages", "shape"), [(3, (3,)), (10, (2, DEPTH)), (13, (2, DEPTH))])
@pytest.mark.parametrize("listed", [False, True])
def test_an_acquisition_that_stopped_early(files, values, pages, shape, listed):
    array = values((pages, 6, 7))
    each = (f'<TiffData IFD="{i}" FirstZ="{i % DEPTH}" FirstT="{i // DEPTH}"/>' for i in range(15))
    xml = document(image("".join(each) if listed else "<TiffData/>"))
    tifffile.imwrite("a.ome.tif", array, description=xml, **GREY)
    files.check("a.ome.tif", array[:10].reshape(*shape, 6, 7), time_axes=len(shape) - 1)
    assert f"only {pages} of its 15 planes" in files.notes("a.ome.tif")
    assert "stopped early" in files.notes("a.ome.tif")


@pytest.mark.parametrize("micro", [b"&#181;", b"&#xB5;", "µ".encode(), "µ".encode("latin-1")])
def test_the_xml_as_writers_spell_it(files, values, micro):
    array = values((DEPTH, 6, 7))
    decoy = "<Description><![CDATA[<Pixels SizeZ='9'>]]></Description>\r\n\t"
    sizes = "PhysicalSizeX='0.5'\nPhysicalSizeXUnit='@m' PhysicalSizeY='250' PhysicalSizeYUnit='nm'"
    xml = document(decoy + image("<TiffData/>", 1, sizes)).encode().replace(b"@", micro)
    tifffile.imwrite("a.ome.tif", array, description=xml, **GREY)
    files.check("a.ome.tif", array, spacing=[1, 0.25, 0.5], unit="um")
    assert files.notes("a.ome.tif") == ""


def test_damaged_xml_is_noted_with_its_line(files, values):
    array = values((DEPTH, 6, 7))
    tifffile.imwrite("a.ome.tif", array, description=document("\n<Image <Pixels>"), **GREY)
    files.check("a.ome.tif", array)
    assert "damaged in line 3" in files.notes("a.ome.tif")
