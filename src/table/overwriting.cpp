#include "table/overwriting.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "hullspeed/error.h"
#include "table/whole_file.h"

namespace hullspeed::table {
namespace {

namespace fs = std::filesystem;

/// Empty if the path cannot be resolved.
fs::path with_links_followed(const fs::path& file) {
  std::error_code problem;
  return fs::weakly_canonical(fs::absolute(file), problem);
}

/// Whether two names lead to one place, though no file need be there yet. A device or a pipe may be named
/// twice.
bool same_place(const fs::path& a, const fs::path& b) {
  std::error_code problem;
  if (a.empty() || b.empty() || a == "-" || b == "-" || fs::is_other(a, problem)) return false;
  const fs::path resolved = with_links_followed(a);
  return !resolved.empty() && resolved == with_links_followed(b);
}

/// Whether the input and the output are one file on disk, with something in it to lose.
bool same_contents(const fs::path& input, const fs::path& output) {
  struct stat source{};
  struct stat target{};
  return (input == "-" ? fstat(STDIN_FILENO, &source) : stat(input.c_str(), &source)) == 0 &&
         (output == "-" ? fstat(STDOUT_FILENO, &target) : stat(output.c_str(), &target)) == 0 &&
         S_ISREG(source.st_mode) && source.st_size > 0 && source.st_dev == target.st_dev &&
         source.st_ino == target.st_ino;
}

}  // namespace

void refuse_overwriting(std::span<const fs::path> inputs, std::span<const fs::path> outputs) {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const fs::path& output = outputs[i];
    if (output.empty()) continue;
    const fs::path partial = output == "-" ? fs::path() : partial_path(with_links_followed(output));
    const auto is_output = [&](const fs::path& other) { return same_place(output, other); };
    const auto is_changed = [&](const fs::path& input) {
      return is_output(input) || same_contents(input, output) || same_contents(input, partial);
    };
    if (std::ranges::none_of(inputs, is_changed) && std::ranges::none_of(outputs.first(i), is_output))
      continue;
    if (output == "-") throw Error("standard output leads to one of the input files. Send it elsewhere.");
    throw Error(
        fmt::format("{} is named twice, and writing it would replace what it holds. Choose another name.",
                    output.string()));
  }
}

}  // namespace hullspeed::table
