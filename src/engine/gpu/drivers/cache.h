// Compiled kernels, kept under $XDG_CACHE_HOME/hullspeed or ~/.cache/hullspeed.
// A cache that is missing, damaged or read-only costs a compilation and nothing else.
#pragma once

#include <optional>
#include <string>

namespace hullspeed::gpu {

/// `key` holds all that the binary depends on: source, options, compiler and device.
std::optional<std::string> cached_binary(const std::string& key);
void cache_binary(const std::string& key, const std::string& binary);

}  // namespace hullspeed::gpu
