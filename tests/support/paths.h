#pragma once

#include <filesystem>

namespace hullspeed::test {

inline std::filesystem::path root() { return HULLSPEED_ROOT; }

/// Other people's price files, which lie beside the checkout if at all. Tests that need them skip otherwise.
inline std::filesystem::path shared() { return root().parent_path() / "shared"; }

}  // namespace hullspeed::test
