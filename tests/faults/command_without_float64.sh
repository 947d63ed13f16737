#!/bin/bash
# usage: command_without_float64.sh COMMAND
# On a GPU with no float64, the default device does such work on the host, and says so once.
set -euxo pipefail
stencl=$(readlink -f "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# usage: count WORDS ARGUMENT...
# Runs the command, and prints how many of its messages have those words.
count() {
    "$stencl" "${@:2}" 2>messages || echo failed
    grep --count "$1" messages || true
}

"$stencl" phantom a.npy --shape 6x8
cp a.npy b.npy
said='Mock GPU has no float64, so the host back end'
[[ $(count "$said" laplacian a.npy b.npy out/ --dtype float64) == 1 ]]
[[ $(count "$said" laplacian a.npy host.npy --dtype float64 --device host) == 0 ]]
cmp out/b.npy host.npy
[[ $(count "$said" poisson a.npy u.npy) == 1 ]]
"$stencl" convert a.npy whole.npy --dtype int32
[[ $(count "$said" sobel whole.npy edges.npy) == 1 ]]
[[ $(count "$said" hessian whole.npy curves.npy --sigma 1) == 1 ]]
heat=(--source 'out = u + 0.2 * (u[0,1] - u); top = out;' --maxima top --steps 3 --dtype float64)
[[ $(count "$said" apply a.npy warm.npy "${heat[@]}" | tail -n 1) == 1 ]]
[[ $(count "$said" laplacian a.npy narrow.npy --dtype float32) == 0 ]]
[[ $(count 'no float64' laplacian a.npy named.npy --dtype float64 --device gpu) == $'failed\n1' ]]
