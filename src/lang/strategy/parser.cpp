// Recursive descent, with Python's precedence.
#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "lang/size_limits.h"
#include "lang/strategy/lexer.h"
#include "lang/strategy/syntax.h"
#include "lang/strategy/values.h"

namespace hullspeed::lang {
namespace {

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_keyword(std::string_view word) {
  return is_among(word, {"and", "or", "not", "param", "require", "def"});
}

enum Precedence : std::uint8_t { none, disjunction, conjunction, negation, comparison, sum, product, sign };

Precedence precedence_of(std::string_view word) {
  if (word == "or") return disjunction;
  if (word == "and") return conjunction;
  if (is_among(word, {"<", "<=", ">", ">=", "==", "!="})) return comparison;
  if (is_among(word, {"+", "-"})) return sum;
  return is_among(word, {"*", "/"}) ? product : none;
}

class Parser {
 public:
  explicit Parser(const Source& source) : source_(source), tokens_(source) {}

  std::vector<Statement> statements() {
    std::vector<Statement> all;
    while (tokens_.peek().kind != Token::Kind::file_end) {
      if (tokens_.peek().kind != Token::Kind::line_end) all.push_back(statement());
      if (tokens_.peek().spelling == "=") source_.fail(tokens_.peek().place, "write '==' to compare");
      tokens_.expect(Token::Kind::line_end, "the end of the line");
    }
    return all;
  }

 private:
  Statement statement() {
    Statement result;
    if (tokens_.accept("require")) {
      result.kind = Statement::Kind::requirement;
      result.body = expression();
      return result;
    }
    if (tokens_.accept("param")) {
      result.kind = Statement::Kind::parameter;
    } else if (tokens_.accept("def")) {
      result.kind = Statement::Kind::function;
    }
    result.name = new_name();
    result.place = tokens_.previous().place;
    if (result.kind == Statement::Kind::function) result.arguments = argument_names();
    if (result.kind == Statement::Kind::series && tokens_.peek().kind == Token::Kind::name) {
      source_.fail(result.place, "a line begins with 'param', 'require', 'def', or a name and '='");
    }
    tokens_.expect("=");
    if (result.kind != Statement::Kind::parameter) {
      result.body = expression();
    } else if (++parameters_ > max_parameters) {
      source_.fail(result.place, fmt::format("a strategy may have at most {} parameters", max_parameters));
    } else {
      result.values = parse_values(tokens_);
    }
    return result;
  }

  std::string_view new_name() {
    const Token& token = tokens_.expect(Token::Kind::name, "a name");
    if (is_keyword(token.spelling) || is_among(token.spelling, {"if", "true", "false"})) {
      source_.fail(token.place,
                   fmt::format("'{}' is a word of the language, and cannot be a name", token.spelling));
    }
    return token.spelling;
  }

  std::vector<std::string_view> argument_names() {
    std::vector<std::string_view> names;
    tokens_.expect("(");
    while (!tokens_.accept(")")) {
      const std::string_view name = new_name();
      const Place place = tokens_.previous().place;
      if (std::ranges::count(names, name) > 0) source_.fail(place, "two arguments have this name");
      if (names.size() == max_parameters) {
        source_.fail(place, fmt::format("a function may have at most {} arguments", max_parameters));
      }
      names.push_back(name);
      comma_or_close();
    }
    return names;
  }

  void comma_or_close() {
    if (!tokens_.accept(",") && tokens_.peek().spelling != ")") tokens_.unexpected("',' or ')'");
  }

  /// An expression whose operators all bind at least as tightly as `loosest`.
  Expression expression(int loosest = disjunction) {
    Expression left = prefixed(loosest);
    for (Precedence last = none; precedence_of(tokens_.peek().spelling) >= loosest;) {
      const Token& token = tokens_.take();
      const Precedence precedence = precedence_of(token.spelling);
      if (precedence == comparison && last == comparison) {
        source_.fail(token.place, "comparisons do not chain; write a < b and b < c");
      }
      last = precedence;
      Expression joined{.kind = Expression::Kind::operation, .word = token.spelling, .place = left.place};
      attach(joined, std::move(left));
      attach(joined, expression(precedence + 1));
      left = std::move(joined);
    }
    return left;
  }

  Expression nested(int loosest = disjunction) {
    if (++nesting_ > max_nesting) {
      source_.fail(tokens_.previous().place,
                   fmt::format("expressions may nest at most {} deep", max_nesting));
    }
    Expression inner = expression(loosest);
    --nesting_;
    return inner;
  }

  Expression prefixed(int loosest) {
    const Token& token = tokens_.peek();
    if (tokens_.accept("+")) return nested(sign);
    if (!tokens_.accept("-") && !(loosest <= negation && tokens_.accept("not"))) return lagged(atom());
    Expression result{.kind = Expression::Kind::operation, .word = token.spelling, .place = token.place};
    attach(result, nested(token.spelling == "not" ? negation : sign));
    return result;
  }

  Expression lagged(Expression series) {
    while (tokens_.accept("[")) {
      Expression lag{.kind = Expression::Kind::operation, .word = "[", .place = series.place};
      attach(lag, std::move(series));
      attach(lag, nested());
      tokens_.expect("]");
      lag.place.end = tokens_.previous().place.end;
      series = std::move(lag);
    }
    return series;
  }

  Expression atom() {
    const Token& token = tokens_.peek();
    Expression result{.word = token.spelling, .number = token.number, .place = token.place};
    if (tokens_.accept("(")) {
      result = nested();
      tokens_.expect(")");
    } else if (tokens_.accept("true") || tokens_.accept("false")) {
      result.number = token.spelling == "true" ? 1 : 0;
    } else if (token.kind == Token::Kind::number) {
      tokens_.take();
    } else if (token.kind == Token::Kind::text) {
      result.kind = Expression::Kind::text;
      result.word = tokens_.take().spelling.substr(1, token.spelling.size() - 2);
    } else if (token.kind == Token::Kind::name && !is_keyword(token.spelling)) {
      result.name_begin = tokens_.take().place.begin;
      result.kind = tokens_.accept("(") ? Expression::Kind::call : Expression::Kind::name;
      while (result.kind == Expression::Kind::call && !tokens_.accept(")")) {
        attach(result, nested());
        comma_or_close();
      }
    } else {
      tokens_.unexpected("a number, a name or '('");
    }
    result.place = {token.place.begin, tokens_.previous().place.end};
    return result;
  }

  void attach(Expression& parent, Expression operand) const {
    parent.height = std::max(parent.height, operand.height + 1);
    parent.place.end = operand.place.end;
    if (parent.height > max_chain) {
      source_.fail(operand.place, fmt::format("a chain of operations may be at most {} long", max_chain));
    }
    parent.operands.push_back(std::move(operand));
  }

  const Source& source_;
  Tokens tokens_;
  int nesting_ = 0;
  std::size_t parameters_ = 0;
};

}  // namespace

std::vector<Statement> parse_statements(const Source& source) { return Parser(source).statements(); }

}  // namespace hullspeed::lang
