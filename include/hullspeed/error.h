#pragma once

#include <stdexcept>

namespace hullspeed {

/// Bad input or usage. The message is written for the user, and says what to do about it.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A run was stopped through its Monitor.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("interrupted") {}
};

}  // namespace hullspeed
