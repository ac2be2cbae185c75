#include "table/file_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace hullspeed::table {

std::string format_by_extension(const std::filesystem::path& file) {
  std::string extension = file.extension().string();
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  if (extension == ".arrow") return "feather";
  return extension.empty() ? "csv" : extension.substr(1);
}

bool is_arrow_format(std::string_view format) { return format == "parquet" || format == "feather"; }

Error unusable_format(const std::filesystem::path& file, const std::string& format) {
  if (is_arrow_format(format)) {
    return Error(
        fmt::format("{}: {} files need pyarrow, which the hullspeed command that pip installs can use. "
                    "This one has .csv and .json.",
                    file.string(), format));
  }
  return Error(
      fmt::format("{}: results are not kept as '{}'. End the name in .csv, .json, .parquet or .feather.",
                  file.string(), format));
}

}  // namespace hullspeed::table
