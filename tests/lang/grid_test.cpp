#include <gmock/gmock.h>

#include "hullspeed/error.h"
#include "hullspeed/strategy.h"

namespace hullspeed::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::vector<double> values(const std::string& text) {
  return Strategy::parse("param p = " + text).parameters().front().values;
}

TEST(Grid, FormsOfValues) {
  EXPECT_THAT(values("14"), ElementsAre(14));
  EXPECT_THAT(values("[50, -1.5, 2%]"), ElementsAre(50, -1.5, 0.02));
  EXPECT_THAT(values("-1..2"), ElementsAre(-1, 0, 1, 2));
  EXPECT_THAT(values("5..22 step 5"), ElementsAre(5, 10, 15, 20));
  EXPECT_THAT(values("[false, true]"), ElementsAre(0, 1));
  EXPECT_THAT(values("3..3"), ElementsAre(3));
}

TEST(Grid, StepsDoNotDrift) {
  EXPECT_THAT(values("1%..3% step 0.5%"), ElementsAre(0.01, 0.015, 0.02, 0.025, 0.03));
  EXPECT_THAT(values("-0.3..0.3 step 0.1"), ElementsAre(-0.3, -0.2, -0.1, 0, 0.1, 0.2, 0.3));
  const std::vector<double> many = values("0.001..700 step 0.001");
  EXPECT_EQ(many.size(), 700'000);
  EXPECT_EQ(many[123'456], 123.457);
}

TEST(Grid, ACountRoundsOnlyBetweenWholeEnds) {
  EXPECT_THAT(values("0..5 count 3"), ElementsAre(0, 2, 5));
  EXPECT_THAT(values("0.0..5 count 3"), ElementsAre(0, 2.5, 5));
  EXPECT_THAT(values("0.1..0.7 count 4"), ElementsAre(0.1, 0.3, 0.5, 0.7));
  EXPECT_THAT(values("1..3 count 50"), ElementsAre(1, 2, 3));
  EXPECT_THAT(values("4..9 count 1"), ElementsAre(4));
}

TEST(Grid, TheLastParameterRunsFastestAndRequireLeavesOut) {
  const Strategy strategy =
      Strategy::parse("param a = 1..3\nparam b = 1..3\nhalf = b / 2\nrequire a <= b\nrequire half != 1");
  EXPECT_EQ(strategy.grid_size(), 9);
  EXPECT_THAT(strategy.combinations(0, 100).values, ElementsAre(1, 1, 1, 3, 2, 3, 3, 3));
  EXPECT_THAT(strategy.combinations(2, 6).values, ElementsAre(1, 3, 2, 3));
  EXPECT_EQ(strategy.combinations(3, 5).count, 0);
  EXPECT_THAT(strategy.combination_at(3), ElementsAre(2, 1));
  EXPECT_FALSE(strategy.allows(strategy.combination_at(3)));
  EXPECT_EQ(strategy.describe(strategy.combination_at(3)), "a=2, b=1");
}

TEST(Grid, RequireFollowsTheTieRuleAndDropsTheUndefined) {
  EXPECT_THAT(Strategy::parse("param a = [0.1, 0.2]\nrequire 3 * a <= 0.3").combinations(0, 2).values,
              ElementsAre(0.1));
  EXPECT_THAT(Strategy::parse("param a = 0..2\nrequire 1 / a > 0").combinations(0, 3).values,
              ElementsAre(1, 2));
}

TEST(Grid, NoParametersMakeOneCombination) {
  EXPECT_EQ(Strategy::parse("long = true").combinations(0, 5).count, 1);
}

TEST(Grid, AHugeGridIsNeverBuilt) {
  std::string text = "param a = 1..1000\nparam b = 1..1000\nparam c = 1..1000\nparam d = 1..1000\n";
  const Strategy four = Strategy::parse(text);
  EXPECT_EQ(four.grid_size(), 1'000'000'000'000);
  EXPECT_THAT(four.combinations(999'999'999'999, 1'000'000'000'000).values,
              ElementsAre(1000, 1000, 1000, 1000));
  Strategy seven = Strategy::parse(text + "param e = 1..1000\nparam f = 1..1000\nparam g = 1..1000");
  EXPECT_THAT([&] { seven.grid_size(); }, ThrowsMessage<Error>(HasSubstr("at most 1e+18 points")));
  seven.set("g", "1");
  EXPECT_EQ(seven.grid_size(), 1'000'000'000'000'000'000);
}

TEST(Grid, SettingValuesChangesOnlyTheCopy) {
  const Strategy original = Strategy::parse("param length = 1..3");
  Strategy copy = original;
  copy.set("length", "5,10");
  EXPECT_THAT(copy.parameters().front().values, ElementsAre(5, 10));
  EXPECT_EQ(original.grid_size(), 3);
  EXPECT_THAT([&] { copy.set("lenght", "5"); }, ThrowsMessage<Error>(HasSubstr("Did you mean 'length'?")));
  EXPECT_THAT([&] { copy.set("length", "5..9 stpe 2"); }, ThrowsMessage<Error>(HasSubstr("found 'stpe'")));
  EXPECT_THROW(copy.set("length", std::vector<double>{}), Error);
  EXPECT_THROW(copy.set("length", std::vector{std::nan("")}), Error);
}

}  // namespace
}  // namespace hullspeed::test
