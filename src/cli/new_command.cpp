// `hullspeed new`: a strategy to start from, copied from the examples that are built into the program.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/suggest.h"
#include "cli/console.h"
#include "table/whole_file.h"

namespace hullspeed::cli {
namespace {

struct Example {
  std::string_view file, text;

  std::string name() const { return std::filesystem::path(file).stem().string(); }
  /// The first sentence of its first comment.
  std::string summary() const {
    const std::string_view rest = text.substr(text.find(' ') + 1);
    return std::string(rest.substr(0, std::min(rest.find(". "), rest.find(".\n")) + 1));
  }
  /// Those that a comment says it needs, after a space.
  std::string_view options() const {
    constexpr std::string_view mark = " Run it with:";
    if (text.find(mark) == std::string_view::npos) return {};
    const std::string_view rest = text.substr(text.find(mark) + mark.size());
    return rest.substr(0, rest.find('\n'));
  }
};

constexpr Example examples[] = {
#include "examples.inc"
};

/// By its name, or its file's.
const Example* find_example(const std::string& name) {
  const auto found = std::ranges::find_if(
      examples, [&](const Example& one) { return one.name() == name || one.file == name; });
  return found == std::end(examples) ? nullptr : found;
}

std::string nearest_example(const std::string& name) {
  std::vector<std::string> names;
  for (const Example& example : examples) names.push_back(example.name());
  return suggestion(name, names);
}

const Example& example_named(const std::string& name) {
  if (const Example* found = find_example(name)) return *found;
  throw Error(
      fmt::format("there is no example '{}'.{} See 'hullspeed new --list'.", name, nearest_example(name)));
}

void list_examples() {
  for (const Example& example : examples) print(fmt::format("{:<19}{}\n", example.name(), example.summary()));
}

}  // namespace

int new_command(Call& call) {
  std::string name, from;
  bool lists = false;
  call.option("NAME", "", name, "Writes NAME.strategy, or NAME.pine for a script").may_be_left_out = true;
  call.option("--from", "EXAMPLE", from, "The one to copy. By default that called NAME, or else 'starter'");
  call.flag("--list", lists, "Show the examples");
  call.parse();

  if (lists) {
    list_examples();
    return 0;
  }
  std::filesystem::path file = name;
  if (!file.has_filename() || file.filename() == "." || file.filename() == "..")
    throw Error("give the strategy a name, as in 'hullspeed new idea'. --list shows the examples.");
  std::string advice;
  if (from.empty()) {
    const std::string own = file.filename().string();
    if (find_example(own)) {
      from = own;
    } else {
      advice = nearest_example(own);
      from = file.extension() == ".pine" ? "trend_pullback" : "starter";
    }
  }
  const Example& example = example_named(from);
  if (const auto extension = std::filesystem::path(example.file).extension(); file.extension() != extension)
    file += extension;
  if (std::filesystem::exists(std::filesystem::symlink_status(file)))
    throw Error(fmt::format("{} exists already, and is left as it is. Choose another name.", file.string()));
  table::WholeFile output(file);
  output.write(example.text);
  output.commit();

  note(
      fmt::format("Wrote {}, from the example '{}'.{}\nEdit it, and then run:\n  hullspeed sweep {} PRICES{} "
                  "--overfit --report report.html",
                  file.string(), example.name(), advice, shell_word(file.string()), example.options()));
  return 0;
}

}  // namespace hullspeed::cli
