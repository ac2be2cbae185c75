#pragma once

#include <string>

#include "hullspeed/error.h"

namespace hullspeed::test {

/// The message of the Error that the action throws.
template <class Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace hullspeed::test
