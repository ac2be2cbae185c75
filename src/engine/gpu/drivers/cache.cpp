#include "engine/gpu/drivers/cache.h"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <random>
#include <sstream>

namespace hullspeed::gpu {
namespace {

/// Empty for a user with no home.
std::filesystem::path cache_file(const std::string& key) {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::filesystem::path(value != nullptr ? value : "");
  };
  std::filesystem::path root = variable("XDG_CACHE_HOME");
  if (!root.is_absolute()) root = variable("HOME") / ".cache";
  if (!root.is_absolute()) return {};
  return root / "hullspeed" / fmt::format("{:016x}.kernels", std::hash<std::string>()(key));
}

/// Drivers trust the binaries that they are given, so a file carries a checksum, and its whole key.
std::string cache_header(const std::string& key, const std::string& binary) {
  return fmt::format("hullspeed kernels 1\n{:016x}\n{}", std::hash<std::string>()(binary), key);
}

}  // namespace

std::optional<std::string> cached_binary(const std::string& key) {
  std::ostringstream stream;
  stream << std::ifstream(cache_file(key), std::ios::binary).rdbuf();
  const std::string contents = stream.str();
  const std::size_t start = cache_header(key, "").size();
  if (contents.size() <= start) return std::nullopt;
  std::string binary = contents.substr(start);
  if (!contents.starts_with(cache_header(key, binary))) return std::nullopt;
  return binary;
}

void cache_binary(const std::string& key, const std::string& binary) {
  const std::filesystem::path file = cache_file(key);
  if (file.empty()) return;
  std::error_code ignored;
  std::filesystem::create_directories(file.parent_path(), ignored);
  // Renamed into place, since other processes may be reading.
  const std::string draft = fmt::format("{}.{:x}", file.string(), std::random_device()());
  std::ofstream(draft, std::ios::binary) << cache_header(key, binary) << binary;
  std::filesystem::rename(draft, file, ignored);
  std::filesystem::remove(draft, ignored);
}

}  // namespace hullspeed::gpu
