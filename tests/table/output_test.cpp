#include <bit>
#include <cmath>
#include <random>

#include "support/files.h"

namespace hullspeed::test {
namespace {

ResultTable one_of_each_kind() {
  ResultTable table;
  table.add_texts("symbol", {"a,\"b\"", "é\xFF"});
  table.add_times("time", {0, 1'706'693'400'000'000'000});
  table.add_wholes("trades", {1'000'000, -0.0});
  table.add_numbers("sharpe", {0.1 + 0.2, NAN});
  return table;
}

TEST(Output, WritesCsvAndJson) {
  EXPECT_EQ(written_as(one_of_each_kind()),
            "symbol,time,trades,sharpe\n"
            "\"a,\"\"b\"\"\",1970-01-01T00:00:00Z,1000000,0.30000000000000004\n"
            "é\xFF,2024-01-31T09:30:00Z,0,\n");
  EXPECT_EQ(written_as(one_of_each_kind(), "rows.JSON"), R"([
{"symbol":"a,\"b\"","time":"1970-01-01T00:00:00Z","trades":1000000,"sharpe":0.30000000000000004},
{"symbol":"é�","time":"2024-01-31T09:30:00Z","trades":0,"sharpe":null}
]
)");
  EXPECT_EQ(written_as(one_of_each_kind().head(0), "rows.json"), "[\n]\n");
}

TEST(Output, EveryDoubleReadsBackAsItself) {
  std::mt19937_64 random(5);
  std::vector<double> numbers;
  while (numbers.size() < 5000) {
    const double number = std::bit_cast<double>(random());
    if (std::isnormal(number)) numbers.push_back(number);
  }
  ResultTable table;
  table.add_numbers("x", numbers);
  const Scratch folder;
  for (const char* name : {"x.csv", "x.json"}) {
    write_table(table, folder.path / name);
    EXPECT_EQ(read_table(folder.path / name).fields.at(0).numbers, numbers) << name;
  }
}

TEST(Output, ReadsCsvThatOtherProgramsWrote) {
  const Scratch folder;
  const auto read = [&](const std::string& text) {
    std::ofstream(folder.path / "x.csv") << text;
    return read_table(folder.path / "x.csv");
  };
  const ResultTable table = read("\xEF\xBB\xBF name ,\tx\r\n\r\n \t\n\" a,\n\"\"b\" , 1\rc , \n");
  EXPECT_THAT(table.find("name")->texts, testing::ElementsAre(" a,\n\"b", "c"));
  EXPECT_THAT(table.find("x")->numbers, testing::ElementsAre(1, testing::IsNan()));
  EXPECT_THAT([&] { read("a,b\n\n1,2\n3\n"); }, refuses("row 3 does not have the header's 2"));
  // The limits on price files do not apply.
  EXPECT_EQ(read(std::string(2500, ',')).fields.size(), 2501);
  EXPECT_EQ(read("a\n\"1")["a"][0], 1);
}

TEST(Output, TextIsNeverAFormula) {
  ResultTable table;
  table.add_texts("=name", {"=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\t=1", "a=1", "a;=1", ""});
  EXPECT_EQ(written_as(table),
            "'=name\n'=1+1\n'+A1\n'-A1\n'@SUM(A1)\n' =1\n\"'\t=1\"\na=1\n\"a;=1\"\n\"\"\n");
}

TEST(Output, ATerminalGetsExactParametersAndRoundedMetrics) {
  ResultTable table;
  table.add_texts("name", {"é", "\x1B[2J"});
  table.add_numbers("stop", {0.005, 0.02});
  table.add_numbers("pnl_pct", {-5165.584357717, NAN});
  EXPECT_EQ(to_text(table),
            "name   stop   pnl_pct\n"
            "é     0.005  -5165.58\n"
            "?[2J  0.020         -\n");
}

TEST(Output, AnUnfinishedFileLeavesTheOldOneAndNothingElse) {
  const Scratch folder;
  const std::filesystem::path file = folder.path / "rows.csv";
  std::ofstream(file) << "old";
  {
    const auto writer = open_table(file);
    writer->append(one_of_each_kind());
    EXPECT_EQ(contents(file), "old");
    EXPECT_THAT([&] { open_table(file); }, refuses("another run is writing it"));
  }
  EXPECT_EQ(contents(file), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path), {}), 1);
}

TEST(Output, WritesThroughALinkAndKeepsTheFilesPermissions) {
  namespace fs = std::filesystem;
  const Scratch folder;
  const fs::perms only_mine = fs::perms::owner_read | fs::perms::owner_write;
  std::ofstream(folder.path / "real.csv") << "old";
  fs::permissions(folder.path / "real.csv", only_mine);
  fs::create_symlink("real.csv", folder.path / "link.csv");
  write_table(one_of_each_kind(), folder.path / "link.csv");
  EXPECT_EQ(contents(folder.path / "real.csv"), written_as(one_of_each_kind()));
  EXPECT_EQ(fs::status(folder.path / "real.csv").permissions(), only_mine);
}

TEST(Output, ACallerSuppliesParquet) {
  const Scratch folder;
  const std::filesystem::path file = folder.path / "rows.parquet";
  EXPECT_THAT([&] { open_table(file); }, refuses("pyarrow"));

  struct Counter : TableWriter {
    std::ofstream stream;
    void append(const ResultTable& rows) override { stream << rows.rows() << " rows"; }
    void finish() override { stream.close(); }
  };
  const ArrowFormats arrow{.open = [](const std::filesystem::path& path, const std::string& format) {
    auto writer = std::make_unique<Counter>();
    writer->stream.open(path);
    writer->stream << format << " of ";
    return writer;
  }};
  write_table(one_of_each_kind(), file, arrow);
  EXPECT_EQ(contents(file), "parquet of 2 rows");
}

}  // namespace
}  // namespace hullspeed::test
