#include "codegen/read/assembly_scanner.h"

#include "support/errors.h"

#include <algorithm>
#include <array>
#include <vector>

namespace wavecheck {

using llvm::StringRef;

void AssemblyScanner::expect(StringRef token) {
  if (!take(token))
    failExpecting("'" + token.str() + "'");
}

void AssemblyScanner::expectEnd() {
  if (!atEnd())
    failExpecting("the end of the line");
}

void AssemblyScanner::expectClosedQuotes() const {
  bool isOpen = false;
  for (size_t at = rest_.find('"'); at < rest_.size(); at += isOpen && rest_[at] == '\\' ? 2 : 1)
    isOpen ^= rest_[at] == '"';
  if (isOpen)
    throw InputError("expected a closing quote at the end of the line");
}

void AssemblyScanner::failExpecting(StringRef what) {
  std::string message = "expected " + what.str();
  if (atEnd())
    throw InputError(message + " at the end of the line");
  message += " at '";
  for (char c : rest_.take_front(40))
    message += llvm::isPrint(c) ? c : (c == '\t' ? ' ' : '?');
  throw InputError(message + "'");
}

StringRef AssemblyScanner::word() {
  peek();
  size_t length = 0;
  while (length < rest_.size() && (startsName(rest_[length]) || llvm::isDigit(rest_[length])))
    ++length;
  StringRef result = rest_.take_front(length);
  skip(length);
  return result;
}

std::string AssemblyScanner::name() {
  if (!atName())
    failExpecting("a name");
  return peek() == '"' ? quoted() : word().str();
}

char AssemblyScanner::escaped() {
  bool hex = takeAdjacent("x");
  unsigned radix = hex ? 16 : 8;
  unsigned value = 0;
  unsigned digits = 0;
  for (; (hex || digits < 3) && !rest_.empty() && llvm::hexDigitValue(rest_.front()) < radix; ++digits) {
    value = value * radix + llvm::hexDigitValue(rest_.front());
    skip(1);
  }
  if (digits)
    return static_cast<char>(value);
  size_t index = hex || rest_.empty() ? StringRef::npos : StringRef("bfnrt\"\\").find(rest_.front());
  if (index == StringRef::npos)
    failExpecting("an escape sequence");
  skip(1);
  return "\b\f\n\r\t\"\\"[index];
}

std::string AssemblyScanner::quoted() {
  expect("\"");
  std::string result;
  while (!takeAdjacent("\"")) {
    if (rest_.empty())
      failExpecting("a closing quote");
    char c = rest_.front();
    skip(1);
    result += c == '\\' ? escaped() : c;
  }
  return result;
}

StringRef AssemblyScanner::balanced() {
  peek();
  size_t length = 0;
  size_t depth = 0;
  for (; length < rest_.size(); ++length) {
    char c = rest_[length];
    bool closes = c == ')' || c == ']';
    if (depth == 0 && (closes || c == ',' || llvm::isSpace(c)))
      break;
    depth = depth + (c == '(' || c == '[') - closes;
  }
  StringRef result = rest_.take_front(length);
  skip(length);
  if (depth)
    failExpecting("a closing bracket");
  return result;
}

StringRef CommentStripper::strip(StringRef line) {
  line = line.ltrim();
  if (!inside_ && line.starts_with("#"))
    return {};
  buffer_.clear();
  bool quoted = false;
  size_t start = 0;
  size_t end = 0;
  for (; end < line.size(); ++end) {
    char c = line[end];
    char next = end + 1 < line.size() ? line[end + 1] : '\0';
    if (inside_) {
      inside_ = c != '*' || next != '/';
      end += !inside_;
      start = end + 1;
    } else if (quoted) {
      quoted = c != '"';
      end += c == '\\';
    } else if (c == ';' || (c == '/' && next == '/')) {
      break;
    } else if (c == '/' && next == '*') {
      buffer_ += line.slice(start, end);
      inside_ = true;
      start = ++end + 1;
    } else {
      quoted = c == '"';
    }
  }
  if (buffer_.empty())
    return line.slice(start, end).trim();
  buffer_ += line.slice(start, end);
  return StringRef(buffer_).trim();
}

namespace {

using Value = std::optional<int64_t>;

struct BinaryOperator {
  llvm::StringLiteral spelling;
  int precedence;
  /// Unsigned, so that overflow wraps.
  Value (*apply)(uint64_t, uint64_t);
};

/// The assembler's comparisons give all ones for true.
Value truth(bool holds) { return holds ? -1 : 0; }

Value quotient(int64_t a, int64_t b) {
  if (b == 0 || (b == -1 && a == INT64_MIN))
    return std::nullopt;
  return a / b;
}

/// Longer spellings stand before their prefixes.
constexpr std::array<BinaryOperator, 18> binaryOperators{{
    {"||", 1, [](uint64_t a, uint64_t b) -> Value { return a || b; }},
    {"&&", 2, [](uint64_t a, uint64_t b) -> Value { return a && b; }},
    {"<<", 6, [](uint64_t a, uint64_t b) -> Value { return b < 64 ? Value(a << b) : Value(); }},
    {">>", 6, [](uint64_t a, uint64_t b) -> Value { return b < 64 ? Value(a >> b) : Value(); }},
    {"==", 3, [](uint64_t a, uint64_t b) { return truth(a == b); }},
    {"!=", 3, [](uint64_t a, uint64_t b) { return truth(a != b); }},
    {"<=", 3, [](uint64_t a, uint64_t b) { return truth(int64_t(a) <= int64_t(b)); }},
    {">=", 3, [](uint64_t a, uint64_t b) { return truth(int64_t(a) >= int64_t(b)); }},
    {"<", 3, [](uint64_t a, uint64_t b) { return truth(int64_t(a) < int64_t(b)); }},
    {">", 3, [](uint64_t a, uint64_t b) { return truth(int64_t(a) > int64_t(b)); }},
    {"+", 4, [](uint64_t a, uint64_t b) -> Value { return a + b; }},
    {"-", 4, [](uint64_t a, uint64_t b) -> Value { return a - b; }},
    {"|", 5, [](uint64_t a, uint64_t b) -> Value { return a | b; }},
    {"^", 5, [](uint64_t a, uint64_t b) -> Value { return a ^ b; }},
    {"&", 5, [](uint64_t a, uint64_t b) -> Value { return a & b; }},
    {"*", 6, [](uint64_t a, uint64_t b) -> Value { return a * b; }},
    {"/", 6, [](uint64_t a, uint64_t b) { return quotient(a, b); }},
    {"%", 6,
     [](uint64_t a, uint64_t b) { return quotient(a, b) ? Value(int64_t(a) % int64_t(b)) : Value(); }},
}};

uint64_t roundUp(uint64_t value, uint64_t step) { return (value + step - 1) / step * step; }

/// The SGPRs that VCC, XNACK_MASK and FLAT_SCRATCH take from the top of a kernel's allocation.
int64_t extraSgprs(StringRef processor, bool vcc, bool flatScratch, bool xnack) {
  int64_t forVcc = vcc ? 2 : 0;
  if (processor.starts_with("gfx1"))
    return forVcc;
  if (processor.starts_with("gfx6") || processor.starts_with("gfx7"))
    return flatScratch ? 4 : forVcc;
  if (flatScratch || processor.starts_with("gfx94") || processor.starts_with("gfx95"))
    return 6;
  return xnack ? 4 : forVcc;
}

int64_t totalVgprs(StringRef processor, int64_t agprs, int64_t vgprs) {
  bool oneFile = processor == "gfx90a" || processor.starts_with("gfx94") || processor.starts_with("gfx95");
  return oneFile && agprs ? int64_t(roundUp(vgprs, 4) + agprs) : std::max(agprs, vgprs);
}

class ExpressionReader {
public:
  ExpressionReader(AssemblyScanner& scanner, const ExpressionScope& scope)
      : scanner_(scanner), scope_(scope) {}

