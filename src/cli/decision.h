// From rows to a decision: the options and steps that sweep, search, backtest and walkforward share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cli/console.h"
#include "cli/inputs.h"
#include "hullspeed/each.h"
#include "hullspeed/report.h"
#include "table/whole_file.h"

namespace hullspeed::cli {

/// Each command declares those of the options that it takes.
struct DecisionInput {
  void declare_min_trades(Call& call);
  void declare_pick(Call& call);
  /// --overfit and --seed.
  void declare_overfit(Call& call);
  void declare_report(Call& call);
  ChoiceRule rule(Metric metric) const { return {metric, min_trades, pick_named(pick)}; }

  std::uint64_t min_trades = 0;
  std::string pick = "best";
  bool overfit = false;
  std::uint64_t seed = 1;
  std::string report;
};

/// Prints words for people: on standard output unless rows are going there, and otherwise as a note.
void tell(const Output& output, const std::string& text);

/// The file of --report, if one was asked for. Make it before the work, so that a bad path fails at once.
class ReportFile {
 public:
  ReportFile(const Call& call, const std::string& file, const DataInput& data, const StudyOptions& study);
  explicit operator bool() const { return file_.has_value(); }
  void write(const std::string& html);

  ReportOptions options;

 private:
  std::string name_;
  std::optional<table::WholeFile> file_;
};

/// Watches the rows of a sweep or a search. Then it chooses, judges and reports, as far as it was asked to.
class Decision {
 public:
  Decision(const Call& call, const DecisionInput& asked, const DataInput& data, const Strategy& strategy,
           const StudyOptions& study, const ChoiceRule& rule);
  void add(const ResultTable& rows);
  /// `tried` is what the rows came from, if not the whole grid.
  void conclude(const Bars& bars, const Output& output, std::optional<Combinations> tried = {});

 private:
  const DecisionInput& asked_;
  const Strategy& strategy_;
  ChoiceRule rule_;
  Chooser chooser_;
  Survey survey_;
  ReportFile report_;
};

/// The rest of the sweep command, once --each is given.
int sweep_each_file(Call& call, const StudyInput& input, const Strategy& strategy, EachOptions options,
                    const Output& output, const std::string& ranking_file);

}  // namespace hullspeed::cli
