#!/bin/bash
# usage: as_a_user.sh WAY SOURCE BUILD
# Uses stencl from outside the checkout, in the way of one of the test_ functions.
set -euxo pipefail
way=$1 source=$2 build=$3
here=$source/tests/package
own_queue=$source/docs/examples/own_queue.c
read -ra cc <<<"$CC"
strict=(-Wall -Wextra -Wpedantic -Werror)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp "$source/docs/examples/sobel.c" .
root=$scratch/root
libraries=$root$LIB_FOLDER
unset LD_LIBRARY_PATH
export STENCL_DEVICE=host

# The host's kernels take minutes to optimise, which says nothing about how stencl is packaged.
export CFLAGS=-O0

install_from() {
    meson install -C "$1" --no-rebuild --quiet --destdir "$root"
}

needed_by() {
    readelf --dynamic "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'
}

check_shared() {
    [[ $(needed_by "$1") == *libstencl.so.0* ]]
    [[ $(LD_LIBRARY_PATH=$libraries "$1") == 'slope 4' ]]
}

check_static() {
    [[ $(needed_by "$1") != *@(libstencl|OpenCL)* ]]
    [[ $("$1") == 'slope 4' ]]
}

# usage: build_by_pkg_config COMPILER [FLAG...]
build_by_pkg_config() {
    local -x PKG_CONFIG_PATH=$libraries/pkgconfig:${PKG_CONFIG_PATH:-} PKG_CONFIG_SYSROOT_DIR=$root
    local flags
    pkg-config --exact-version "$VERSION" stencl

    read -ra flags < <(pkg-config --cflags --libs stencl)
    "$@" sobel.c "${flags[@]}" -o shared
    check_shared ./shared

    read -ra flags < <(pkg-config --static --cflags --libs stencl)
    "$@" sobel.c "${flags[@]/#-lstencl/-l:libstencl.a}" -o static
    check_static ./static
}

# A static link through stencl's flags serves the program's own OpenCL calls too.
build_own_opencl_code() {
    local -x PKG_CONFIG_PATH=$libraries/pkgconfig:${PKG_CONFIG_PATH:-} PKG_CONFIG_SYSROOT_DIR=$root
    local flags
    read -ra flags < <(pkg-config --static --cflags --libs stencl)
    "${cc[@]}" "$own_queue" "${flags[@]/#-lstencl/-l:libstencl.a}" -o own_queue
    ./own_queue
}

# A repository of the files as they are now, whether or not the source is a clone.
commit_source() {
    local -x GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
    git init --quiet --initial-branch main repository
    git -C "$source" --git-dir "$scratch/repository/.git" --work-tree . add --all
    git -C repository -c user.name=test -c user.email=test@localhost commit --quiet -m source
    git -C repository reset --quiet --hard
}

test_installed_files() {
    install_from "$build"
    diff -r "$source/include/stencl" "$root$PREFIX/include/stencl"
    [[ $(readlink -f "$libraries/libstencl.so") == */libstencl.so.$VERSION ]]
    [[ $(readelf --dynamic "$libraries/libstencl.so.0") == *'soname: [libstencl.so.0]'* ]]
    for needed in $(needed_by "$libraries/libstencl.so"); do
        [[ $needed =~ ^(lib(c|m|dl|pthread)\.so|ld-) ]]
    done
    if "$HAS_COMMAND"; then
        [[ $("$root$PREFIX/bin/stencl" --version) == *"$VERSION"* ]]
        [[ $(needed_by "$root$PREFIX/bin/stencl") != *OpenCL* ]]
        echo 'found first, and not a library' >libOpenCL.so.1
        LD_LIBRARY_PATH=$scratch "$root$PREFIX/bin/stencl" devices >listed
        [[ $(<listed) == *host* && $(<listed) != *opencl:* ]]
        grep -i '^\.TH "\?stencl' "$root$PREFIX/share/man/man1/stencl.1"
    fi
}

test_headers() {
    local include=$source/include
    for header in "$include"/stencl/*.h; do
        echo "#include <stencl/${header##*/}>" >alone.c
        "${cc[@]}" -std=c11 "${strict[@]}" -Wconversion -I "$include" -MD -MF included -c alone.c
        c++ -x c++ -std=c++11 "${strict[@]}" -Wconversion -I "$include" -c alone.c
        [[ $(sed 's,[^ ]*/stencl/[a-z]*\.h,,g' included) != */@(CL/|cuda|nvrtc)* ]]
    done
}

test_pkg_config() {
    install_from "$build"
    build_by_pkg_config "${cc[@]}" -std=c11 "${strict[@]}"
    build_by_pkg_config c++ -x c++ -Wall -Wextra -Werror
    if "$HAS_OPENCL"; then
        build_own_opencl_code
    fi
}

test_cmake() {
    install_from "$build"
    cp "$here/cmake_user/CMakeLists.txt" .
    cmake -G Ninja -S . -B out -D CMAKE_PREFIX_PATH="$root$PREFIX" -D OWN_QUEUE="$own_queue"
    cmake --build out
    if "$HAS_OPENCL"; then
        cmake --build out --target own_queue
        out/own_queue
    fi
    check_shared out/shared
    check_static out/static
}

test_subproject() {
    commit_source
    mkdir subprojects
    cp "$here/meson_user/meson.build" .
    printf '%s\n' '[wrap-git]' "url = file://$scratch/repository" 'revision = main' \
        '[provide]' 'dependency_names = stencl' >subprojects/stencl.wrap
    meson setup out --force-fallback-for stencl
    meson compile -C out
    check_shared out/sobel
    [[ ! -e out/subprojects/stencl/tools/cli && ! -e out/subprojects/stencl/tests ]]

    meson configure out -Dstencl:default_library=static
    meson compile -C out
    check_static out/sobel
}

test_archive() {
    local options=(--buildtype plain --prefix "$PREFIX" --libdir "$LIB_FOLDER" -Dtests=disabled)
    commit_source
    meson setup packing repository "${options[@]}"
    meson dist -C packing --no-tests --formats gztar
    tar -xf "packing/meson-dist/stencl-$VERSION.tar.gz"
    rm -rf repository packing

    meson setup out "stencl-$VERSION" "${options[@]}"
    meson compile -C out
    install_from out
    build_by_pkg_config "${cc[@]}"
}

"test_$way"
