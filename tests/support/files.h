#pragma once

#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "hullspeed/data.h"
#include "hullspeed/output.h"
#include "hullspeed/sweep.h"

namespace hullspeed::test {

/// 96 grid points, of which `require` allows 66.
inline Strategy crossing() {
  return Strategy::parse(
      "param fast = 2..13\n"
      "param slow = 4..18 step 2\n"
      "require fast < slow\n"
      "long = sma(close, fast) > sma(close, slow)\n"
      "short = not long\n"
      "fee = 0.01%\n");
}

inline Bars hourly_bars(std::size_t count = 400) {
  return synth({.count = count, .seed = 7, .volatility = 0.01, .bar_length = 3'600'000'000'000});
}

/// An empty folder that goes when the test ends.
struct Scratch {
  Scratch() {
    std::string pattern = testing::TempDir() + "hullspeed-XXXXXX";
    path = mkdtemp(pattern.data());
  }
  Scratch(const Scratch&) = delete;
  ~Scratch() { std::filesystem::remove_all(path); }

  std::filesystem::path path;
};

inline std::string contents(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

inline std::string written_as(const ResultTable& table, const std::string& name = "rows.csv") {
  const Scratch folder;
  write_table(table, folder.path / name);
  return contents(folder.path / name);
}

inline auto refuses(const std::string& words) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(words));
}

}  // namespace hullspeed::test
