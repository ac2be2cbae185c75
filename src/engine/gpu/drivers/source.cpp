#include "engine/gpu/drivers/source.h"

#include <fmt/format.h>

#include "engine/gpu/drivers/device.h"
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
  const auto define = [&](const std::string& name, auto code) {
    lines += fmt::format("#define {} {}\n", name, static_cast<int>(code));
  };
  for (const lang::Primitive& row : lang::primitives) define(fmt::format("OP_{}", row.id), row.op);
  for (const Reason reason :
       {Reason::signal, Reason::stop_loss, Reason::take_profit, Reason::trailing_stop, Reason::max_bars}) {
    define(fmt::format("reason_{}", name_of(reason)), reason);
  }
  const bool fp64 = precision == Precision::fp64;
  define("FP64", fp64);
  define("GROUP_SIZE", group_size);
  const double largest = largest_bounded_size(precision);
  return lines + fmt::format(
                     "#define tie_tolerance {0:.17e}{3}\n#define LEAST_SIZE {1:.17e}{3}\n"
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
  if (precision == Precision::fp32) {
    kernels.emplace_back(Kernel::changes, "changes");
    return kernels;
  }
  kernels.insert(kernels.end(), {{Kernel::exact_windows, "exact_windows"},
                                 {Kernel::smooth, "smooth"},
                                 {Kernel::since, "since"},
                                 {Kernel::logic, "logic"},
                                 {Kernel::signals, "signals"},
                                 {Kernel::guess, "guess"},
                                 {Kernel::trade, "trade"}});
  return kernels;
}

std::string kernel_source(Dialect dialect, Precision precision) {
  const bool fp64 = precision == Precision::fp64;
  std::string source = dialect == Dialect::cuda ? text::cuda : text::opencl;
  if (fp64 && dialect == Dialect::opencl) source += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
  source += shared_constants(precision);
  const auto append = [&](std::initializer_list<const char*> parts) {
    for (const char* part : parts) source += part;
  };
  append({"#define FORMULA FUNCTION\n", text::series_layout, text::wide});
  fp64 ? append({text::value64, text::value_formulas, text::operations64}) : append({text::value32});
  append({text::series, text::windows, text::compare});
  if (!fp64) append({text::changes});
  if (fp64) {
    append({text::logic, text::window_formulas, text::exact, text::money_formulas, text::level_formulas,
            text::trading_layout, text::account, text::trader, text::trading});
  }
  return source;
}

}  // namespace hullspeed::gpu
