// The variables of a program. They hold integers, and never poison or the payload of a computed NaN.

#include "fuzzers/programs/writer.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace wavecheck::programs {
namespace {

/// The words of a longer vector repeat, and only this many floats of one are looked at.
constexpr unsigned mostElements = 4;

std::string integerType(unsigned bits) { return "i" + std::to_string(bits); }

std::string shuffleMask(unsigned elements, unsigned bound, Dice& dice) {
  std::vector<std::string> indices(elements);
  for (std::string& index : indices)
    index = "i32 " + std::to_string(dice.below(bound));
  return vectorOf(elements, "i32") + " <" + llvm::join(indices, ", ") + ">";
}

} // namespace

std::string vectorOf(unsigned elements, const std::string& element) {
  return elements == 1 ? element : "<" + std::to_string(elements) + " x " + element + ">";
}

Shape::Shape(llvm::StringRef type) {
  if (type.consume_front("<") && !type.consumeInteger(10, elements))
    type = type.drop_front(strlen(" x ")).drop_back();
  isFloat = !type.consume_front("i") || !llvm::to_integer(type, width);
  if (isFloat)
    width = type == "double" ? 64 : type == "float" ? 32 : 16;
}

std::string Shape::of(const std::string& element) const { return vectorOf(elements, element); }

std::string Writer::initialValue(const Variable& variable) {
  const std::string type = variable.type == "i1" ? "i32" : variable.type;
  const bool isUniform = variable.isUniform || dice().percent(15);
  std::string value;
  if (caller_) {
    // The caller's dice would tie the argument to the order in which the variables are first used.
    Statement statement{.dice = Dice(dice().next()), .isUniform = isUniform};
    const llvm::SaveAndRestore within(caller_->current_, &statement);
    const std::string extension = type == "i16" ? fill(" {|zeroext|signext}") : "";
    value =
        addParameter(type + extension + (isUniform && takesSgprs ? " inreg" : ""), caller_->variable(type));
  } else if (isUniform || !isEntry()) {
    value = addParameter(type + (isUniform && takesSgprs ? " inreg" : ""));
  } else {
    const std::string row = offset(input(), compute("shl i32 " + laneId() + ", 6"));
    value = compute("load " + type + ", " + offset(row, fill("{0|16|32|48}")) + ", align 4");
  }
  return type == variable.type ? value : compute(fill("icmp {slt|ult|sgt} i32 " + value + ", {0|1|64}"));
}

std::string Writer::slotOf(size_t variable) {
  return once("variable " + std::to_string(variable), [&] {
    const std::string& type = variables_[variable].type;
    std::string slot = addSlot(type);
    write("store " + type + " " + initialValue(variables_[variable]) + ", ptr " + slot);
    return slot;
  });
}

std::string Writer::load(size_t variable) {
  return compute("load " + variables_[variable].type + ", ptr " + slotOf(variable));
}

/// An i32 that depends on all bits of the value.
std::string Writer::toWord(std::string value, const std::string& type) {
  const Shape shape(type);
  if (shape.bits() <= 32)
    return convert(convert(value, type, integerType(shape.bits())), integerType(shape.bits()), "i32");
  const bool isWords = shape.bits() % 32 == 0;
  const std::string words = vectorOf(isWords ? shape.bits() / 32 : shape.elements, "i32");
  value = compute((isWords ? "bitcast " : "zext ") + type + " " + value + " to " + words);
  return compute(fill("call i32 @llvm.vector.reduce.{add|xor}(") + words + " " + value + ")");
}

/// Floats come out finite and near 1, so that sums and products of them stay so.
std::string Writer::fromWord(std::string word, const std::string& type) {
  const Shape shape(type);
  const auto tamed = [&](const std::string& bits) {
    return shape.isFloat ? compute("or i32 " + compute("and i32 " + bits + ", u0x87ff87ff") + ", u0x38003800")
                         : bits;
  };
  word = tamed(word);
  if (shape.bits() <= 32)
    return compute("bitcast " + integerType(shape.bits()) + " " +
                   convert(word, "i32", integerType(shape.bits())) + " to " + type);
  const bool isWords = shape.bits() % 32 == 0;
  const unsigned count = isWords ? shape.bits() / 32 : shape.elements;
  const unsigned distinct = std::min(count, mostElements);
  const std::string words = vectorOf(distinct, "i32");
  std::string value = "poison";
  for (unsigned index = 0; index < distinct; ++index) {
    const std::string next =
        index == 0 ? word : tamed(compute(fill("{add|xor|mul} i32 " + word + ", {3..200}")));
    value = compute(llvm::Twine("insertelement ") + words + " " + value + ", i32 " + next + ", i32 " +
                    llvm::Twine(index));
  }
  if (distinct < count)
    value = compute("shufflevector " + words + " " + value + ", " + words + " poison, " +
                    shuffleMask(count, distinct, dice()));
  return compute((isWords ? "bitcast " : "trunc ") + vectorOf(count, "i32") + " " + value + " to " + type);
}

