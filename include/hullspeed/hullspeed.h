// The whole C++ API.
#pragma once

#include "hullspeed/backtest.h"
#include "hullspeed/data.h"
#include "hullspeed/output.h"
#include "hullspeed/sweep.h"
#include "hullspeed/verify.h"
