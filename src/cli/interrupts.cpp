#include "cli/interrupts.h"

#include <sys/time.h>

#include <atomic>

#include "table/partial_files.h"

namespace hullspeed::cli {
namespace {

// A signal handler can reach nothing but globals.
std::atomic<Monitor*> interrupted_monitor = nullptr;
std::atomic<int> received_signal = 0;

void die_of(int signal) {
  table::remove_partial_files();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void die_if_signalled(int /*alarm*/) {
  if (received_signal != 0) die_of(received_signal);
}

void cancel_on_signal(int signal) {
  int none = 0;
  if (!received_signal.compare_exchange_strong(none, signal)) return;
  if (Monitor* monitor = interrupted_monitor) monitor->cancelled = true;
  const itimerval grace{.it_value = {.tv_usec = 700'000}};
  setitimer(ITIMER_REAL, &grace, nullptr);
}

bool has_default_action(int signal) {
  struct sigaction action{};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL;
}

}  // namespace

Interrupts::Interrupts(Monitor& monitor) {
  interrupted_monitor = &monitor;
  handle(SIGALRM, die_if_signalled);
  for (const int signal : {SIGINT, SIGTERM, SIGPIPE}) handle(signal, cancel_on_signal);
  // This turns a file-size limit into a failed write, which is reported like a full disk.
  handle(SIGXFSZ, SIG_IGN);
  // The rest are left alone if they are ignored, as under nohup, or handled, as by a sanitizer.
  for (const int signal : {SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU}) {
    if (has_default_action(signal)) handle(signal, cancel_on_signal);
  }
  for (const int signal : {SIGQUIT, SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGFPE}) {
    if (has_default_action(signal)) handle(signal, die_of);
  }
}

Interrupts::~Interrupts() {
  die_if_signalled(0);
  for (const auto& [signal, action] : previous_) sigaction(signal, &action, nullptr);
  interrupted_monitor = nullptr;
}

bool Interrupts::ending_quietly() {
  const int signal = received_signal;
  return signal != 0 && signal != SIGINT && signal != SIGTERM;
}

void Interrupts::handle(int signal, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigemptyset(&action.sa_mask);
  sigaction(signal, &action, &previous_.emplace_back(signal, action).second);
}

}  // namespace hullspeed::cli
