#!/usr/bin/env bash
# Unpacks Debian's arm64 builds of hullspeed's libraries into a folder, leaving the system's packages alone.
# Usage: scripts/arm_sysroot.sh FOLDER
set -euo pipefail
root=$(realpath -m "$1")
cd "$(dirname "$0")/../packages"

mkdir -p "$root"/apt/{lists,archives}/partial
touch "$root/apt/status"
apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)"
  -o Dir::State="$root/apt" -o Dir::State::status="$root/apt/status" -o Dir::Cache="$root/apt")
"${apt[@]}" update
# Xbyak writes x86 code, and Debian has no arm64 package of it.
libraries=$(grep -h -e '-dev$' -e '-headers$' build.txt test.txt | grep -v xbyak)
"${apt[@]}" install -y --download-only --no-install-recommends $libraries libc6-dev
for package in "$root"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$root"; done

# Links that are absolute would lead out of the folder.
find "$root/usr/lib" -type l -lname '/*' | while read -r link; do ln -sfn "$root$(readlink "$link")" "$link"; done
rm -r "$root/apt"
