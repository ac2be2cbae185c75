#include "cli/interrupts.h"

#include <sys/time.h>

#include <atomic>

namespace hullspeed::cli {
namespace {

// A signal handler can reach nothing but globals.
std::atomic<Monitor*> interrupted_monitor = nullptr;
std::atomic<int> received_signal = 0;

constexpr std::array handled_signals{SIGINT, SIGTERM, SIGALRM, SIGPIPE, SIGXFSZ};

void die_of_received_signal(int /*alarm*/) {
  std::signal(received_signal, SIG_DFL);
  std::raise(received_signal);
}

void cancel_on_signal(int signal) {
  if (received_signal.exchange(signal) != 0) return;
  if (Monitor* monitor = interrupted_monitor) monitor->cancelled = true;
  const itimerval grace{.it_value = {.tv_usec = 700'000}};
  setitimer(ITIMER_REAL, &grace, nullptr);
}

}  // namespace

Interrupts::Interrupts(Monitor& monitor) {
  interrupted_monitor = &monitor;
  // Ignoring SIGXFSZ turns a file-size limit into a failed write, which is reported like a full disk.
  const decltype(previous_) handlers{cancel_on_signal, cancel_on_signal, die_of_received_signal, SIG_DFL,
                                     SIG_IGN};
  for (std::size_t index = 0; index < handlers.size(); ++index) {
    previous_[index] = std::signal(handled_signals[index], handlers[index]);
  }
}

Interrupts::~Interrupts() {
  if (received_signal != 0) die_of_received_signal(0);
  for (std::size_t index = 0; index < previous_.size(); ++index)
    std::signal(handled_signals[index], previous_[index]);
  interrupted_monitor = nullptr;
}

}  // namespace hullspeed::cli
