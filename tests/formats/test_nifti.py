"""NIfTI's two transforms, its displacements and its pairs of files; and NRRD's frame."""

import gzip
import os
from pathlib import Path

import nibabel
import nrrd
import numpy as np
import pytest
import SimpleITK as sitk
from numpy.testing import assert_allclose, assert_array_equal

QFORM = np.array([[0, -2, 0, 5], [1, 0, 0, 6], [0, 0, -3, 7], [0, 0, 0, 1]])
SFORM = np.array([[1, 0, 0, -10], [0, 2, 0, 20], [0, 0, 3, 30], [0, 0, 0, 1]])


def write(array, sform, qform, codes=(4, 1), kind=nibabel.Nifti1Image):
    image = kind(array, None)
    image.set_qform(qform, codes[1])
    image.set_sform(sform, codes[0])
    image.to_filename("in.nii")


def itk_array(path):
    return sitk.GetArrayFromImage(sitk.ReadImage(path))


@pytest.mark.parametrize("codes", [(4, 1), (2, 0), (0, 3)])
@pytest.mark.parametrize("stretch", [1, 1.1])
@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image])
def test_nifti_to_nifti_keeps_both_transforms(files, values, codes, stretch, kind):
    write(values((4, 5, 6)), SFORM * [stretch, stretch, stretch, 1], QFORM, codes, kind)
    before = nibabel.load("in.nii").header
    for command, output in (("convert", "out.nii"), ("gradient", "out.nii.gz"), ("sobel", "o.hdr")):
        notes = files.run(command, "in.nii", output).stderr
        assert ("pixdim is used" in notes) if stretch != 1 and codes[0] else notes == ""
        after = nibabel.load(output).header
        assert (after["sform_code"], after["qform_code"]) == codes
        assert_allclose(after.get_sform(), before.get_sform(), atol=1e-6)
        assert_allclose(after.get_qform(), before.get_qform(), atol=1e-6)
        assert_allclose(after["pixdim"][:4], before["pixdim"][:4])


def test_an_output_with_one_transform_names_the_other(files, values):
    write(values((4, 5, 6)), SFORM, QFORM)
    assert "qform" in files.convert("in.nii", "out.nrrd")
    assert sitk.ReadImage("out.nrrd").GetOrigin() == (10, -20, 30)
    write(values((4, 5, 6)), QFORM, QFORM)
    assert files.convert("in.nii", "out.nrrd") == ""


def test_a_given_spacing_goes_into_both_transforms(files, values):
    write(values((4, 5, 6)), SFORM, QFORM)
    files.convert("in.nii", "out.nii", "--spacing", "6,4,2")
    header = nibabel.load("out.nii").header
    assert_allclose(header.get_sform(), SFORM * [2, 2, 2, 1])
    assert_allclose(header.get_qform(), QFORM * [2, 2, 2, 1], atol=1e-5)


@pytest.mark.parametrize("path", ["in.nii", "in.nrrd", "in.mha"])
def test_filtering_a_sheared_grid_is_noted(files, values, path):
    sheared = np.eye(4)
    sheared[1:3, 2] = np.sin(np.pi / 6), np.cos(np.pi / 6)
    write(values((4, 5, 6)), sheared, np.eye(4), (1, 0))
    assert files.convert("in.nii", path) == ""
    assert_allclose(files.info(path)["directions"][0], [0, -0.5, 0.75**0.5], atol=1e-6)
    assert "sheared by 30 degrees" in files.run("gradient", path, "out.nii").stderr
    assert files.run("gradient", path, "out.nii", "--axes", "1,2").stderr == ""


