// NVIDIA's run-time compiler. It needs no card.
#pragma once

#include <string>

namespace hullspeed::gpu {

/// Throws an Error that says how to install NVRTC, if it is missing.
void require_nvrtc();

/// What a card of that compute capability (90 for an H100) can load: its cubin, or PTX if the card is newer
/// than the compiler. Throws an Error that holds the compiler's log.
std::string compile_for_cuda(const std::string& source, int capability);

}  // namespace hullspeed::gpu
