# shellcheck shell=bash
# What tools/try, tools/test, tools/wheel and .ci/run share. They source it.

source_folder=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_folder=$source_folder/build
venv=$source_folder/.venv

say() {
    printf '%s\n' "$*" >&2
}

# Prints the comment that opens the running script, and exits. The argument is what asked for it.
show_usage() {
    sed -n '2,/^[^#]/s/^# //p' "$0"
    [[ $1 == -h || $1 == --help ]] && exit 0
    exit 2
}

# usage: need_packages 'WHAT THEY ARE' DEBIAN_PACKAGE...
need_packages() {
    local meaning=$1 package missing=() as_root=()
    shift
    if ! command -v apt-get >/dev/null; then
        say "This is not Debian or Ubuntu. If the next step fails, install $meaning."
        return
    fi
    for package; do
        [[ $(dpkg-query --show --showformat '${Status}' "$package" 2>&1) == *'ok installed'* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    if ((EUID == 0)); then
        say "Installing ${missing[*]}"
    elif command -v sudo >/dev/null; then
        say "Using sudo, only to install ${missing[*]}"
        as_root=(sudo)
    else
        say "There is no sudo. If the next step fails, run as root: apt-get install ${missing[*]}"
        return
    fi
    # One broken source of packages need not be the one that has these.
    "${as_root[@]}" apt-get update -qq || say 'Going on with the package lists that there are.'
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --yes --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}"
}

need_build_packages() {
    need_packages "a C compiler, Meson, Ninja, pkg-config, and the development packages of \
OpenCL, libpng, libjpeg, libtiff, expat, zlib and libbz2" \
        gcc libc6-dev meson ninja-build pkg-config ocl-icd-opencl-dev \
        libbz2-dev libexpat1-dev libjpeg-dev libpng-dev libtiff-dev zlib1g-dev
}

need_pocl() {
    need_packages 'an OpenCL driver, such as PoCL' pocl-opencl-icd
}

# Meson builds the Python package for the interpreter that it runs on.
meson_python() {
    meson runpython -c "$1"
}

# usage: need_python_packages REQUIREMENTS_FILE
need_python_packages() {
    local installed
    installed=$venv/installed-$(basename "$(dirname "$1")")
    cmp --silent "$1" "$installed" && "$venv/bin/python3" -c '' && return
    say "Installing ${1#"$source_folder"/} into $venv"
    "$(meson_python 'import sys; print(sys.executable)')" -m venv "$venv"
    "$venv/bin/python3" -m pip install --quiet --no-compile --requirement "$1"
    cp "$1" "$installed"
}

need_test_programs() {
    need_build_packages
    need_pocl
    need_packages "CMocka, Oclgrind, a C++ compiler, CMake, git, and Python's headers and venv" \
        libcmocka-dev oclgrind g++ cmake git python3-dev python3-venv
}

# What chooses the cases of a sample: STENCL_TEST_SEED, or else the commit.
sample_seed() {
    local commit
    commit=$(git -C "$source_folder" rev-parse HEAD 2>/dev/null) || commit=0
    echo "${STENCL_TEST_SEED:-$((16#${commit:0:4}))}"
}

# usage: configure [MESON_OPTION...]
# Looks afresh for what was missing last time, since it may just have been installed.
configure() {
    local again=()
    [[ -f $build_folder/build.ninja ]] && again=(--reconfigure)
    meson setup "${again[@]}" "$build_folder" "$source_folder" "$@"
}
