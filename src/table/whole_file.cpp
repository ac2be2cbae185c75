#include "table/whole_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "hullspeed/error.h"

namespace hullspeed::table {

std::filesystem::path partial_path(const std::filesystem::path& file) {
  return file.parent_path() / ("." + file.filename().string() + ".partial");
}

WholeFile::WholeFile(const std::filesystem::path& file) : file_(file) {
  struct stat old{};
  const bool exists = stat(file.c_str(), &old) == 0;
  if (file == "-" || file == "/dev/stdout") {
    descriptor_ = dup(STDOUT_FILENO);
  } else if (exists && !S_ISREG(old.st_mode)) {
    descriptor_ = open(file.c_str(), O_WRONLY | O_CLOEXEC);
  } else if (!exists || access(file.c_str(), W_OK) == 0) {
    open_partial();
    if (exists) fchmod(descriptor_, old.st_mode & 0777);
  }
  if (descriptor_ < 0) fail();
}

// The name is fixed, so that a rerun takes over what a killed run left. The lock tells that from a live run.
void WholeFile::open_partial() {
  std::error_code problem;
  target_ = std::filesystem::weakly_canonical(file_, problem);
  if (problem) fail(problem.message());
  partial_ = partial_path(target_);
  descriptor_ = open(partial_.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail();

  struct stat opened{};
  struct stat named{};
  const bool locked_out = flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  // The other run may also have put its file in place between our opening and our locking it.
  if (locked_out || fstat(descriptor_, &opened) != 0 || stat(partial_.c_str(), &named) != 0 ||
      opened.st_ino != named.st_ino || ftruncate(descriptor_, 0) != 0) {
    close(descriptor_);
    fail("another run is writing it");
  }
  entry_.emplace(partial_);
}

WholeFile::~WholeFile() {
  if (!partial_.empty()) unlink(partial_.c_str());
  entry_.reset();
  close(descriptor_);
}

void WholeFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void WholeFile::commit() {
  if (partial_.empty()) return;
  // Some file systems report a full disk only here.
  if (fsync(descriptor_) != 0 || rename(partial_.c_str(), target_.c_str()) != 0) fail();
  entry_.reset();
  partial_.clear();
}

void WholeFile::fail() const { fail(std::generic_category().message(errno)); }

void WholeFile::fail(const std::string& why) const {
  throw Error(fmt::format("cannot write {}: {}", file_ == "-" ? "to standard output" : file_.string(), why));
}

}  // namespace hullspeed::table
