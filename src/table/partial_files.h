// Keeps track of the unfinished files of this process, so that a signal handler can remove them.
#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <string>

namespace hullspeed::table {

/// While it lives, remove_partial_files() removes this file.
class PartialFileEntry {
 public:
  explicit PartialFileEntry(const std::filesystem::path& file);
  PartialFileEntry(const PartialFileEntry&) = delete;
  PartialFileEntry& operator=(const PartialFileEntry&) = delete;
  ~PartialFileEntry();

 private:
  std::unique_ptr<const std::string> path_;
  std::atomic<const char*>* slot_ = nullptr;
};

/// For a process that is about to die without running destructors. It is safe in a signal handler.
void remove_partial_files();

}  // namespace hullspeed::table
