#!/bin/bash
# usage: wheel_in_use.sh WHEEL PYTHON
# Installs the wheel of tools/wheel in a new environment, and uses it with no compiler: first with
# no OpenCL, then with PoCL. PYTHON has pip, Pillow and SciPy, which make and judge the files.
set -euo pipefail
wheel=$(realpath "$1")
python=$(realpath --no-symlinks "$2")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

[[ $wheel == *-abi3-manylinux* ]]
"$python" -m venv --without-pip clean
install=("$python" -m pip --python clean/bin/python install --quiet --no-compile "$wheel")

# The command also starts from beyond the interpreter's own folders, as after `pip install --user`.
"${install[@]}" --no-deps --target elsewhere
[[ $(PYTHONPATH=elsewhere elsewhere/bin/stencl --version) == 'stencl '* ]]

"${install[@]}" --only-binary :all:

# The formats' libraries are the wheel's own, though this machine has them too.
libraries=$(ldd clean/lib/*/site-packages/stencl.scripts/stencl | grep -E 'tiff|png|jpeg|bz2')
(($(grep --count "=> $scratch/clean/" <<<"$libraries") == 4))

"$python" -c 'import numpy, PIL.Image
pixels = numpy.random.default_rng(0).integers(0, 256, (40, 60), numpy.uint8)
PIL.Image.fromarray(pixels).save("in.tif", compression="tiff_lzw")'

# usage: finds_edges BACKEND VARIABLE=VALUE...
finds_edges() {
    local clean=(env -i HOME="$scratch" "${@:2}")
    "${clean[@]}" clean/bin/stencl devices --json | grep "\"$1" >/dev/null
    "${clean[@]}" clean/bin/stencl sobel in.tif "$1.png" --dtype uint8 --norm l1 --device cpu
    [[ $("${clean[@]}" clean/bin/python -c 'import stencl
print(stencl.devices()[0].backend, stencl.laplacian([0, 1, 0]))') == "$1 [ 1. -2.  1.]" ]]
    "$python" -c 'import sys, numpy, PIL.Image, scipy.ndimage
pixels = numpy.asarray(PIL.Image.open("in.tif"), float)
slopes = sum(abs(scipy.ndimage.sobel(pixels, axis, mode="nearest")) for axis in (0, 1)) / 8
numpy.testing.assert_array_equal(PIL.Image.open(sys.argv[1]), slopes.round())' "$1.png"
    echo "The wheel reads a TIFF and writes its edges as a PNG, on $1"
}

mkdir no-loader
echo 'found first, and not a library' >no-loader/libOpenCL.so.1
finds_edges host PATH="$scratch/clean/bin" LD_LIBRARY_PATH="$scratch/no-loader"

# PoCL runs the system's linker, and leaves its programs in its cache.
finds_edges opencl PATH=/usr/bin POCL_CACHE_DIR="$scratch/pocl"
[[ -n $(find pocl -name 'rows.so') ]]
