// Describes how a text file of prices is laid out: its delimiter, header, columns and decimal mark.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "data/read/rows.h"

namespace hullspeed::data {

inline constexpr std::size_t no_column = std::string::npos;

/// The first rows of a file, split at one delimiter, with the header told apart from the data.
struct FileSample {
  char delimiter = ',';
  std::vector<std::string> headings;  ///< One for each column; all empty if there is no header.
  bool has_header = false;
  std::vector<std::vector<std::string>> rows;  ///< Of data, each as wide as `headings`.
  std::uint32_t first_line = 0;                ///< Of the first of them.
  std::size_t skipped = 0;                     ///< Titles and further header rows.
};

/// Finds the delimiter, the header and the start of the data.
FileSample take_sample(std::string_view text, const ReadOptions& options, const std::string& source);

/// Throws an Error that names the limit if the data begins too far down for take_sample() to reach it. It is
/// for explaining why a file could not be read.
void check_rows_above_data(std::string_view text, const std::string& source);

/// What each column of a file holds, and how its numbers are written.
struct FileLayout {
  FileSample sample;
  std::vector<std::string> names;  ///< `-` for columns that are skipped or hold the time.
  std::size_t date = no_column;    ///< Holds the whole time, unless there is a `clock`.
  std::size_t clock = no_column;
  char decimal = '.';
};

/// Works out the layout, and records in `rows` what was understood. Throws Error where it is ambiguous.
FileLayout find_layout(std::string_view text, const ReadOptions& options, SourceRows& rows);

/// The decimal mark that the file's numbers show.
char find_decimal(std::string_view text, const FileLayout& layout, SourceRows& rows);

/// All the rows of a text file.
SourceRows text_rows(std::string_view text, const ReadOptions& options, const std::string& source);

}  // namespace hullspeed::data
