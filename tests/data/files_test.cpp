// Packed, encoded and joined files, and real vendors' exports.
#include <archive.h>
#include <archive_entry.h>

#include <fstream>
#include <map>

#include "data/helpers.h"
#include "data/text.h"
#include "support/paths.h"

namespace hullspeed::test {
namespace {

const std::string two_days = "date,close\n2024-01-02,1\n2024-01-03,2\n";

/// A zip archive if `filter` is none, and otherwise the one file compressed.
std::string packed(int filter, const std::map<std::string, std::string>& files) {
  std::string bytes(1 << 16, '\0');
  std::size_t size = 0;
  archive* writer = archive_write_new();
  archive_write_set_format(writer, filter == ARCHIVE_FILTER_NONE ? ARCHIVE_FORMAT_ZIP : ARCHIVE_FORMAT_RAW);
  archive_write_add_filter(writer, filter);
  archive_write_open_memory(writer, bytes.data(), bytes.size(), &size);
  for (const auto& [name, text] : files) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_write_header(writer, entry);
    archive_write_data(writer, text.data(), text.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return bytes.substr(0, size);
}

}  // namespace

TEST(Files, EveryPackingIsReadCheckedAndLimited) {
  for (const int filter : {ARCHIVE_FILTER_NONE, ARCHIVE_FILTER_GZIP, ARCHIVE_FILTER_XZ, ARCHIVE_FILTER_ZSTD,
                           ARCHIVE_FILTER_BZIP2}) {
    SCOPED_TRACE(filter);
    const std::string bytes = packed(filter, {{"a.csv", two_days}});
    EXPECT_THAT(numbers(parse_bars(bytes)), ElementsAre(1, 2));
    EXPECT_THAT(refusal(bytes.substr(0, bytes.size() / 3)), HasSubstr("damaged"));
    const std::string bomb = packed(filter, {{"a.csv", two_days + std::string(300'000, '\n')}});
    EXPECT_THAT(refusal(bomb, {.max_bytes = 100'000}), HasSubstr("limit of 100000 bytes"));
  }
  std::string gzip = packed(ARCHIVE_FILTER_GZIP, {{"a.csv", two_days}});
  EXPECT_THAT(numbers(parse_bars(gzip + packed(ARCHIVE_FILTER_GZIP, {{"b.csv", "2024-01-04,3\n"}}))),
              ElementsAre(1, 2, 3));
  gzip[gzip.size() - 8] ^= 1;
  EXPECT_THAT(refusal(gzip), HasSubstr("damaged"));
}

TEST(Files, PartsAreJoinedInTimeOrder) {
  const Bars bars = parse_bars(
      packed(ARCHIVE_FILTER_NONE, {{"a.csv", "close;date;volume\n3;2024-01-04;7\n2;2024-01-03;7\n"},
                                   {"b.csv", two_days},
                                   {"report.txt", "All is well"}}));
  EXPECT_THAT(numbers(bars), ElementsAre(1, 2, 3));
  EXPECT_THAT(bars.find("volume")->problem, HasSubstr("b.csv has no such column"));
  EXPECT_THAT(refusal(packed(ARCHIVE_FILTER_NONE, {{"a.csv", two_days}, {"b.csv", "close\n1\n"}})),
              HasSubstr("only one of them has times"));
}

TEST(Files, Utf16IsRead) {
  std::string bytes = "\xff\xfe";
  for (const char c : two_days) bytes += {c, '\0'};
  EXPECT_THAT(numbers(parse_bars(bytes)), ElementsAre(1, 2));
  EXPECT_THAT(refusal(bytes.substr(2)), HasSubstr("not text"));
}

TEST(Files, PathsThatCannotBeReadSayWhy) {
  EXPECT_THAT(error_of([] { read_bars({"missing.csv"}); }), HasSubstr("cannot read missing.csv"));
  EXPECT_THAT(error_of([] { read_bars({root().string()}); }), HasSubstr("directory"));
  EXPECT_THAT(error_of([] { read_bars({"a.parquet"}); }), HasSubstr("pyarrow"));
  const std::vector<double> closes{1, 2};
  const auto reader = [&](const std::string&) { return Table{{{"Close", closes}}}; };
  EXPECT_EQ(numbers(read_bars({"a.parquet"}, {.read_table = reader})), closes);
}

TEST(Files, ThePapersSeriesLoads) {
  const Bars bars = read_bars({(root() / "tests/data/paper-gbm.csv.gz").string()});
  EXPECT_EQ(bars.count, 150'000U);
  EXPECT_EQ(bars.values("close")[0], 30007.31410137053);
}

TEST(Files, VendorsExportsReadAsListed) {
  std::ifstream list(shared() / "data/SOURCES.tsv");
  if (!list) GTEST_SKIP() << "the vendors' files are not beside the checkout";
  const std::map<std::string, std::pair<std::string, ReadOptions>, std::less<>> questions{
      {"exports/cryptodatadownload-full.csv", {"--duplicates first", {.duplicates = "first"}}},
      {"exports/investing-es.csv", {"--date-format dmy", {.date_format = "dmy"}}},
      {"exports/investing-us.csv", {"--date-format mdy", {.date_format = "mdy"}}}};
  std::size_t files = 0;
  std::string line;
  for (std::getline(list, line); std::getline(list, line); ++files) {
    const auto cells = data::split(line, '\t');
    SCOPED_TRACE(cells[0]);
    const std::vector<std::string> path{(shared() / "data" / cells[0]).string()};
    if (cells[1].starts_with("may refuse")) {
      EXPECT_THAT(error_of([&] { read_bars(path); }), HasSubstr("line 2"));
      continue;
    }
    ReadOptions options;
    if (const auto question = questions.find(cells[0]); question != questions.end()) {
      EXPECT_NE(cells[1], "loads");
      EXPECT_THAT(error_of([&] { read_bars(path); }), HasSubstr(question->second.first));
      options = question->second.second;
    }
    const Inspection seen = inspect(read_bars(path, options));
    EXPECT_EQ(std::to_string(seen.bars), cells[2]);
    EXPECT_EQ(format_time(seen.first_time.value()), cells[3]);
    EXPECT_EQ(format_time(seen.last_time.value()), cells[4]);
    EXPECT_EQ(seen.first_close, std::stod(std::string(cells[5])));
    EXPECT_EQ(seen.last_close, std::stod(std::string(cells[6])));
  }
  EXPECT_GE(files, 32U);
}

}  // namespace hullspeed::test
