#include "engine/gpu/drivers/nvrtc_files.h"

#include <cstdlib>

#include "engine/gpu/drivers/library.h"

namespace hullspeed::gpu {
namespace {

namespace fs = std::filesystem;

/// Empty if the folder cannot be read.
std::vector<fs::path> entries_starting(const fs::path& folder, std::string_view start) {
  std::vector<fs::path> found;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
    if (entry.path().filename().string().starts_with(start)) found.push_back(entry.path());
  }
  return found;
}

}  // namespace

std::vector<fs::path> nvrtc_roots() {
  std::vector<fs::path> roots{"/usr/local/cuda"};
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "VIRTUAL_ENV"}) {
    if (const char* value = std::getenv(variable); value != nullptr && *value != '\0')
      roots.emplace_back(value);
  }
  // A wheel puts this code in site-packages/hullspeed, and the command in an environment's bin.
  const fs::path own = file_holding(reinterpret_cast<const void*>(&nvrtc_roots));
  if (own.is_absolute()) roots.push_back(own.parent_path().parent_path());
  return roots;
}

std::vector<std::string> nvrtc_files(std::span<const fs::path> roots) {
  std::vector<fs::path> folders;
  for (const fs::path& root : roots) {
    folders.insert(folders.end(), {root / "lib64", root / "lib"});
    std::vector<fs::path> site_packages{root};
    for (const fs::path& python : entries_starting(root / "lib", "python3"))
      site_packages.push_back(python / "site-packages");
    // nvidia/cuda_nvrtc up to CUDA 12, and then nvidia/cu13.
    for (const fs::path& packages : site_packages) {
      for (const fs::path& wheel : entries_starting(packages / "nvidia", "cu"))
        folders.push_back(wheel / "lib");
    }
  }
  std::vector<std::string> files{"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2", "libnvrtc.so"};
  for (const fs::path& folder : folders) {
    for (const fs::path& file : entries_starting(folder, "libnvrtc.so")) files.push_back(file.string());
  }
  return files;
}

}  // namespace hullspeed::gpu
