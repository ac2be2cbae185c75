#include "run.h"

#include <chrono>
#include <future>

namespace hullspeed::python {

namespace {

/// Returns the moment that the work ends, so a short run never waits out the interval.
bool ends_soon(const std::future<void>& work) {
  const nb::gil_scoped_release release;
  return work.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
}

}  // namespace

void run_interruptibly(Monitor& monitor, nb::handle progress, nb::handle on_interrupt,
                       const std::function<void()>& work) {
  std::future<void> running = std::async(std::launch::async, work);
  try {
    while (!ends_soon(running)) {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      if (!progress.is_none()) progress(monitor.done.load(), monitor.total.load());
    }
  } catch (const nb::python_error&) {
    monitor.cancelled = true;
    if (on_interrupt) on_interrupt();
    const nb::gil_scoped_release release;
    running.wait();
    throw;
  }
  running.get();
}

nb::list texts_of(const std::vector<Note>& notes, std::optional<Note::Topic> topic) {
  nb::list texts;
  for (const Note& note : notes) {
    if (!topic || note.topic == topic) texts.append(to_str(note.text));
  }
  return texts;
}

void add_result_notes(Dict& record, const std::vector<Note>& notes) {
  std::vector<Note> shown = notes;
  std::erase_if(shown, [](const Note& note) { return note.topic == Note::Topic::choice; });
  record["notes"] = texts_of(notes);
  record["_report_notes"] = texts_of(shown);
}

Combinations combinations_of(const Array<double, 2>& rows) {
  return {rows.shape(0), rows.shape(1), {rows.data(), rows.data() + rows.size()}};
}

}  // namespace hullspeed::python
