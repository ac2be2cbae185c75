// Refusing to write over a file that a study reads.
#pragma once

#include <filesystem>
#include <span>

namespace hullspeed::table {

/// Throws Error if writing `outputs` would change one of `inputs`, or if two outputs are one file. Files are
/// compared by identity, so links and other spellings of a path count. `-` is the file behind standard input
/// or standard output, if there is one. Empty names are skipped.
void refuse_overwriting(std::span<const std::filesystem::path> inputs,
                        std::span<const std::filesystem::path> outputs);

}  // namespace hullspeed::table
