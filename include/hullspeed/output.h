// Tables as text and as files.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "hullspeed/table.h"

namespace hullspeed {

/// Takes a table in parts that have the same fields. There is at least one part, which may be empty.
class TableWriter {
 public:
  virtual ~TableWriter() = default;
  virtual void append(const ResultTable& rows) = 0;
  /// Completes the file. A writer destroyed before this leaves none.
  virtual void finish() = 0;
};

/// Parquet and Feather, which the caller supplies: the Python package hands in pyarrow.
/// `format` is `parquet` or `feather`.
struct ArrowFormats {
  /// `file` is a temporary one, which is put in place after finish().
  std::function<std::unique_ptr<TableWriter>(const std::filesystem::path& file, const std::string& format)>
      open;
  std::function<ResultTable(const std::filesystem::path& file, const std::string& format)> read;
};

/// Starts a file of format `csv`, `json`, `table`, `parquet` or `feather`; by default its extension decides.
/// The file appears whole or not at all. `-` is standard output.
std::unique_ptr<TableWriter> open_table(const std::filesystem::path& file, const std::string& format = {},
                                        const ArrowFormats& arrow = {});
void write_table(const ResultTable& table, const std::filesystem::path& file, const ArrowFormats& arrow = {});

/// Reads results back, in the format of the file's extension.
ResultTable read_table(const std::filesystem::path& file, const ArrowFormats& arrow = {});

/// Aligned and rounded, for people.
std::string to_text(const ResultTable& table);

}  // namespace hullspeed
