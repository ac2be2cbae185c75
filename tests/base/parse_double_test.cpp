// parse_double() behaves as std::from_chars does, whichever version of fast_float is behind it.
#include "base/parse_double.h"

#include <cmath>
#include <limits>
#include <random>

#include "data/helpers.h"

namespace hullspeed::test {

TEST(ParseDouble, ReadsWhatTheStandardDescribes) {
  constexpr double untouched = 7, infinity = std::numeric_limits<double>::infinity();
  constexpr std::errc fine{}, invalid = std::errc::invalid_argument, range = std::errc::result_out_of_range;
  struct Case {
    std::string_view text;
    std::errc error;
    std::ptrdiff_t length;
    double value = untouched;
  };
  for (const Case& expected :
       std::vector<Case>{{"-1.5e3x", fine, 6, -1500},
                         {".5", fine, 2, 0.5},
                         {"5.", fine, 2, 5},
                         {"1e+", fine, 1, 1},
                         {"0x10", fine, 1, 0},
                         {"0.0e999", fine, 7, 0},
                         {"5e-324", fine, 6, std::numeric_limits<double>::denorm_min()},
                         {"9007199254740993", fine, 16, 9007199254740992},
                         {"inf", fine, 3, infinity},
                         {"-Infinity1", fine, 9, -infinity},
                         {"1e309", range, 5},
                         {"-1e999", range, 6},
                         {"0.002e-321", range, 10},
                         {"+1", invalid, 0},
                         {"+inf", invalid, 0},
                         {" 1", invalid, 0},
                         {"-", invalid, 0},
                         {".", invalid, 0},
                         {"", invalid, 0}}) {
    SCOPED_TRACE(std::string(expected.text));
    double value = untouched;
    const auto [end, error] = parse_double(expected.text, value);
    EXPECT_EQ(error, expected.error);
    EXPECT_EQ(end - expected.text.data(), expected.length);
    EXPECT_EQ(value, expected.value);
  }
  double value = 0;
  EXPECT_EQ(parse_double("NaN", value).ec, fine);
  EXPECT_TRUE(std::isnan(value));
}

#ifdef __cpp_lib_to_chars
TEST(ParseDouble, AgreesWithTheStandardLibraryOnRandomText) {
  const std::vector<std::string> pieces{"0", "1", "25", "9999999999", "000", ".", ".",   "e",   "E-",
                                        "-", "+", "30", "308",        "324", " ", "inf", "nan", "(x)"};
  std::mt19937_64 random(1);
  for (int round = 0; round < 50'000; ++round) {
    std::string text;
    for (std::uint64_t count = random() % 7; count > 0; --count) text += pieces[random() % pieces.size()];
    double ours = 7, theirs = 7;
    ASSERT_EQ(parse_double(text, ours), std::from_chars(text.data(), text.data() + text.size(), theirs))
        << text;
    ASSERT_TRUE(ours == theirs || (std::isnan(ours) && std::isnan(theirs))) << text;
  }
}
#endif

}  // namespace hullspeed::test
