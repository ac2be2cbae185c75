#!/usr/bin/env bash
# Provides what a released wheel needs and CMake does not download. cibuildwheel runs it in manylinux or on macOS.
# Usage: scripts/wheel_libraries.sh FOLDER       then put FOLDER on CMAKE_PREFIX_PATH
set -euo pipefail
prefix=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# macOS has these already.
if [ "$(uname)" = Linux ]; then
  dnf install -y bzip2-devel sqlite-devel tzdata zlib-devel
fi

# build_static REPOSITORY TAG CMAKE_FOLDER LICENCE_FILE [CMAKE_OPTION...]
build_static() {
  local name=${1##*/}
  git -c advice.detachedHead=false clone -q --depth 1 --branch "$2" "https://github.com/$1" "$work/$name"
  cmake -S "$work/$name/$3" -B "$work/build-$name" --log-level=WARNING --install-prefix "$prefix" \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_POSITION_INDEPENDENT_CODE=ON \
    -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF "${@:5}"
  cmake --build "$work/build-$name" --target install
  mkdir -p "$prefix/licenses/$name"
  cp "$work/$name/$4" "$prefix/licenses/$name"
}

# libarchive needs these to read xz and zstd. macOS has the headers of neither.
build_static tukaani-project/xz v5.8.1 . COPYING.0BSD -DXZ_NLS=OFF -DXZ_DOC=OFF \
  -DXZ_TOOL_{XZ,XZDEC,LZMADEC,LZMAINFO}=OFF
build_static facebook/zstd v1.5.7 build/cmake LICENSE -DZSTD_BUILD_{SHARED,PROGRAMS}=OFF \
  -DZSTD_{LEGACY,MULTITHREAD}_SUPPORT=OFF
