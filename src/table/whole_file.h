// Writing a file so that no reader ever finds half of it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "table/partial_files.h"

namespace hullspeed::table {

/// Where a file lies until it is complete: `.NAME.partial` in the same folder.
std::filesystem::path partial_path(const std::filesystem::path& file);

/// A file that appears whole or not at all. It is written at its partial_path() and renamed by
/// commit(). `-` (standard output), pipes and devices are written directly. Every failure is an Error.
class WholeFile {
 public:
  explicit WholeFile(const std::filesystem::path& file);
  WholeFile(const WholeFile&) = delete;
  WholeFile& operator=(const WholeFile&) = delete;
  ~WholeFile();

  void write(std::string_view bytes);
  /// Where the bytes go until commit(), for a library that writes to a path.
  const std::filesystem::path& working_path() const { return partial_.empty() ? file_ : partial_; }
  void commit();

 private:
  void open_partial();
  [[noreturn]] void fail() const;
  [[noreturn]] void fail(const std::string& why) const;

  std::filesystem::path file_;
  std::filesystem::path target_;  ///< `file_` with its links followed.
  std::filesystem::path partial_;
  std::optional<PartialFileEntry> entry_;
  int descriptor_ = -1;
};

}  // namespace hullspeed::table
