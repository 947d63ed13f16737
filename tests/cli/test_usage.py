"""Parsing, help, and the commands that only print."""

import os
import subprocess

import numpy as np
import pytest
import SimpleITK as sitk


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("", "command"),
        ("blur in.npy out.npy", "blur"),
        ("help blur", "blur"),
        ("sobel in.npy", "IN OUT"),
        ("info in.npy out.npy", "out.npy"),
        ("devices in.npy", "in.npy"),
        ("sobel in.npy out.npy --bogus", "--bogus"),
        ("sobel in.npy out.npy -x", "-x"),
        ("sobel in.npy out.npy --sigma 1", "--sigma"),
        ("laplacian in.npy out.npy --result magnitude", "--result"),
        ("convert in.npy out.npy --device host", "--device"),
        ("sobel in.npy out.npy --scale", "--scale"),
        ("sobel in.npy out.npy --scale --gray", "--scale"),
        ("sobel in.npy out.npy --scale 2,5", "2,5"),
        ("sobel in.npy out.npy --scale nan", "nan"),
        ("sobel in.npy out.npy --gray=yes", "--gray"),
        ("sobel in.npy out.npy --size 4", "size"),
        ("sobel in.npy out.npy --size 0", "--size"),
        ("sobel in.npy out.npy --size 3.5", "--size"),
        ("sobel in.npy out.npy --result angle", "angle"),
        ("sobel in.npy out.npy --border reflect", "reflect101"),
        ("sobel in.npy out.npy --border mirror", "symmetric"),
        ("sobel in.npy out.npy --border wrap,clamp", "--border"),
        ("sobel in.npy out.npy --border-value 3", "border"),
        ("sobel in.npy out.npy --spacing 0", "--spacing"),
        ("sobel in.npy out.npy --spacing 1,,1", "--spacing"),
        ("sobel in.npy out.npy --spacing 1,1", "--spacing"),
        ("sobel in.npy out.npy --spacing 2 -1 1", "commas between: --spacing 2,-1,1"),
        ("sobel --border wrap clamp wrap in.npy out.npy", "--border wrap,clamp,wrap"),
        ("sobel in.npy out.npy --axes 3", "--axes"),
        ("sobel in.npy out.npy --axes 2,1", "--axes"),
        ("sobel in.npy out.npy --axes 0,1,2,3", "--axes"),
        ("sobel in.npy out.npy --dtype complex64", "float32"),
        ("sobel in.npy out.npy --max-memory lots", "lots"),
        ("sobel in.npy out.npy --max-memory 0", "--max-memory"),
        ("sobel in.npy out.npy --raw 4x4", "--raw"),
        ("sobel in.npy out.npy --range 0,1", "--range"),
        ("sobel in.npy out.png --range 1,0", "--range"),
        ("sobel in.npy out.png --range 1", "--range"),
        ("sobel in.npy out.npy --preview p.tif", "--preview"),
        ("sobel in.npy out.png --preview out.png", "--preview"),
        ("sobel in.npy out.npy --format nrrd", "--format"),
        ("sobel in.npy out.xyz", "out.xyz"),
        ("sobel in.npy out.jpg", "JPEG is read but not written"),
        ("convert in.npy out.mha --components 4", "--components"),
        ("convert in.npy out.mha --components 3 --gray", "--gray"),
        ("sobel in.npy in.npy out.npy", "folder"),
        ("sobel in.npy ./in.npy out/", "out/in.npy"),
        ("gradient in.npy out.npy --norm l1", "norm"),
        ("gradient in.npy out.npy --scheme forward --accuracy 4", "accuracy"),
        ("correlate in.npy out.npy", "--kernel"),
        ("poisson in.npy out.npy --dtype int16", "--dtype"),
        ("poisson in.npy out.npy --method jacobi", "gmres"),
        ("phantom out.npy --shape 4x0", "--shape"),
        ("phantom out.npy --shape 2000000000x2000000000x2000000000", "--shape"),
    ],
)
def test_wrong_usage_is_named_and_writes_nothing(stencl, noise, line, named):
    np.save("in.npy", noise(5, 6, 7))
    done = stencl(line, status=2)
    assert named in done.stderr
    assert done.stdout == ""
    assert os.listdir() == ["in.npy"]


def test_options_go_anywhere_and_paths_may_start_with_a_dash(stencl, noise):
    expected = stencl.apply("laplacian", noise(6, 7), "--scale -2")
    stencl("laplacian --scale=-2 in.npy -- -out.npy")
    np.testing.assert_array_equal(np.load("-out.npy"), expected)


def test_help_is_the_same_however_it_is_asked_for(stencl):
    text = stencl("sobel --help").stdout
    assert "--unnormalized" in text
    assert "--sigma" not in text
    assert stencl("help sobel").stdout == text == stencl("sobel a --bogus -h").stdout


def test_version(stencl):
    name, version = stencl("--version").stdout.split()
    assert name == "stencl"
    assert len([int(part) for part in version.split(".")]) == 3


def test_info_gives_shape_type_and_geometry(stencl, noise):
    image = sitk.GetImageFromArray(noise(4, 5, 6, 2, dtype=np.int16), isVector=True)
    image.SetSpacing((0.1, 2, 3.5))
    image.SetOrigin((1, -2, 3))
    image.SetDirection((0, -1, 0, 1, 0, 0, 0, 0, 1))
    sitk.WriteImage(image, "in.mha")
    info = stencl.json("info in.mha")
    assert info["shape"] == [4, 5, 6, 2]
    assert (info["dtype"], info["channels"]) == ("int16", 2)
    assert info["spacing"] == [3.5, 2, 0.1]
    assert info["origin"] == [1, -2, 3]
    assert info["directions"] == [[0, 0, 1], [-1, 0, 0], [0, 1, 0]]
    text = stencl("info in.mha").stdout
    assert "4 x 5 x 6" in text
    assert "3.5, 2, 0.1" in text


def test_json_stays_valid_with_any_file_name(stencl):
    name = os.fsdecode(b'a"\\\t\xff\xc0\x80\xc3\xa9.npy')
    np.save(name, np.ones(4))
    result = stencl.json("poisson", name, "out.npy")
    assert result["input"] == 'a"\\\t\ufffd\ufffd\ufffd\xe9.npy'


def test_every_listed_device_can_be_chosen(stencl):
    devices = stencl.json("devices")
    assert {"host", "opencl"} <= {device["backend"] for device in devices}
    text = stencl("devices").stdout
    for device in devices:
        assert device["type"] in ("cpu", "gpu", "other")
        assert device["name"] in text
        failed = stencl(f"sobel absent.npy out.npy --device {device['selector']}", status=1)
        assert "absent.npy" in failed.stderr


def test_an_unknown_device_lists_the_others(stencl):
    assert "host" in stencl("selftest --device opencl:name=nonesuch", status=1).stderr


def test_without_drivers_auto_says_once_that_it_uses_the_host(stencl, noise):
    os.mkdir("none")
    bare = {"OCL_ICD_VENDORS": "none", "CUDA_VISIBLE_DEVICES": "", "STENCL_DEVICE": ""}
    assert "opencl" in stencl("devices", env=bare).stderr.lower()
    for name in "ab":
        np.save(name, noise(4, 5))
    assert stencl("sobel a.npy b.npy out/", env=bare).stderr.count("host back end") == 1
    assert stencl("sobel a.npy b.npy out/ --device host", env=bare).stderr == ""


def test_output_that_cannot_be_printed_is_a_failure(stencl):
    with open("/dev/full", "w") as full:
        assert subprocess.call(stencl.words("--help"), stdout=full) == 1
