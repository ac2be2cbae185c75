// Running a study from Python, with Ctrl-C, a progress bar and an executor.
#pragma once

#include <functional>
#include <optional>

#include "bindings.h"
#include "hullspeed/run.h"

namespace hullspeed::python {

using Names = std::optional<std::vector<std::string>>;

/// Runs `work` without the GIL on another thread, since only the calling thread can run Python's signal
/// handlers. Meanwhile it does that and calls `progress(done, total)`, unless that is None. If either raises,
/// it cancels the monitor, calls `on_interrupt` if that is set, waits for the work to stop, and lets the
/// exception go on.
void run_interruptibly(Monitor& monitor, nb::handle progress, nb::handle on_interrupt,
                       const std::function<void()>& work);

/// The options of one call of a study. Calling it runs some work interruptibly, and gives the result.
struct Run {
  StudyOptions study;
  nb::object progress;
  nb::object dispatcher;  ///< None, or hullspeed._executors.Dispatcher.

  /// A study's own options, with the shared ones filled in.
  template <typename Options>
  Options options() {
    Options result;
    static_cast<StudyOptions&>(result) = study;
    result.monitor = &monitor;
    return result;
  }

  /// The same, with these metrics in place of the study's usual ones.
  template <typename Options>
  Options options(const Names& metrics) {
    auto result = options<Options>();
    if (metrics) result.metrics = metrics_named(*metrics);
    return result;
  }

  template <typename Work>
  auto operator()(Work work) {
    std::optional<decltype(work())> result;
    run_interruptibly(monitor, progress, on_interrupt, [&] { result = work(); });
    if constexpr (std::is_base_of_v<Conclusion, decltype(work())>) notes = result->notes;
    return std::move(*result);
  }

  Monitor monitor;
  nb::object on_interrupt;
  std::vector<Note> notes;  ///< Those of the last work that gave any.
};

/// An engine that cuts each job into batches and hands them to the dispatcher, which must outlive it.
/// Jobs that keep their trades, which are small, run on the engine that `local` describes.
std::unique_ptr<Engine> make_dispatching_engine(nb::handle dispatcher, const EngineOptions& local);

/// The tables and the open trade of a backtest.
Dict record_of(Backtest backtest);
/// The texts of all the notes, or of those on one topic.
nb::list texts_of(const std::vector<Note>& notes, std::optional<Note::Topic> topic = {});

/// Puts the notes in a Result's record. Its report makes a choice of its own, and shows all but the choice's.
void add_result_notes(Dict& record, const std::vector<Note>& notes);

/// One combination for each row.
Combinations combinations_of(const Array<double, 2>& rows);

}  // namespace hullspeed::python
