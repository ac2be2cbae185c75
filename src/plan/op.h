// A plan's operations are the language's primitives.
#pragma once

#include "lang/op.h"

namespace hullspeed::plan {

using lang::apply;
using lang::is_bar_by_bar;
using lang::is_window;
using lang::Op;

}  // namespace hullspeed::plan
