#include "table/partial_files.h"

#include <unistd.h>

#include <array>
#include <tuple>

namespace hullspeed::table {
namespace {

// A signal handler can reach only globals, and may take no lock. A command writes five files at most; those
// of another program that find no free slot go unlisted.
std::array<std::atomic<const char*>, 32> partial_paths{};

}  // namespace

PartialFileEntry::PartialFileEntry(const std::filesystem::path& file)
    : path_(std::make_unique<const std::string>(file.string())) {
  for (std::atomic<const char*>& slot : partial_paths) {
    const char* vacant = nullptr;
    if (!slot.compare_exchange_strong(vacant, path_->c_str())) continue;
    slot_ = &slot;
    break;
  }
}

PartialFileEntry::~PartialFileEntry() {
  const char* own = path_->c_str();
  // If a handler has taken the path, it may still be reading it on another thread.
  if (slot_ && !slot_->compare_exchange_strong(own, nullptr)) std::ignore = path_.release();
}

void remove_partial_files() {
  for (std::atomic<const char*>& slot : partial_paths) {
    if (const char* path = slot.exchange(nullptr)) unlink(path);
  }
}

}  // namespace hullspeed::table
