// Where NVRTC may be installed.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace hullspeed::gpu {

/// The folders that the environment names, the usual one of the CUDA toolkit, and those above hullspeed
/// itself.
std::vector<std::filesystem::path> nvrtc_roots();
/// The names that the system's loader may know, and then the files of a toolkit, a conda environment or
/// NVIDIA's pip wheels under those roots.
std::vector<std::string> nvrtc_files(std::span<const std::filesystem::path> roots);

}  // namespace hullspeed::gpu
