// The command line, as a function: the executable and the Python package's command both call it.
#pragma once

#include <string>
#include <vector>

#include "hullspeed/data.h"
#include "hullspeed/output.h"

namespace hullspeed::cli {

/// What the caller can do that C++ alone cannot.
struct Hooks {
  ArrowFormats arrow;
  ReadOptions reading;  ///< Where the reader's options start from, with its hook for Parquet and Feather.
};

/// `arguments` leaves out the program's name. Returns the exit status: 0 fine, 1 a check failed, 2 bad input
/// or usage. Meanwhile it handles the signals that end a process; see interrupts.h.
int run(const std::vector<std::string>& arguments, const Hooks& hooks = {});

}  // namespace hullspeed::cli
