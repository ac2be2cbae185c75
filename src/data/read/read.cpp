// Reads price files from start to finish: loads the bytes, unpacks them, reads the rows and joins them.
#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include "data/read/layout.h"
#include "data/read/unpack.h"
#include "hullspeed/data.h"
#include "hullspeed/error.h"

namespace hullspeed {
namespace {

std::string file_bytes(const std::string& path, const std::string& name, std::size_t max_bytes) {
  const auto unreadable = [&] {
    return Error(fmt::format("cannot read {}: {}", name, std::generic_category().message(errno)));
  };
  const auto check_size = [&](std::size_t size) {
    if (size > max_bytes)
      throw Error(fmt::format("{} is past the limit of {} bytes for one file", name, max_bytes));
  };
  const auto close = [](std::FILE* file) { return file == stdin ? 0 : std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(path == "-" ? stdin : std::fopen(path.c_str(), "rb"),
                                                         close);
  if (!file) throw unreadable();
  std::string bytes, block(1 << 16, '\0');
  std::error_code no_size;  // Pipes have none.
  if (const std::size_t size = std::filesystem::file_size(path, no_size); !no_size) {
    check_size(size);
    bytes.reserve(size);
  }
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), file.get())) {
    check_size(bytes.size() + size);
    bytes.append(block, 0, size);
    if (size < block.size()) break;
  }
  if (std::ferror(file.get()) != 0) throw unreadable();
  return bytes;
}

void add_text_rows(std::vector<data::SourceRows>& parts, std::string bytes, const ReadOptions& options,
                   const std::string& name) {
  for (const data::TextFile& file : data::unpack(std::move(bytes), name, options.max_bytes)) {
    parts.push_back(data::text_rows(file.text, options, file.name));
  }
}

}  // namespace

Bars read_bars(const std::vector<std::string>& paths, const ReadOptions& options) {
  data::check_options(options);
  if (paths.empty()) throw Error("no price file was given");
  std::vector<data::SourceRows> parts;
  for (const std::string& path : paths) {
    if (!data::is_one_of(std::filesystem::path(path).extension().string(), ".parquet .pq .feather .arrow")) {
      const std::string name = path == "-" ? "standard input" : path;
      add_text_rows(parts, file_bytes(path, name, options.max_bytes), options, name);
    } else if (options.read_table) {
      parts.push_back(data::table_rows(options.read_table(path), options, path));
    } else {
      throw Error(path +
                  ": Parquet and Feather files are read through pyarrow. Use the hullspeed command that pip "
                  "installs, or save the prices as CSV");
    }
  }
  return data::assemble(std::move(parts), options);
}

Bars parse_bars(std::string_view bytes, const ReadOptions& options, const std::string& name) {
  data::check_options(options);
  std::vector<data::SourceRows> parts;
  add_text_rows(parts, std::string(bytes), options, name);
  return data::assemble(std::move(parts), options);
}

}  // namespace hullspeed
