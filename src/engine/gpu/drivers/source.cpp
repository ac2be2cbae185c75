#include "engine/gpu/drivers/source.h"

#include <fmt/format.h>

#include "engine/gpu/schedule/bounds.h"
#include "hullspeed/engine.h"

namespace hullspeed::gpu {
namespace {

namespace text {
#include "kernel_texts.inc"
}

/// What the kernels share with the host's headers.
std::string shared_constants(Precision precision) {
  std::string lines;
  const auto define = [&](const char* name, auto code) {
    lines += fmt::format("#define {} {}\n", name, static_cast<int>(code));
  };
#define HULLSPEED_OP(name) define("OP_" #name, plan::Op::name)
  HULLSPEED_OP(input), HULLSPEED_OP(negate), HULLSPEED_OP(abs), HULLSPEED_OP(sqrt), HULLSPEED_OP(floor);
  HULLSPEED_OP(round), HULLSPEED_OP(add), HULLSPEED_OP(subtract), HULLSPEED_OP(multiply),
      HULLSPEED_OP(divide);
  HULLSPEED_OP(min), HULLSPEED_OP(max), HULLSPEED_OP(logical_and), HULLSPEED_OP(defined),
      HULLSPEED_OP(choose);
  HULLSPEED_OP(lag), HULLSPEED_OP(sum), HULLSPEED_OP(wma), HULLSPEED_OP(stdev), HULLSPEED_OP(highest);
  HULLSPEED_OP(lowest), HULLSPEED_OP(sum_since), HULLSPEED_OP(cross), HULLSPEED_OP(expand);
#undef HULLSPEED_OP
  for (const Reason reason :
       {Reason::signal, Reason::stop_loss, Reason::take_profit, Reason::trailing_stop, Reason::max_bars}) {
    define(fmt::format("REASON_{}", name_of(reason)).c_str(), reason);
  }
  const bool fp64 = precision == Precision::fp64;
  define("FP64", fp64);
  const double largest = largest_tame_size(precision);
  return lines + fmt::format(
                     "#define TIE_TOLERANCE {0:.17e}{3}\n#define LEAST_SIZE {1:.17e}{3}\n"
                     "#define LARGEST_SIZE {2:.17e}{3}\ntypedef {4} real;\n",
                     tie_tolerance, 1 / largest, largest, fp64 ? "" : "f", fp64 ? "double" : "float");
}

}  // namespace

std::vector<std::pair<Kernel, const char*>> kernels_of(Precision precision) {
  std::vector<std::pair<Kernel, const char*>> kernels{{Kernel::summaries, "summaries"},
                                                      {Kernel::windows, "windows"},
                                                      {Kernel::bar_by_bar, "bar_by_bar"},
                                                      {Kernel::compare, "compare"},
                                                      {Kernel::envelopes, "envelopes"}};
  if (precision == Precision::fp32) return kernels;
  kernels.insert(kernels.end(), {{Kernel::exact_windows, "exact_windows"},
                                 {Kernel::smooth, "smooth"},
                                 {Kernel::since, "since"},
                                 {Kernel::logic, "logic"},
                                 {Kernel::guess, "guess"},
                                 {Kernel::trade, "trade"}});
  return kernels;
}

std::string kernel_source(Dialect dialect, Precision precision) {
  const bool fp64 = precision == Precision::fp64;
  std::string source = dialect == Dialect::cuda ? text::cuda : text::opencl;
  if (fp64 && dialect == Dialect::opencl) source += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
  source += shared_constants(precision);
  for (const char* part : {text::series_layout, text::wide, fp64 ? text::value64 : text::value32,
                           text::series, text::windows, text::compare}) {
    source += part;
  }
  if (!fp64) return source;
  for (const char* part :
       {text::logic, text::exact, text::trading_layout, text::account, text::trader, text::trading}) {
    source += part;
  }
  return source;
}

}  // namespace hullspeed::gpu
