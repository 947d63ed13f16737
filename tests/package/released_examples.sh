#!/bin/bash
# usage: released_examples.sh SOURCE LIBRARY EXAMPLE...
# Builds examples of the release against the release's headers, and runs them on today's shared
# library. Each checks its own results. Status 77 is a skip.
set -euo pipefail
release=5c6fdb7
source=$1 libraries=$(dirname "$(readlink -f "$2")")
shift 2
read -ra cc <<<"$CC"

if ! git -C "$source" cat-file -e "$release^{commit}" 2>/dev/null; then
    echo "skipped: this copy of the source has no commit $release; it needs a full clone"
    exit 77
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
git -C "$source" archive "$release" include docs/examples | tar -x -C "$scratch"
cd "$scratch"

for example; do
    echo "== $example"
    vendor=()
    [[ $example != own_queue ]] || vendor=(-lOpenCL)
    "${cc[@]}" -std=c11 -I include "docs/examples/$example.c" -L "$libraries" -lstencl -lm \
        "${vendor[@]}" -o "$example"
    [[ $(readelf --dynamic "$example") == *libstencl.so.0* ]]
    LD_LIBRARY_PATH=$libraries "./$example" | tee "$example.txt"
done
[[ ! -e sobel.txt || $(<sobel.txt) == 'slope 4' ]]
