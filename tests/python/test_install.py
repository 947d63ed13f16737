"""pip builds the package from a git URL, and the wheel works in a new environment."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

SOURCES = ["docs", "include", "kernels-cl", "src", "tools"]
TOP_FILES = ["LICENSE", "meson.build", "meson_options.txt", "pyproject.toml"]
TRY_IT = """
import stencl
print(stencl.__file__.startswith(__import__("sys").prefix))
print(stencl.laplacian([0, 1, 0], device="host"), stencl.poisson([1, 0, -1])[1].stop)
print(*sorted({device.backend for device in stencl.devices()} - {"cuda"}))
"""


def run(*command, cwd=None, **variables):
    environment = {**os.environ, "STENCL_DEVICE": "host", **variables}
    environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), environment["PATH"]])
    environment.pop("PYTHONPATH", None)
    done = subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=1800, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pip(*arguments, **variables):
    offline = ["--no-deps", "--no-index", "--no-cache-dir"]
    return run(sys.executable, "-m", "pip", *arguments, *offline, **variables)


@pytest.fixture(scope="module")
def wheel(root, tmp_path_factory):
    """Built as `pip install git+URL` builds it, but unoptimised, which is far quicker."""
    folder = tmp_path_factory.mktemp("wheel")
    clone = folder / "clone"
    for name in SOURCES:
        shutil.copytree(root / name, clone / name)
    for name in TOP_FILES:
        shutil.copy(root / name, clone)
    git = ["git", "-C", clone, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    run(*git, "init")
    run(*git, "add", ".")
    run(*git, "-c", "commit.gpgsign=false", "commit", "-m", "Copy the sources")
    options = ["--no-build-isolation", "--wheel-dir", folder]
    pip("wheel", f"git+{clone.as_uri()}", *options, CFLAGS="-O0")
    shutil.rmtree(clone)
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture(scope="module")
def environment(wheel, tmp_path_factory):
    """The Python of a new virtual environment with the wheel and NumPy alone."""
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    (packages,) = folder.glob("lib/*/site-packages")
    for part in Path(np.__file__).parents[1].glob("numpy*"):
        (packages / part.name).symlink_to(part)
    pip("install", wheel, "--target", packages)
    return folder / "bin/python"


def test_the_wheel_holds_the_package_alone(wheel, root):
    assert "-abi3-" in wheel.name
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
    sources = {path.name for path in (root / "tools/python/stencl").glob("*.py*")}
    assert names == {f"stencl/{name}" for name in [*sources, "py.typed", "_core.abi3.so"]}


def test_it_works_outside_the_checkout(environment, tmp_path):
    printed = run(environment, "-c", TRY_IT, cwd=tmp_path)
    assert printed == "True\n[ 1. -2.  1.] converged\nhost opencl\n"


def test_it_works_without_the_opencl_loader(environment, tmp_path):
    (tmp_path / "libOpenCL.so.1").write_text("found first, and not a library")
    printed = run(environment, "-c", TRY_IT, cwd=tmp_path, LD_LIBRARY_PATH=str(tmp_path))
    assert printed == "True\n[ 1. -2.  1.] converged\nhost\n"


def test_a_type_checker_sees_the_hints(environment, tmp_path):
    # An ignore that nothing needs is an error under --strict.
    (tmp_path / "user.py").write_text(
        "import stencl\n"
        "stencl.sobel([1], border=['wrap'], spacing=(2,), device=stencl.devices()[0])\n"
        "stencl.sobel([1], border='mirror')  # type: ignore[arg-type]\n"
        "stencl.poisson([1])[1].iterations.upper()  # type: ignore[attr-defined]\n"
    )
    mypy = [sys.executable, "-m", "mypy", "--strict", "--python-executable", environment]
    assert run(*mypy, "user.py", cwd=tmp_path).startswith("Success")