  Value binary(int weakest = 1) {
    Value left = primary();
    while (const BinaryOperator* op = nextOperator()) {
      if (op->precedence < weakest)
        break;
      scanner_.skip(op->spelling.size());
      Value right = binary(op->precedence + 1);
      left = left && right ? op->apply(*left, *right) : Value();
    }
    return left;
  }

  Value primary() {
    if (++depth_ > maxDepth)
      throw InputError("an expression is nested more than " + std::to_string(maxDepth) + " deep");
    Value value = unary();
    --depth_;
    return value;
  }

private:
  static constexpr unsigned maxDepth = 100;

  const BinaryOperator* nextOperator() {
    if (!StringRef("|&<>=!+-^*/%").contains(scanner_.peek()))
      return nullptr;
    for (const BinaryOperator& op : binaryOperators)
      if (scanner_.rest().starts_with(op.spelling))
        return &op;
    return nullptr;
  }

  Value unary() {
    char sign = scanner_.peek();
    if (!StringRef("+-~!").contains(sign))
      return atom();
    scanner_.skip(1);
    Value value = primary();
    if (!value || sign == '+')
      return value;
    uint64_t bits = *value;
    return sign == '-' ? -bits : (sign == '~' ? ~bits : bits == 0);
  }

  Value atom() {
    if (scanner_.take("(")) {
      Value value = binary();
      scanner_.expect(")");
      return value;
    }
    if (!scanner_.atName())
      return number();
    std::string name = scanner_.name();
    if (scanner_.takeAdjacent("("))
      return call(name);
    bool relocated = false;
    for (; scanner_.takeAdjacent("@"); relocated = true)
      scanner_.word();
    return relocated || !scope_.valueOf ? Value() : scope_.valueOf(name);
  }

  int64_t number() {
    AssemblyScanner start = scanner_;
    uint64_t value = 0;
    if (scanner_.word().getAsInteger(0, value))
      start.failExpecting("a number of at most 64 bits");
    return value;
  }

  Value call(StringRef function) {
    std::vector<int64_t> arguments;
    bool known = true;
    do {
      Value argument = binary();
      known = known && argument;
      arguments.push_back(argument.value_or(0));
    } while (scanner_.take(","));
    scanner_.expect(")");
    return known ? apply(function, arguments) : Value();
  }

  Value apply(StringRef function, const std::vector<int64_t>& arguments) const {
    if (function == "max")
      return *std::max_element(arguments.begin(), arguments.end());
    if (function == "or") {
      int64_t result = 0;
      for (int64_t argument : arguments)
        result |= argument;
      return result;
    }
    if (function == "alignto" && arguments.size() == 2 && arguments[1] > 0)
      return roundUp(arguments[0], arguments[1]);
    if (function == "totalnumvgprs" && arguments.size() == 2)
      return totalVgprs(scope_.processor, arguments[0], arguments[1]);
    if (function == "extrasgprs" && arguments.size() == 3)
      return extraSgprs(scope_.processor, arguments[0], arguments[1], arguments[2]);
    return std::nullopt;
  }

  AssemblyScanner& scanner_;
  const ExpressionScope& scope_;
  unsigned depth_ = 0;
};

} // namespace

std::optional<int64_t> readExpression(AssemblyScanner& scanner, const ExpressionScope& scope) {
  return ExpressionReader(scanner, scope).binary();
}

std::optional<int64_t> readPrimaryExpression(AssemblyScanner& scanner, const ExpressionScope& scope) {
  return ExpressionReader(scanner, scope).primary();
}

} // namespace wavecheck
