#pragma once

#include <filesystem>
#include <optional>

namespace hullspeed {

/// The cores' worth of time that Linux's control groups allow this process, rounded up, as `docker run
/// --cpus` sets it. Empty if there is no limit. `root` is where /proc and /sys are.
std::optional<int> cpu_quota(const std::filesystem::path& root = "/");

}  // namespace hullspeed
