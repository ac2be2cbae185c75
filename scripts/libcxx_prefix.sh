#!/usr/bin/env bash
# Fills a folder with Debian's libc++ 19, and with the C++ libraries that hullspeed links, rebuilt for it from
# Debian's sources. The system's own builds are for libstdc++, and are left alone.
# Usage: scripts/libcxx_prefix.sh FOLDER       then configure with --toolchain FOLDER/toolchain.cmake
set -euo pipefail
prefix=$(realpath -m "$1")
rm -rf "$prefix"
mkdir -p "$prefix"/work/{lists,archives}/partial
cd "$prefix/work"

# A private copy of apt's lists, with the sources of the system's Debian archives added.
apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' 'Identifier: Packages' |
  awk -v release="$(. /etc/os-release && echo "$VERSION_CODENAME")" \
    '$2 == release && $3 == "main" && !seen[$0]++ { print "deb", $0; print "deb-src", $0 }' >sources.list
apt=(apt-get -qq -o APT::Sandbox::User="$(id -un)" -o Dir::State::lists="$PWD/lists" -o Dir::Cache="$PWD"
  -o Dir::Etc::sourcelist="$PWD/sources.list" -o Dir::Etc::sourceparts=-)
"${apt[@]}" update

"${apt[@]}" download libc++{,abi}{1-19,-19-dev} libunwind-19{,-dev}
for package in *.deb; do dpkg-deb --extract "$package" "$prefix"; done

# On macOS int64_t is long long while size_t is unsigned long, so code that mixes the two may compile only on
# Linux. These take the place of glibc's two headers, and give the types of macOS.
mkdir -p "$prefix/integers/bits"
for header in stdint-intn.h stdint-uintn.h; do
  sed 's/typedef __int64_t/typedef long long/; s/typedef __uint64_t/typedef unsigned long long/' \
    "/usr/include/$(gcc -print-multiarch)/bits/$header" >"$prefix/integers/bits/$header"
done

llvm=$prefix/usr/lib/llvm-19
cat >"$prefix/toolchain.cmake" <<END
set(CMAKE_C_COMPILER clang-19)
set(CMAKE_CXX_COMPILER clang++-19)
set(CMAKE_CXX_FLAGS_INIT "-nostdinc++ -isystem $llvm/include/c++/v1 -isystem $prefix/integers")
foreach(kind EXE SHARED MODULE)
  set(CMAKE_\${kind}_LINKER_FLAGS_INIT "-stdlib=libc++ -L$llvm/lib -Wl,-rpath,$llvm/lib")
endforeach()
set(CMAKE_PREFIX_PATH $prefix)
END

# rebuild SOURCE_PACKAGE [CMAKE_OPTION...]
rebuild() {
  "${apt[@]}" source "$1" >/dev/null
  cmake -S "$1"-*/ -B "build-$1" -G Ninja --log-level=ERROR -Wno-dev --toolchain "$prefix/toolchain.cmake" \
    --install-prefix "$prefix" -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_STANDARD=17 \
    -DCMAKE_POSITION_INDEPENDENT_CODE=ON "${@:2}" >/dev/null
  cmake --build "build-$1"
  cmake --install "build-$1" >/dev/null
}
rebuild fmtlib -DFMT_TEST=OFF -DFMT_DOC=OFF
rebuild howardhinnant-date -DBUILD_TZ_LIB=ON -DUSE_SYSTEM_TZ_DB=ON -DCOMPILE_WITH_C_LOCALE=ON
rebuild onetbb -DTBB_TEST=OFF -DTBB_STRICT=OFF -DTBBMALLOC_BUILD=OFF -DTBB_DISABLE_HWLOC_AUTOMATIC_SEARCH=ON
rebuild googletest

rm -r "$prefix/work"
