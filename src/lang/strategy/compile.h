#pragma once

#include <vector>

#include "hullspeed/strategy.h"
#include "lang/program.h"

namespace hullspeed::lang {

/// Fills in a program from its source, and returns its parameters.
std::vector<Parameter> compile(Program& program);

}  // namespace hullspeed::lang
