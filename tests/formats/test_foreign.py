"""Formats that are not read are refused by name, with a way on."""

import gzip
import os
import struct
from pathlib import Path

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
import zarr


def assert_named(files, path, name, way, *options):
    message = files.run("info", path, *options, status=1).stderr
    assert name in message.rpartition(path + ":")[2]
    assert way in message
    assert "--raw" not in message


@pytest.mark.parametrize(
    ("extension", "name", "way"),
    [(".dcm", "DICOM", "dcm2niix"), (".h5", "HDF5", "h5py"), (".mrc", "MRC", "mrcfile")],
)
def test_files_of_itk_under_any_name(files, values, extension, name, way):
    sitk.WriteImage(sitk.GetImageFromArray(values((6, 7), "i2")), "a" + extension)
    assert_named(files, "a" + extension, name, way)
    os.mkdir("scan")
    os.rename("a" + extension, "scan/IM0001")
    if name == "DICOM":
        Path("scan/log").write_text("done")
        assert_named(files, "scan", name, way)
        os.remove("scan/log")
    assert_named(files, "scan/IM0001", name, way)
    assert_named(files, "scan", name, way, "--stack")


@pytest.mark.parametrize(
    ("start", "name", "way"),
    [(b"ZISRAWFILE", "CZI", "czifile"), (b"\xda\xce\xbe\x0a", "ND2", "nd2.imread")],
)
def test_files_of_microscopes(files, start, name, way):
    Path("a").write_bytes(start + bytes(600))
    assert_named(files, "a", name, way)


def test_an_archive_of_numpy(files, values):
    np.savez("a.npz", values((6, 7)))
    assert_named(files, "a.npz", ".npz", "numpy.load")


@pytest.mark.parametrize(
    "style",
    [
        {},
        {"delimiter": ",", "newline": "\r\n"},
        {"header": "a\nb"},
        {"header": "x", "comments": ""},
    ],
)
def test_text_of_numbers(files, values, style):
    np.savetxt("a.dat", values((60, 7), "f4"), **style)
    assert_named(files, "a.dat", "text file of numbers", "numpy.loadtxt")


def test_a_gzip_header_that_spells_a_number_is_no_text(files, values):
    array = values((4, 5, 6))
    (time,) = struct.unpack("<I", b"\n1 2")
    with gzip.GzipFile("a.nii.gz", "wb", 6, mtime=time) as file:
        file.write(nibabel.Nifti1Image(array, np.eye(4)).to_bytes())
    files.check("a.nii.gz", array.T)


@pytest.mark.parametrize("options", [[], ["--stack"]])
def test_a_zarr_store(files, values, options):
    zarr.save("store", values((6, 7)))
    assert_named(files, "store", "Zarr", "from_zarr", *options)