std::string Writer::convert(const std::string& value, const std::string& from, const std::string& to) {
  const Shape source(from), wanted(to);
  const std::string rest = from + " " + value + " to " + to;
  if (from == to)
    return value;
  if (source.bits() == wanted.bits() && !wanted.isFloat)
    return compute("bitcast " + rest);
  if (source.elements == 1 && wanted.elements == 1 && !wanted.isFloat && source.bits() < wanted.bits())
    return compute(fill("{zext|sext} ") + rest);
  if (from == "i32" && wanted.elements == 1 && !wanted.isFloat)
    return compute("trunc " + rest);
  const std::string word = toWord(value, from);
  return to == "i32" ? word : fromWord(word, to);
}

std::string Writer::variable(const std::string& type) {
  const Variable* chosen = dice().weighted(variables_, [&](const Variable& each) -> unsigned {
    if (isUniform() && !each.isUniform)
      return 0;
    return (each.type == type ? 8 : each.type == "i32" ? 2 : 1) * (each.isUniform ? 1 : 2);
  });
  return convert(load(chosen - variables_.data()), chosen->type, type);
}

std::string Writer::uniform(const std::string& type) {
  const llvm::SaveAndRestore only(isUniform(), true);
  return variable(type);
}

std::string Writer::constant(const std::string& type) {
  const Shape shape(type);
  std::string value = shape.isFloat      ? fill("{0.5|1.0|-2.0|4.0|1.25|-7.0}")
                      : shape.width == 1 ? fill("{true|false}")
                      : shape.width <= 8 ? fill("{0|1|-1|{2..100}}")
                      : shape.width < 32
                          ? fill("{0|1|-1|{2..64}|255|{65..30000}}")
                          : fill("{0|1|-1|{2..64}|{2..64}|65535|-{65..5000}|{65..2000000000}}");
  if (shape.elements == 1)
    return value;
  return "splat (" + llvm::StringRef(type).split(" x ").second.drop_back().str() + " " + value + ")";
}

std::string Writer::condition() {
  switch (dice().below(8)) {
  case 0: return variable("i1");
  case 1: {
    const std::string first = condition();
    return compute(fill("{and|or|xor} i1 " + first + ", $condition()"));
  }
  case 2:
  case 3: {
    const std::string type = fill("{i32|i32|i32|i64|i16}");
    return compute(fill("icmp {slt|ult|sge|ugt} " + type + " $variable(" + type + "), $any(" + type + ")"));
  }
  default:
    return compute(
        fill("icmp {eq|ne} i32 " + compute(fill("and i32 $variable(i32), {1|2|4|8|16|256|3}")) + ", 0"));
  }
}

std::string Writer::below(unsigned bound) {
  return compute("and i32 " + variable("i32") + ", " + llvm::Twine(bound - 1));
}

void Writer::keep(std::string type, std::string value, bool isPure) {
  if (Shape shape(type); shape.isFloat) {
    if (shape.elements > mostElements) {
      value = compute("shufflevector " + type + " " + value + ", " + type + " poison, " +
                      shuffleMask(mostElements, shape.elements, dice()));
      type = vectorOf(mostElements, llvm::StringRef(type).split(" x ").second.drop_back().str());
      shape.elements = mostElements;
    }
    const std::string isNaN = compute("fcmp uno " + type + " " + value + ", " + value);
    const std::string bits = shape.of(integerType(shape.width));
    value = compute("select " + shape.of("i1") + " " + isNaN + ", " + bits + " zeroinitializer, " + bits +
                    " " + compute("bitcast " + type + " " + value + " to " + bits));
    type = bits;
  }
  const bool staysUniform = isPure && isUniform() && control.together;
  const Variable* chosen = dice().weighted(variables_, [&](const Variable& each) -> unsigned {
    if (each.isUniform && !staysUniform)
      return 0;
    const unsigned weight = each.type == type ? 8 : each.type == "i32" ? 2 : Shape(each.type).bits() >= 32;
    return each.isUniform ? 3 * weight : weight;
  });
  const size_t index = chosen - variables_.data();
  value = convert(value, type, chosen->type);
  // Outside any branch, a plain assignment would make earlier statements dead.
  if (!dice().percent(control.depth > 0 ? 35 : 0))
    value = compute(fill(type == "i1" ? "xor " : "{add|xor|sub} ") + chosen->type + " " + load(index) + ", " +
                    value);
  write("store " + chosen->type + " " + value + ", ptr " + slotOf(index));
  variables_[index].isWritten = true;
}

} // namespace wavecheck::programs
