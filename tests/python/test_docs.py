"""The snippets and the example of the Python pages run."""

import doctest
import os
import re
import runpy

import numpy as np
import pytest

import stencl


def run_snippets(root, title, name="python", **names):
    """Runs the page's first snippet, and then all that have this title."""
    page = (root / f"docs/{name}.md").read_text()
    (_, first), *rest = re.findall(r"^```python *(.*?)\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    exec(first + "".join(code for own, code in rest if own == title), names)
    return names


def test_snippets(root):
    assert run_snippets(root, "")["info"].converged


def test_fused_snippets(root):
    names = run_snippets(root, "", "python-fuse")
    assert names["u"].mean() == pytest.approx(names["image"].mean(), rel=1e-5)
    assert names["u"].std() < names["image"].std() / 10


def test_snippets_of_other_arrays(root):
    names = run_snippets(root, "", "python-arrays")
    assert np.array_equal(names["result"], stencl.sobel(stencl.gaussian(names["volume"], 2))[16])
    assert np.allclose(names["slopes"].sel(component="y"), 0.1)


@pytest.mark.gpu
def test_gpu_snippets(root):
    assert run_snippets(root, 'title="on a GPU"', "python-arrays")["tensor"].is_cuda


def test_the_divergence_of_a_velocity_field(root, noise):
    expansion = run_snippets(root, "", "api", stencl=stencl)["expansion"]
    vy, vx = noise(2, 5, 6, dtype=np.float64)
    expected = np.gradient(vy, 2, axis=0) + np.gradient(vx, 0.5, axis=1)
    assert np.allclose(expansion(vy, vx, spacing=(2, 0.5)), expected)
    assert stencl.divergence(np.ones((1, 5))).tolist() == [1, 0, 0, 0, -1]


def test_calls_in_the_switching_table(root, noise):
    calls = re.findall(r"`(stencl\..*?)`", (root / "docs/switching.md").read_text())
    assert len(calls) > 10
    names = {"stencl": stencl, "a": noise(5, 6), "p": noise(2, 5, 6), "h": (2, 1), "k": noise(3, 3)}
    for call in calls:
        assert np.isfinite(eval(call, names)).all()


def test_docstring():
    failed, attempted = doctest.testmod(stencl)
    assert attempted > failed == 0


def test_zarr_volume_larger_than_the_worker(root, python, tmp_path):
    import zarr  # noqa: PLC0415 (the GPU tests run without it)

    sizes = ["--shape", "4096", "256", "256", "--workers", "1", "--memory-limit", "300MiB"]
    printed = python(root / "docs/examples/zarr_to_zarr.py", "in.zarr", "out.zarr", *sizes)
    assert printed == "filtered 1024 MiB\n"
    volume, edges = zarr.open(tmp_path / "in.zarr"), zarr.open(tmp_path / "out.zarr")
    # Across a seam between chunks, where a face of the cubes lies too, and at the far end.
    assert edges[3199, 50, 50] > 0
    assert np.array_equal(edges[3190:3210], stencl.sobel(volume[3189:3211])[1:-1])
    assert np.array_equal(edges[-10:], stencl.sobel(volume[-11:])[1:])


@pytest.mark.parametrize("version", ["0.4", "0.5"])
def test_ome_zarr_example(root, tmp_path, monkeypatch, version):
    import zarr  # noqa: PLC0415

    z, _, x = np.indices((9, 140, 21))
    tube = 900 * np.exp(-((2 * (z - 4)) ** 2 + (0.5 * (x - 10)) ** 2) / 8)
    voxels = np.stack([tube, tube / 2]).astype(np.uint16)
    axes = [{"name": name, "type": "channel" if name == "c" else "space"} for name in "czyx"]
    level = {"path": "s0", "coordinateTransformations": [{"type": "scale", "scale": [1, 4, 2, 1]}]}
    halved = [{"type": "scale", "scale": [1, 0.5, 0.5, 0.5]}]
    image = {"axes": axes, "datasets": [level], "coordinateTransformations": halved}
    source = zarr.open_group(tmp_path / "in.zarr", zarr_format=2 if version == "0.4" else 3)
    source.create_array("s0", data=voxels, chunks=(1, 1, 140, 21))
    if version == "0.4":
        source.attrs["multiscales"] = [image | {"version": version}]
    else:
        source.attrs["ome"] = {"version": version, "multiscales": [image]}

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["", "in.zarr", "out.zarr", "--scales", "1.5", "2"])
    runpy.run_path(root / "docs/examples/ome_zarr_vessels.py", run_name="__main__")
    target = zarr.open_group("out.zarr", mode="r")
    expected = stencl.frangi(voxels, (1.5, 2), axes=(1, 2, 3), spacing=(2, 1, 0.5))
    assert np.array_equal(target["0"], expected)
    assert expected[0, 4, 70, 10] > 0.7 > 10 * expected[0, 4, 70, 0]
    (written,) = target.attrs.get("ome", target.attrs)["multiscales"]
    assert written["datasets"] == [level | {"path": "0"}]
    assert (written["axes"], written["coordinateTransformations"]) == (axes, halved)


@pytest.mark.parametrize("arrays", ["numpy", "device"])
def test_benchmark_script(root, python, arrays):
    options = ["--stencl", os.environ["STENCL_COMMAND"], "--device", "host", "--rounds", "1"]
    options += ["--arrays", arrays]
    printed = python(root / "tools/bench/compare/python_overhead.py", "--quick", *options)
    assert len(re.findall(r"\| \d[\d.e-]* \|\n", printed)) == 16
    assert "made 0 allocations" in printed


def test_tortuosity_example(root, python, tmp_path):
    import tifffile  # noqa: PLC0415

    example = root / "docs/examples/tortuosity.py"
    assert 1.5 < float(python(example, "--picture", "pores.png").split()[-1]) < 3
    assert (tmp_path / "pores.png").exists()
    straight = np.broadcast_to(np.eye(6, 7, dtype=np.uint8) * 9, (12, 6, 7))
    tifffile.imwrite(tmp_path / "straight.tif", straight)
    assert python(example, "straight.tif", "--phase", "9").endswith("tortuosity 1.000\n")


def test_cloning_example(root, python, tmp_path):
    from PIL import Image  # noqa: PLC0415

    python(root / "docs/examples/seamless_clone.py", "--picture", "clone.png")
    source, pasted, result = np.hsplit(np.array(Image.open(tmp_path / "clone.png"), int), 3)
    # The planet stands out from the sky as it did from the green, and its surroundings are gone.
    sky = pasted[:, :1]
    assert abs(result - sky - (source - source[0, 0])).max() <= 1
    assert abs(pasted - result).max() > 50


def test_projection_example(root, python):
    printed = python(root / "docs/examples/projection.py", "--picture", "flow.png")
    steps = np.array(re.findall(r"(\d+) iterations leave (\S+)", printed), float)
    assert (steps[:, 1] <= 1.001e-8).all()
    assert (steps[1:, 0] < steps[0, 0]).all()
