#include "engine/gpu/drivers/library.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include "hullspeed/error.h"

namespace hullspeed::gpu {

Library::Library(std::string_view title, std::initializer_list<const char*> files) {
  for (const char* file : files) {
    handle_ = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) return;
  }
  throw Error(fmt::format("{} is not installed ({} cannot be loaded)", title, *files.begin()));
}

std::filesystem::path file_holding(const void* address) {
  Dl_info info{};
  return dladdr(address, &info) != 0 && info.dli_fname != nullptr ? info.dli_fname : "";
}

void* Library::symbol(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) throw Error(fmt::format("the GPU driver is too old: it lacks {}", name));
  return address;
}

}  // namespace hullspeed::gpu
