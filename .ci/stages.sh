# shellcheck shell=bash disable=SC2154 # .ci/run sets the folders' names before it calls these
# The stages of .ci/run, each below the steps that it checks. Any two may run at once, so each
# has its own folder in $work, and they share only what is behind a lock.

set_up() {
    need_test_programs
    need_packages "clang with its tools and sanitizers, ShellCheck, MinGW-w64, Wine, \
clang 15 with ROCm's device libraries, Intel's graphics compiler, GCC for 64-bit Arm and qemu" \
        clang clang-format clang-tidy libclang-rt-dev llvm shellcheck \
        gcc-mingw-w64-x86-64-win32 wine wine64 \
        clang-15 rocm-device-libs libigc1 libigdfcl1 libigdgmm12 \
        gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
}

install_wheels() {
    need_python_packages "$source_folder/tests/requirements.txt"
    need_python_packages "$source_folder/.ci/requirements.txt"
    if [[ ${CUDA_PATH:-} == "$work"/* && ! -e $CUDA_PATH/lib64 ]]; then
        "$venv/bin/python3" -m pip install --quiet --upgrade --target "$work/cuda" \
            'nvidia-cuda-nvrtc==13.0.*' 'nvidia-cuda-runtime==13.0.*'
        ln -s lib "$CUDA_PATH/lib64"
    fi
}

# pip leaves a core idle, so this is no part of the set-up.
need_wheels() {
    with_lock wheels install_wheels
}

# usage: configure_variant NAME COMPILER [MESON_OPTION...]
configure_variant() {
    build_folder=$work/$1 CC=$2 configure --werror "${@:3}" >"$work/$1.log" || {
        cat "$work/$1.log"
        return 1
    }
}

configure_main() {
    need_wheels
    configure --werror -Dcuda=enabled -Dtests=enabled -Dpython=true
}

# Other stages run these while tools/test has the main build.
copy_main_programs() {
    local programs=(tests/package/host_selftest tests/vendors/dump_programs)
    [[ ! -f $this_run/dump_programs ]] || return 0
    [[ -f $build_folder/build.ninja ]] || configure_main
    ninja -C "$build_folder" --quiet "${programs[@]}"
    cp "${programs[@]/#/$build_folder/}" "$this_run"
}

run_native_selftest() {
    [[ ! -f $this_run/selftest.txt ]] || return 0
    copy_main_programs
    "$this_run/host_selftest" >"$this_run/selftest.part"
    mv "$this_run/selftest.part" "$this_run/selftest.txt"
}

# Prints what host_selftest does in the main build, for other builds to be compared with.
native_selftest() {
    with_lock main run_native_selftest >&2
    cat "$this_run/selftest.txt"
}

# usage: cross_selftest COMPILER BUILD ARGUMENT...
cross_selftest() {
    "$1" -O1 -ffp-contract=off -I include -I src -I tools/reference tools/reference/*.c \
        tests/package/host_selftest.c "$2/src/libstencl_internal.a" "${@:3}"
}

# usage: files_named PATTERN...
files_named() {
    git ls-files -z --cached --others --exclude-standard -- "$@"
}

try_it() {
    local results=$build_folder/try
    rm -rf "$results"
    tools/try
    "$build_folder/tools/cli/stencl" phantom "$results/a volume.nii.gz" --shape 20x30x40
    tools/try "$results/a volume.nii.gz" --border wrap
    for picture in phantom-edges.png 'a volume-edges.png'; do
        "$build_folder/tools/cli/stencl" info "$results/$picture"
    done
}

# After this, no other stage has reason to enter the main build.
begin_main_build() {
    check 'configure' configure_main
    check 'tools/try' try_it
    check 'self-test' run_native_selftest
}

stage_tests() {
    with_lock main begin_main_build
    check_tests 'tools/test' "$build_folder" tools/test
    check 'digests' tests/conformance/same_digests.sh "$build_folder/tools/cli/stencl"
    check 'worked cases' "$build_folder/tests/conformance/conformance" --groups known,identities,sizes
}

formatting() {
    local kernel status=0
    files_named '*.[ch]' '*.cpp' | xargs -0 clang-format --dry-run --Werror || status=1
    for kernel in kernels-cl/*/*.cl; do
        clang-format --dry-run --Werror --assume-filename "$kernel.c" <"$kernel" || status=1
    done
    return "$status"
}

shell_scripts() {
    files_named '*.sh' | xargs -0 shellcheck --external-sources .ci/run tools/{test,try,wheel}
}

stage_lint() {
    check 'checkers' need_wheels
    check 'clang-format' formatting
    check 'ruff check' "$venv/bin/ruff" check
    check 'ruff format' "$venv/bin/ruff" format --check
    check 'mypy' "$venv/bin/mypy"
    check 'shellcheck' shell_scripts
}

tidy() {
    need_wheels
    configure_variant tidy clang -D{cuda,opencl,tests}=enabled -Dpython=true
    ninja -C "$work/tidy" --quiet kernels-cl/embedded_kernels.h src/prebuild/prebuilt_loops.h
    "$venv/bin/python3" .ci/tidy.py "$work/tidy"
}

stage_tidy() {
    check 'clang-tidy' tidy
}

# usage: without NAME COMPILER MESON_OPTION...
without() {
    local libraries=$work/$1/src
    configure_variant "$@" --buildtype plain -Dtests=disabled
    ninja -C "$work/$1" --quiet
    tests/package/api.py "$libraries/libstencl.so" "$libraries/libstencl.a"
    "$work/$1/tools/cli/stencl" selftest --device host | tail -n 2
}

# GCC optimises the same kernels in the main build, and takes minutes over it.
no_drivers() {
    CFLAGS=-O0 without no-drivers gcc -D{cuda,opencl,zlib,bzip2,expat,png,jpeg,tiff}=disabled
}

stage_backends() {
    check 'no CUDA' without no-cuda clang -Dcuda=disabled -Dopencl=enabled
    check 'no drivers' no_drivers
}

# usage: configure_sanitized NAME SANITIZERS
configure_sanitized() {
    need_wheels
    configure_variant "$1" clang -Db_sanitize="$2" -Db_lundef=false -Doptimization=1 \
        -D{cuda,opencl,tests}=enabled -Dc_args='-gline-tables-only -fno-sanitize-recover=all'
}

address_build() {
    configure_sanitized address address,undefined
    ninja -C "$work/address" --quiet
}

stage_address() {
    local -x LSAN_OPTIONS=suppressions=$source_folder/tests/support/leaks.supp
    local -x UBSAN_OPTIONS=print_stacktrace=1
    local run=(meson test -C "$work/address" --no-rebuild --print-errorlogs)
    check 'clang' address_build
    check_tests 'ASan with drivers' "$work/address" "${run[@]}" --suite faults --suite runtime
    check_tests 'ASan with files' "$work/address" "${run[@]}" --suite formats
    check_tests 'ASan on host' "$work/address" env STENCL_DEVICE=host "${run[@]}" \
        host_arrays-host stream-host answers stops operators calls \
        mistakes-host
    check_tests 'ASan on source and timing' "$work/address" "${run[@]}" mistakes measuring
    check_tests 'ASan on conformance' "$work/address" "${run[@]}" host --test-args '--shard 1/7'
}

thread_tests() {
    export TSAN_OPTIONS=halt_on_error=1
    configure_sanitized threads thread
    meson test -C "$work/threads" --print-errorlogs threads base rehearsal
}

stage_threads() {
    check_tests 'TSan' "$work/threads" thread_tests
}

windows_build() {
    local out=$work/windows installed=$work/windows/installed mingw=x86_64-w64-mingw32
    configure_variant windows cc --cross-file .ci/mingw.ini -Doptimization=2 \
        -D{tools,tests,opencl}=disabled --prefix "$installed" --libdir lib
    ninja -C "$out" --quiet
    meson install -C "$out" --no-rebuild --quiet

    "$mingw-objdump" -p "$installed/bin/libstencl-0.dll" |
        sed -n 's/^\t\[ *[0-9]*\] \(\w*\)$/\1/p' | sort >"$out/exports.txt"
    grep -oP '^function [^(]*\b\K\w+(?=\()' tests/package/api.txt | sort | diff - "$out/exports.txt"

    local example=("$mingw-gcc" -I "$installed/include" docs/examples/sobel.c)
    "${example[@]}" "$installed/lib/libstencl.dll.a" -o "$installed/bin/shared"
    "${example[@]}" "$installed/lib/libstencl.a" -o "$installed/bin/static"
    cross_selftest "$mingw-gcc" "$out" -o "$installed/bin/selftest"
}

under_wine() {
    WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' \
        wine "$work/windows/installed/bin/$1.exe" | tr -d '\r'
}

windows_runs() {
    [[ $(under_wine shared) == 'slope 4' ]]
    [[ $(under_wine static) == 'slope 4' ]]
    native_selftest >"$work/windows/native.txt"
    under_wine selftest | diff "$work/windows/native.txt" -
    grep -E 'CPU|digest' "$work/windows/native.txt"
}

stage_windows() {
    check 'MinGW' windows_build
    check 'Wine' windows_runs
}
