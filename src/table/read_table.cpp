// Reads a file of results in the format of its extension.
#include <fmt/format.h>

#include <cerrno>
#include <fstream>
#include <sstream>
#include <system_error>

#include "hullspeed/output.h"
#include "table/file_format.h"
#include "table/formats.h"

namespace hullspeed {

ResultTable read_table(const std::filesystem::path& file, const ArrowFormats& arrow) {
  const std::string format = table::format_by_extension(file);
  if (table::is_arrow_format(format) && arrow.read) return arrow.read(file, format);
  if (format != "csv" && format != "json") throw table::unusable_format(file, format);
  const std::ifstream stream(file, std::ios::binary);
  if (!stream)
    throw Error(fmt::format("cannot read {}: {}", file.string(), std::generic_category().message(errno)));
  std::ostringstream bytes;
  bytes << stream.rdbuf();
  try {
    return format == "csv" ? table::parse_csv(bytes.view()) : table::parse_json(bytes.view());
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", file.string(), error.what()));
  }
}

}  // namespace hullspeed
