# shellcheck shell=bash disable=SC2154 # .ci/run sets the folders' names before it calls these
# The stages for hardware and systems that are not this machine's.

# Its package is only unpacked, since installing it would give every test a second OpenCL driver.
find_ocloc() {
    local folder=$work/ocloc
    ! command -v ocloc || return 0
    if [[ ! -d $folder/usr ]]; then
        mkdir -p "$folder"
        (cd "$folder" && apt-get download -qq intel-opencl-icd && dpkg-deb --extract ./*.deb .)
    fi
    PATH=$folder/usr/bin:$PATH
    export LD_LIBRARY_PATH=$folder/usr/lib/x86_64-linux-gnu${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

# Every family of kernels for each vendor. The commit chooses the program and the chip, unless
# STENCL_CI_PROGRAMS is `all`, which prints the table in docs/gpus.md.
compile_for_vendors() {
    local sample=()
    find_ocloc
    with_lock main copy_main_programs
    if [[ ${STENCL_CI_PROGRAMS:-} != all ]]; then
        sample=(--seed "$(sample_seed)")
        echo "The sample's seed is ${sample[1]}"
    fi
    python3 tests/vendors/compile.py "$this_run/dump_programs" "${sample[@]}"
}

stage_vendors() {
    check 'AMD and Intel' compile_for_vendors
}

# The kernels are optimised in any build, as they must be to show what the compiler does to them.
arm_build() {
    local out=$work/arm
    configure_variant arm cc --cross-file .ci/arm.ini --buildtype plain -D{tools,tests,opencl}=disabled
    ninja -C "$out" --quiet src/libstencl_internal.a
    cross_selftest aarch64-linux-gnu-gcc "$out" -static -lm -o "$out/selftest"
    aarch64-linux-gnu-objdump --disassemble "$out/src/libstencl_internal.a" >"$out/code.txt"
    grep --max-count 1 -P 'fmla\tv\d+\.4s' "$out/code.txt"
    grep --max-count 1 -P 'fmla\tv\d+\.2d' "$out/code.txt"
}

# Arm has one instruction set where this CPU may have three, so each line counts once.
arm_runs() {
    qemu-aarch64 "$work/arm/selftest" >"$work/arm/results.txt"
    native_selftest >"$work/arm/native.txt"
    diff <(grep -v '^host CPU' "$work/arm/native.txt" | sort -u) \
        <(grep -v '^host CPU' "$work/arm/results.txt" | sort -u)
    grep -E 'CPU|digest' "$work/arm/results.txt"
    grep --quiet NEON "$work/arm/results.txt"
}

stage_arm() {
    check 'GCC for Arm' arm_build
    check 'qemu' arm_runs
}

# Apple's SDK is not to be had here, so Khronos's headers stand in for its own, under its names.
macos_build() {
    local out=$work/macos headers=$work/apple/OpenCL header
    need_wheels
    [[ -d $work/zig ]] || "$venv/bin/python3" -m pip install --quiet --no-compile \
        --target "$work/zig" ziglang==0.14.1
    mkdir -p "$headers"
    for header in /usr/include/CL/*.h; do
        sed 's|<CL/|<OpenCL/|' "$header" >"$headers/${header##*/}"
    done
    # Debian's Meson is too old to know zig's linker.
    export PATH=$work/zig/ziglang:$venv/bin:$PATH ZIG_GLOBAL_CACHE_DIR=$work/zig-cache
    configure_variant macos cc --cross-file .ci/macos.ini --buildtype plain -Dtests=disabled \
        -Dopencl=enabled -D{zlib,bzip2,expat,png,jpeg,tiff}=disabled \
        -Dc_args="-O0 -isystem $work/apple"
    ninja -C "$out" --quiet
    grep --count OpenCL.framework "$out/src/libstencl.0.dylib"
    grep --count OpenCL.framework "$out/tools/cli/stencl"
}

stage_macos() {
    check 'zig for macOS' macos_build
}

# Unoptimised, which is far quicker, and packs the same.
wheel_in_use() {
    local wheel
    need_wheels
    wheel=$(CFLAGS=-O0 PYTHON=$venv/bin/python3 tools/wheel "$work/wheel" | tail -n 1)
    tests/package/wheel_in_use.sh "$wheel" "$venv/bin/python3"
}

stage_wheel() {
    check 'manylinux wheel' wheel_in_use
}
