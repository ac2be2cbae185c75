// Notes an account that was ruined, and funding that is paid too often.
#include <fmt/format.h>

#include <algorithm>

#include "lang/constants.h"
#include "study/mistakes/mistakes.h"
#include "trading/basis.h"

namespace hullspeed::study {
namespace {

/// Whether its trades may differ in size by more than the equity does.
bool sizes_its_trades(const lang::Program& program) {
  return program.has(lang::Setting::size) || program.has(lang::Setting::weight) ||
         std::ranges::any_of(program.orders, [](const lang::OrderStatement& order) {
           return order.kind.action == lang::Action::add || order.kind.measure != lang::Measure::unstated;
         });
}

void note_ruin(const Subject& subject) {
  if (!subject.findings.combination || !sizes_its_trades(subject.program())) return;
  if (!(subject.scores({Metric::return_pct})[0] <= -100)) return;
  subject.note_of_combination(
      "the account lost everything, though later trades are still listed. Only account.leverage limits the "
      "size of an order.");
}

void note_funding_on_every_bar(const Subject& subject) {
  const lang::TermId funding = subject.program()[lang::Setting::funding].term;
  const Bars& bars = subject.job.bars;
  if (funding == lang::no_term || subject.program().terms[funding].series || bars.times.empty()) return;
  lang::Constants constants(subject.program(), {&funding, 1});
  constants.move_to(subject.job.combinations[0]);
  const Basis basis = basis_of(data::days_of(bars), subject.job.ranges[0], 0);
  const double yearly = std::abs(constants[funding].value) * basis.bars / basis.days * basis.days_a_year;
  if (!(yearly >= 0.5)) return;
  subject.note_of_combination(
      fmt::format("cost.funding is paid on every bar, which comes to {:.0f}% a year. To pay it at set hours, "
                  "write such as "
                  "if(minute == 0 and hour == 8, 0.01%, 0).",
                  100 * yearly));
}

}  // namespace

void note_account(const Subject& subject) {
  note_ruin(subject);
  note_funding_on_every_bar(subject);
}

}  // namespace hullspeed::study
