// A sweep's finished batches in an SQLite file. docs/scale.md gives the format.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hullspeed/sweep.h"

struct sqlite3;

namespace hullspeed::study {

/// One of the things that decide a sweep's rows. Stored checkpoints hold these texts, so a change to how one
/// is written needs a new version of the format.
struct Setting {
  std::string name;
  std::string value;

  bool operator==(const Setting&) const = default;
};

std::vector<Setting> settings_of(const Job& job, GridSpan points, const std::string& engine,
                                 const std::string& precision);

/// What differs between the two, for the user; empty if nothing does.
std::string first_change(const std::vector<Setting>& before, const std::vector<Setting>& now);

/// An open checkpoint file, which no other sweep can use meanwhile.
class Checkpoint {
 public:
  /// Creates the file, or opens it if it has these settings. Anything else is an Error and leaves it as it
  /// was.
  Checkpoint(const std::filesystem::path& file, const std::vector<Setting>& settings);

  struct Batch {
    std::uint64_t end = 0;
    std::vector<double> scores;
  };
  /// The batch that starts at this grid point, if it was saved.
  std::optional<Batch> load(std::uint64_t begin) const;
  void save(GridSpan points, std::span<const double> scores);

  Error damaged() const;

 private:
  class Statement;
  void check(int status) const;
  void execute(const std::string& sql) const;
  std::int64_t number(const char* sql) const;
  void create(const std::vector<Setting>& settings);
  void recognise(const std::vector<Setting>& settings) const;

  std::string name_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

}  // namespace hullspeed::study
