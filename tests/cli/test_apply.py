"""`apply`, and `--steps` on any filter."""

import os
import pty
import re
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

HEAT = "out=u+dt*(u[-1,0,0]+u[1,0,0]+u[0,-1,0]+u[0,1,0]+u[0,0,-1]+u[0,0,1]-6*u);"
PADS = {"clamp": "edge", "wrap": "wrap", "reflect101": "reflect", "constant": "constant"}
# For the volumes below: in memory, in files at full depth, and in files with a thin halo.
LIMITS = ["1G", "1M", "150K"]


def heat(u, steps, border):
    for _ in range(steps):
        p = np.pad(u, 1, PADS[border])
        near = p[:-2, 1:-1, 1:-1] + p[2:, 1:-1, 1:-1] + p[1:-1, :-2, 1:-1] + p[1:-1, 2:, 1:-1]
        u = u + np.float32(0.1) * (near + p[1:-1, 1:-1, :-2] + p[1:-1, 1:-1, 2:] - 6 * u)
    return u


def test_the_radius_is_that_of_the_source(stencl, noise):
    row = noise(50)
    found = stencl.apply("apply", row, "--source out=k*u[16]-u[-3]+b; --set k=2,b=-1.5e1")
    padded = np.pad(row, 16, "edge")
    assert_array_equal(found, 2 * padded[32:] - padded[13:63] - 15)


def test_a_source_may_come_from_a_file_saved_on_windows(stencl, noise):
    Path("s.txt").write_bytes("// é\r\ntwice = 2 * u;\r\nout = twice;\r\n".encode("utf-8-sig"))
    image = noise(5, 6)
    assert_array_equal(stencl.apply("apply", image, "--source @s.txt"), 2 * image)


@pytest.mark.parametrize("limit", LIMITS)
@pytest.mark.parametrize("border", PADS)
def test_steps_give_the_bits_of_single_ones_within_any_limit(stencl, noise, border, limit):
    volume = noise(200, 31, 33, dtype=np.uint8)
    options = f"--source {HEAT} --set dt=0.1 --steps 30 --border {border} --max-memory {limit}"
    expected = heat(volume.astype(np.float32), 30, border)
    assert_array_equal(stencl.apply("apply", volume, options), expected)
    assert sorted(os.listdir()) == ["in.npy", "out.npy"]


@pytest.mark.parametrize("limit", LIMITS[:2])
@pytest.mark.parametrize(
    "line",
    [
        "gaussian --sigma 0.7 --dtype uint8",
        "gaussian --sigma 0.5 --nodata 7",
        "laplacian --axes 0,2 --scale 0.1 --dtype float64",
        "sobel --border symmetric",
        "gradient --result component0 --border extrapolate",
        "frangi --scales 0.5 --gamma 0.1",
        "correlate --kernel k.npy --separable",
    ],
)
def test_steps_of_a_filter_equal_its_runs(stencl, noise, line, limit):
    np.save("k.npy", [0.25, 0.5, 0.25, 0.125])
    start = expected = noise(200, 31, 33, dtype=np.uint8)
    for step in range(4):
        later = line.replace("--nodata 7", "--missing skip")
        expected = stencl.apply(later if step else line, expected)
    found = stencl.apply(line, start, f"--steps 4 --max-memory {limit}")
    assert_array_equal(found, expected, strict=True)


def test_no_steps_copy(stencl, noise):
    image = noise(5, 6, dtype=np.int32)
    found = stencl.apply("laplacian", image, "--steps 0 --scale 3")
    assert_array_equal(found, image.astype(np.float64), strict=True)


@pytest.mark.parametrize("limit", LIMITS[:2])
def test_reductions_are_those_of_the_last_step(stencl, noise, limit):
    volume = noise(200, 31, 33)
    np.save("in.npy", volume)
    line = (
        f"apply in.npy out.npy --source {HEAT}mass=out;low=out;change=abs(out-u); --set dt=0.1 "
        f"--sums mass --minima low --maxima change --steps 12 --max-memory {limit}"
    )
    before = heat(volume, 11, "clamp")
    after = heat(before, 1, "clamp")
    totals = stencl.json(line)["totals"]
    assert totals == {
        "mass": pytest.approx(after.sum(dtype=np.float64), rel=1e-6),
        "low": pytest.approx(after.min(), rel=1e-14),
        "change": pytest.approx(np.abs(after - before).max(), rel=1e-14),
    }
    printed = re.findall(r"^in.npy: (\w+) = (.*)$", stencl(line).stdout, re.MULTILINE)
    assert {name: float(value) for name, value in printed} == pytest.approx(totals)


