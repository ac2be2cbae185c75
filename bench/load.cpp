// How fast price files load, timestamps included. Exits 1 if a plain file loads at under 100 MB/s.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <functional>

#include "hullspeed/data.h"

namespace {

using namespace hullspeed;

constexpr double target_rate = 100;

struct Shape {
  const char* name;
  const char* header;
  std::function<std::string(Time)> time_cells;
  char delimiter = ',';
  const char* timezone = "UTC";
};

void write_file(const std::filesystem::path& path, const Bars& bars, const Shape& shape) {
  std::string text = shape.header;
  for (std::size_t bar = 0; bar < bars.count; ++bar) {
    text += shape.time_cells(bars.times[bar]);
    for (const Column& column : bars.columns)
      text += fmt::format("{}{}", shape.delimiter, column.values[bar]);
    text += '\n';
  }
  std::ofstream(path, std::ios::binary) << text;
}

std::string metatrader_time(Time time) {
  std::string text = format_time(time).substr(0, 19);
  text[4] = text[7] = '.';
  text[10] = '\t';
  return text;
}

}  // namespace

int main() {
  const Bars bars = synth({.count = 500'000, .tick = 0.01});
  const char* header = "time,open,high,low,close,volume\n";
  const std::vector<Shape> shapes{
      {"ISO times", header, format_time},
      {"epochs in ms", header, [](Time time) { return std::to_string(time / 1'000'000); }},
      {"tabs, date and time apart, in a zone", "date\ttime\topen\thigh\tlow\tclose\tvolume\n",
       metatrader_time, '\t', "Africa/Abidjan"}};
  const auto path = std::filesystem::temp_directory_path() / fmt::format("hullspeed-load-{}.csv", getpid());

  bool passed = true;
  fmt::print("Loading {} OHLCV bars on one core, best of 3 (target {} MB/s)\n", bars.count, target_rate);
  for (const Shape& shape : shapes) {
    write_file(path, bars, shape);
    double seconds = 1e9;
    for (int run = 0; run < 3; ++run) {
      const auto start = std::chrono::steady_clock::now();
      const Bars loaded = read_bars({path.string()}, {.timezone = shape.timezone});
      seconds =
          std::min(seconds, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
      if (!std::ranges::equal(loaded.times, bars.times) ||
          !std::ranges::equal(loaded.values("close"), bars.values("close"))) {
        fmt::print("{}: the bars read are not those written\n", shape.name);
        passed = false;
      }
    }
    const double megabytes = static_cast<double>(std::filesystem::file_size(path)) / 1e6;
    fmt::print("  {:<38} {:5.1f} MB {:6.0f} ms {:6.0f} MB/s\n", shape.name, megabytes, 1000 * seconds,
               megabytes / seconds);
    passed = passed && megabytes / seconds >= target_rate;
  }
  std::filesystem::remove(path);
  return passed ? 0 : 1;
}
