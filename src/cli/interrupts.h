#pragma once

#include <array>
#include <csignal>

#include "hullspeed/engine.h"

namespace hullspeed::cli {

/// While it lives, Ctrl-C and SIGTERM cancel the monitor so that the command can tidy up, and a closed pipe
/// ends the process quietly. Work that does not watch the monitor is ended regardless, within a second.
class Interrupts {
 public:
  explicit Interrupts(Monitor& monitor);
  Interrupts(const Interrupts&) = delete;
  Interrupts& operator=(const Interrupts&) = delete;
  /// If a signal came, the process dies of it here, which is how a shell script learns to stop too.
  ~Interrupts();

 private:
  std::array<void (*)(int), 5> previous_{};
};

}  // namespace hullspeed::cli
