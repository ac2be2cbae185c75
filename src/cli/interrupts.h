// What a command does when a signal ends it.
#pragma once

#include <csignal>
#include <utility>
#include <vector>

#include "hullspeed/engine.h"

namespace hullspeed::cli {

/// While it lives, no signal that can be caught leaves a partial file behind. One that asks the process to
/// end, such as Ctrl-C, a hang-up or a closed pipe, cancels the monitor so that the command can close its
/// files. Work that does not watch the monitor is ended regardless, within a second.
class Interrupts {
 public:
  explicit Interrupts(Monitor& monitor);
  Interrupts(const Interrupts&) = delete;
  Interrupts& operator=(const Interrupts&) = delete;
  /// If a signal came, the process dies of it here, which is how a shell script learns to stop too.
  ~Interrupts();

  /// Whether a signal came after which the command ends without a message: any but Ctrl-C and SIGTERM.
  static bool ending_quietly();

 private:
  void handle(int signal, void (*handler)(int));

  std::vector<std::pair<int, struct sigaction>> previous_;
};

}  // namespace hullspeed::cli
