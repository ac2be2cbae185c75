#include "cli/decision.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

namespace hullspeed::cli {

void DecisionInput::declare_min_trades(Call& call) {
  call.option("--min-trades", "N", min_trades, "Never choose or rank a combination with fewer closed trades");
}

void DecisionInput::declare_pick(Call& call) {
  call.choice("--pick", {"best", "plateau"}, pick,
              "The best score, or the best mean with its neighbours on the grid");
}

void DecisionInput::declare_overfit(Call& call) {
  call.flag("--overfit", overfit, "Say whether the winner is more than luck");
  call.option("--seed", "N", seed, "Of all random draws (1)");
}

void DecisionInput::declare_report(Call& call) {
  call.option("--report", "FILE.html", report, "Write a page of charts that opens offline");
}

void tell(const Output& output, const std::string& text) {
  const bool rows_go_elsewhere = !output.file.empty() && output.file != "-" && output.file != "/dev/stdout";
  if (output.shown() || rows_go_elsewhere) {
    print(text + '\n');
  } else {
    note(text);
  }
}

ReportFile::ReportFile(const Call& call, const std::string& file, const DataInput& data,
                       const StudyOptions& study)
    : options{study}, name_(file) {
  if (file.empty()) return;
  // Otherwise `--report *.csv`, with the page's name forgotten, would write over a price file.
  const auto extension = std::filesystem::path(file).extension();
  if (extension != ".html" && extension != ".htm" && extension != ".HTML") {
    throw Error(fmt::format("--report writes a web page, so its name must end in .html, unlike '{}'", file));
  }
  std::vector<std::string> names;
  names.reserve(data.files.size());
  for (const std::string& path : data.files) names.push_back(std::filesystem::path(path).filename().string());
  options.data = names.size() <= 4 ? fmt::to_string(fmt::join(names, ", "))
                                   : fmt::format("{} and {} more files", names.front(), names.size() - 1);
  options.command = call.command_line();
  file_.emplace(file);
}

void ReportFile::write(const std::string& html) {
  file_->write(html);
  file_->commit();
  note(fmt::format("Wrote the report to {}.", name_));
}

Decision::Decision(const Call& call, const DecisionInput& asked, const DataInput& data,
                   const Strategy& strategy, const StudyOptions& study, const ChoiceRule& rule)
    : asked_(asked),
      strategy_(strategy),
      rule_(rule),
      chooser_(strategy, rule),
      survey_(strategy, rule),
      report_(call, asked.report, data, study) {
  report_.options.metrics = rule.needs(default_metrics());
}

void Decision::add(const ResultTable& rows) {
  chooser_.add(rows);
  if (report_) survey_.add(rows);
}

void Decision::conclude(const Bars& bars, const Output& output, std::optional<Combinations> tried) {
  const std::optional<Choice> choice = chooser_.choice();
  if (asked_.overfit || rule_.min_trades > 0 || rule_.pick != Pick::best)
    tell(output, explain(strategy_, rule_, choice));
  if (choice && !choice->edges.empty()) note("warning: " + edge_warning(*choice));

  std::optional<Overfitting> overfitting;
  if (choice && (asked_.overfit || report_)) {
    OverfitOptions options{report_.options, std::move(tried), rule_.min_trades};
    options.seed = asked_.seed;
    const ProgressBar progress(*options.monitor);
    overfitting = assess_overfitting(strategy_, bars, choice->combination, options);
  }
  if (overfitting && asked_.overfit) tell(output, '\n' + to_text(verdict_on(*overfitting)));
  if (report_) report_.write(sweep_report(strategy_, bars, survey_, choice, overfitting, report_.options));
}

}  // namespace hullspeed::cli