def test_a_colour_picture_takes_its_steps_once(stencl, noise):
    picture = noise(9, 8, 3, dtype=np.uint8)
    picture[0, 0] = 250
    Image.fromarray(np.minimum(picture, 250)).save("in.png")
    done = stencl("apply in.png out.png --source out=u+1;top=out; --steps 5 --maxima top")
    assert done.stdout == "in.png: top = 255\n"
    assert_array_equal(Image.open("out.png"), np.minimum(picture, 250) + 5)


def test_launches_are_shown(stencl, noise):
    np.save("in.npy", noise(40, 50))
    text = stencl("apply in.npy out.npy --source out=u[0,1]; --steps 49 --launches").stderr
    assert "launch 0: stage 0, filtering along axis 1\nLaunches in all" in text
    assert 1 < int(text.split()[-1]) < 25


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("apply", "needs its statements"),
        ("apply --source out=u[0,17];", "--source: line 1, column 9: the offset 17 is beyond"),
        ("apply --source out=u[1];", "one offset for each filtered axis: 2, not 1"),
        ("apply --source v=u;", "the output 'out' is never assigned"),
        ("apply --source out=dt*u;", "'dt' is no input or scalar"),
        ("apply --source @bad.txt", "bad.txt: line 2"),
        ("apply --source @wide.txt", "wide.txt: this is not text in UTF-8"),
        ("apply --source out=u; --set dt", "as in dt=0.2,k=3, not 'dt'"),
        ("apply --source out=u; --set dt=0,2", "not 'dt=0,2'"),
        ("apply --source out=u; --set dt=", "not 'dt='"),
        ("apply --source out=u; --set dt=nan", "finite"),
        ("apply --source out=u; --set u=1", "--set has the name 'u', which is taken"),
        ("apply --source out=u; --set " + ",".join(f"a{k}=1" for k in range(13)), "at most 12"),
        ("apply --source out=u; --sums out", "--sums has the name 'out', which is taken"),
        ("apply --source out=u; --sums a,", "names with commas between"),
        ("apply --source out=u; --maxima top", "'top' is never assigned"),
        ("apply --source out=u;s=u; --sums s --steps 0", "at least 1"),
        ("laplacian --steps -1", "a whole number from 0 up"),
        ("gradient --steps 2", "components cannot be an input"),
        ("frangi --scales 1 --steps 2", "--steps needs --gamma"),
        ("hessian --steps 2", "has no option --steps"),
    ],
)
def test_mistakes_are_named(stencl, noise, line, words):
    np.save("in.npy", noise(5, 6))
    Path("bad.txt").write_text("a = u;\nout = a +;\n")
    Path("wide.txt").write_text("out = u;", encoding="utf-16")
    assert words in stencl(f"{line} in.npy out.npy", status=2).stderr
    assert not Path("out.npy").exists()


def test_a_missing_source_and_too_little_memory_fail(stencl, noise):
    np.save("in.npy", noise(20, 200, 200))
    assert "none.txt" in stencl("apply in.npy out.npy --source @none.txt", status=1).stderr
    refused = stencl("laplacian in.npy out.npy --steps 9 --max-memory 100K", status=1)
    assert "--max-memory 100K is too little" in refused.stderr
    assert os.listdir() == ["in.npy"]


def test_a_full_disk_for_the_steps_loses_nothing(stencl, noise):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 19, 1 << 19))

    np.save("in.npy", noise(200, 31, 33))
    Path("out.nii.gz").write_text("older")
    line = "laplacian in.npy out.nii.gz --steps 9 --max-memory 1M"
    assert "a scratch file beside it" in stencl(line, status=1, preexec_fn=limit).stderr
    assert sorted(os.listdir()) == ["in.npy", "out.nii.gz"]
    assert Path("out.nii.gz").read_text() == "older"


@pytest.mark.parametrize("limit", LIMITS[:2])
def test_a_long_run_shows_its_progress(stencl, noise, limit):
    np.save("in.npy", noise(200, 31, 33))
    line = f"apply in.npy out.npy --source out=u; --steps 2000000000 --max-memory {limit}"
    screen, terminal = pty.openpty()
    with subprocess.Popen(stencl.words(line), stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while b"%" not in shown:
            shown += os.read(screen, 256)
        process.terminate()
    os.close(screen)
    assert re.search(rb"out.npy \[ +\] +0%", shown)
    assert os.listdir() == ["in.npy"]