@pytest.mark.parametrize("output", ["out.nii", "out.nii.gz", "out.hdr", "out.nrrd", "out.mha"])
@pytest.mark.parametrize("intent", [1006, 1007])
def test_itk_sees_the_same_vectors_before_and_after(files, values, output, intent):
    field = nibabel.Nifti1Image(values((40, 50, 30, 1, 3), "f4"), SFORM)
    field.header.set_intent(intent)
    field.to_filename("in.nii")
    turned = intent == 1006 and not output.startswith(("out.nii", "out.hdr"))
    assert ("change sign" in files.convert("in.nii", output)) == turned
    assert_array_equal(itk_array(output), itk_array("in.nii"))
    files.convert(output, "back.nii")
    assert_array_equal(itk_array("back.nii"), itk_array("in.nii"))
    if output == "out.nii":
        assert nibabel.load(output).header["intent_code"] == intent
        assert_array_equal(nibabel.load(output).dataobj, field.dataobj)


@pytest.mark.parametrize(("kind", "length"), [("vector", 3), ("3D-symmetric-matrix", 6)])
def test_the_measurement_frame_is_kept_or_its_loss_is_named(files, values, kind, length):
    array = values((length, 4, 5, 6), "f4")
    frame = np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]])
    header = {
        "space": "right-anterior-superior",
        "kinds": [kind, "domain", "domain", "domain"],
        "space directions": np.vstack([np.full(3, np.nan), np.eye(3)]),
        "measurement frame": frame,
    }
    nrrd.write("in.nrrd", array, header)
    assert files.convert("in.nrrd", "out.nrrd") == ""
    found, header = nrrd.read("out.nrrd")
    assert_array_equal(found, array)
    assert (header["space"], header["kinds"][0]) == ("left-posterior-superior", kind)
    assert_array_equal(header["measurement frame"], frame * [-1, -1, 1])
    for output in ("out.nrrd", "out.mha", "out.nii"):
        assert ("measurement frame" in files.convert("in.nrrd", output)) == (output != "out.nrrd")
        assert_array_equal(files.read(output), array.T)
        if kind == "vector":  # SimpleITK has no tensors
            assert_array_equal(itk_array(output), itk_array("in.nrrd"))


@pytest.mark.parametrize(("unit", "word"), [("micron", "larger"), ("meter", "smaller"), ("mm", "")])
@pytest.mark.parametrize("output", ["out.nrrd", "out.mha"])
def test_a_unit_that_itk_heeds_only_in_nifti_is_noted(files, values, unit, word, output):
    image = nibabel.Nifti1Image(values((4, 5, 6)), SFORM)
    image.header.set_xyzt_units(unit)
    image.to_filename("in.nii")
    notes = files.convert("in.nii", output)
    assert f"1,000 times {word}" in notes if word else notes == ""
    ratio = sitk.ReadImage(output).GetSpacing()[0] / sitk.ReadImage("in.nii").GetSpacing()[0]
    assert ratio == pytest.approx({"larger": 1e3, "smaller": 1e-3, "": 1}[word])


@pytest.mark.parametrize("kind", [nibabel.Nifti1Pair, nibabel.Nifti2Pair, nibabel.AnalyzeImage])
@pytest.mark.parametrize(
    "names",
    [("a.hdr", "a.img"), ("a.hdr.gz", "a.img.gz"), ("a.hdr", "a.img.gz"), ("A.HDR", "A.IMG")],
)
def test_pairs_by_either_name(files, values, kind, names):
    array = values((7, 6, 5), "i2")
    kind(array, np.diag([0.5, 0.5, 2, 1])).to_filename("made.hdr")
    for made, name in zip(("made.hdr", "made.img"), names, strict=True):
        data = Path(made).read_bytes()
        Path(name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    for name in names:
        files.check(name, array.T, spacing=[2, 0.5, 0.5])
        assert ("Analyze" in files.notes(name)) == (kind is nibabel.AnalyzeImage)


def test_half_a_pair_is_refused(files, values):
    nibabel.Nifti1Pair(values((7, 6, 5)), SFORM).to_filename("a.hdr")
    os.rename("a.img", "b.img")
    files.refuses("a.hdr", "a.img")
    files.refuses("b.img", ".hdr")
    assert "b.img" in files.run("phantom", "b.hdr", status=1).stderr
    assert sorted(os.listdir()) == ["a.hdr", "b.img"]
