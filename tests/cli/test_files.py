"""Many files, large files, and what is left when things go wrong."""

import os
import pty
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

# Hours of work, from an input that takes no disk to an output that takes little.
ENDLESS = "laplacian zeros.raw out.nii.gz --raw 20000x512x512:float32 --preview p.png"
PATIENCE = 300


def make_zeros(size):
    with open("zeros.raw", "wb") as file:
        file.truncate(size)


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.suffix != ".raw"}


def test_several_inputs_go_to_a_folder_past_a_bad_one(stencl, noise):
    image = noise(6, 7, dtype=np.uint8)
    expected = stencl.apply("sobel", image)
    Image.fromarray(image).save("é b.PNG")
    stencl("convert in.npy c.d.nii.gz")
    Path("bad.npy").write_bytes(b"nonsense")
    done = stencl("sobel --format npy bad.npy in.npy c.d.nii.gz", "é b.PNG", "out/", status=1)
    assert "bad.npy" in done.stderr
    assert "1 of 4" in done.stderr
    assert sorted(os.listdir("out")) == ["c.d.npy", "in.npy", "é b.npy"]
    for path in Path("out").iterdir():
        assert_array_equal(np.load(path), expected)


def test_outputs_in_a_folder_keep_their_format_but_for_jpeg(stencl, noise):
    image = noise(6, 7, dtype=np.uint8)
    np.save("a.npy", image)
    Image.fromarray(image).save("b.jpg")
    os.mkdir("out")
    stencl("sobel a.npy b.jpg out")
    assert sorted(os.listdir("out")) == ["a.npy", "b.png"]


def test_a_folder_never_replaces_the_inputs(stencl):
    stencl("phantom a.png")
    stencl("phantom b.png")
    before = contents()
    assert "a.png would be replaced" in stencl("sobel a.png b.png .", status=2).stderr
    assert contents() == before


def test_a_folder_that_cannot_be_made(stencl):
    stencl("phantom in.png")
    assert "in.png/out/: cannot make" in stencl("convert in.png in.png/out/", status=1).stderr


def test_writing_over_the_input(stencl, noise):
    expected = stencl.apply("laplacian", noise(200, 40, 50))
    stencl("laplacian in.npy in.npy --max-memory 1M")
    assert_array_equal(np.load("in.npy"), expected)


def test_writing_over_only_the_data_of_an_input_is_refused(stencl):
    stencl("phantom in.mhd --shape 8x9 --dtype uint8")
    before = Path("in.raw").read_bytes()
    assert "in.mhd" in stencl("sobel in.mhd in.raw", status=2).stderr
    assert Path("in.raw").read_bytes() == before


def test_an_input_cut_short_leaves_the_old_output(stencl):
    stencl("phantom in.nii.gz --shape 100x64x64")
    os.truncate("in.nii.gz", os.path.getsize("in.nii.gz") * 3 // 4)
    Path("out.mha").write_bytes(b"old")
    before = contents()
    done = stencl("laplacian in.nii.gz out.mha --max-memory 1M --preview p.png", status=1)
    assert done.stderr.count("in.nii.gz") == 1
    assert contents() == before


@pytest.mark.parametrize("output", ["out.npy", "out.png"])
def test_a_full_disk_leaves_the_old_output(stencl, noise, output):
    np.save("in.npy", noise(600, 600))
    Path(output).write_bytes(b"old")
    before = contents()

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    assert output in stencl(f"sobel in.npy {output}", status=1, preexec_fn=limit).stderr
    assert contents() == before


def test_a_bad_preview_path_fails_before_the_output_is_replaced(stencl):
    assert "absent/p.png" in stencl("phantom out.npy --preview absent/p.png", status=1).stderr
    assert os.listdir() == []


@pytest.mark.parametrize("device", ["host", "opencl"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_the_old_output(stencl, number, device):
    make_zeros(20000 * 512 * 512 * 4)
    Path("out.nii.gz").write_bytes(b"old")
    before = contents()
    with subprocess.Popen(
        stencl.words(f"{ENDLESS} --device {device}"),
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # noqa: PLW1509
    ) as process:
        deadline = time.monotonic() + PATIENCE
        while len(os.listdir()) < 4 and process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.01)
        process.send_signal(number)
        assert process.wait(PATIENCE) == -number
    assert contents() == before


def test_a_terminal_gets_a_progress_bar(stencl):
    make_zeros(20000 * 512 * 512 * 4)
    screen, terminal = pty.openpty()
    with subprocess.Popen(stencl.words(ENDLESS), stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while shown.count(b"%") < 2:
            shown += os.read(screen, 256)
        process.terminate()
    os.close(screen)
    assert b"out.nii.gz [" in shown
    assert b"\n" not in shown


def test_a_terminal_is_told_of_a_slow_compile(stencl, tmp_path):
    np.save("in.npy", np.ones(5, np.float32))
    folders = {"POCL_CACHE_DIR": str(tmp_path / "pocl"), "STENCL_DUMP_DIR": "programs"}
    environment = os.environ | folders | {"STENCL_CACHE_DIR": ""}
    screen, terminal = pty.openpty()
    words = stencl.words("laplacian in.npy out.npy --device opencl:cpu")
    with subprocess.Popen(words, stderr=terminal, env=environment) as process:
        os.close(terminal)
        while process.poll() is None and not list(Path().glob("programs/*.cl")):
            time.sleep(0.01)
        # Held up like this, any compiler is slow.
        time.sleep(0.05)
        process.send_signal(signal.SIGSTOP)
        time.sleep(1.1)
        process.send_signal(signal.SIGCONT)
        shown = os.read(screen, 256)
        process.terminate()
    os.close(screen)
    assert b"stencl: compiling" in shown


@pytest.mark.parametrize(
    "line",
    [
        "laplacian zeros.raw out.npy --raw 256x512x512:float32 --dtype int8 --preview p.png",
        "sobel zeros.raw out.png --raw 8192x8192:float32",
    ],
)
def test_work_fits_in_a_fraction_of_the_image(stencl, line):
    make_zeros(256 << 20)

    def limit():
        # Threads' stacks count as data, so there are few of them and they are small.
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
        resource.setrlimit(resource.RLIMIT_STACK, (1 << 20, 1 << 20))
        resource.setrlimit(resource.RLIMIT_DATA, (32 << 20, 32 << 20))

    stencl(f"{line} --max-memory 24M", preexec_fn=limit)


def test_a_refusal_names_the_least_limit_that_works(stencl):
    make_zeros(1 << 20)
    line = "laplacian zeros.raw out.npy --raw 64x64x64:float32 --max-memory"
    message = stencl(f"{line} 512", status=1).stderr
    assert "--max-memory 512 (bytes" in message
    least = int(message.split()[-1].removesuffix("K"))
    stencl(f"{line} {least - 1}K", status=1)
    stencl(f"{line} {least}K")


def test_a_limit_that_cannot_be_kept_is_refused(stencl):
    make_zeros(256 << 20)
    line = "laplacian zeros.raw out.npy --raw 4x4096x4096:float32 --max-memory 1M"
    assert "--max-memory" in stencl(line, status=1).stderr
    assert os.listdir() == ["zeros.raw"]
