#include "codegen/read/assembly.h"
#include "codegen/read/assembly_scanner.h"
#include "support/errors.h"

#include <algorithm>
#include <array>
#include <initializer_list>

namespace wavecheck {
namespace {

using llvm::StringRef;
using Kind = Operand::Kind;

bool isOneOf(StringRef word, std::initializer_list<StringRef> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

bool isMnemonic(StringRef word) {
  auto [family, operation] = word.split('_');
  if (operation.empty())
    return isOneOf(word, {"exp", "export"});
  return isOneOf(family, {"v", "s", "buffer", "global", "flat", "ds", "scratch", "tbuffer", "image", "lds",
                          "tensor", "cluster"});
}

Encoding takeEncoding(StringRef& mnemonic) {
  if (!mnemonic.starts_with("v_"))
    return Encoding::Unstated;
  if (mnemonic.consume_back("_dpp")) {
    mnemonic.consume_back("_e64");
    return Encoding::Dpp;
  }
  if (mnemonic.consume_back("_e32"))
    return Encoding::E32;
  if (mnemonic.consume_back("_e64"))
    return Encoding::E64;
  return mnemonic.consume_back("_sdwa") ? Encoding::Sdwa : Encoding::Unstated;
}

struct NamedFile {
  llvm::StringLiteral name;
  RegisterFile file;
  unsigned size;
};

constexpr std::array<NamedFile, 5> numberedFiles{{{"v", RegisterFile::Vgpr, 256},
                                                  {"s", RegisterFile::Sgpr, 106},
                                                  {"a", RegisterFile::Agpr, 256},
                                                  {"acc", RegisterFile::Agpr, 256},
                                                  {"ttmp", RegisterFile::Ttmp, 16}}};

constexpr std::array<NamedFile, 8> specialFiles{{{"vcc", RegisterFile::Vcc, 2},
                                                 {"exec", RegisterFile::Exec, 2},
                                                 {"m0", RegisterFile::M0, 1},
                                                 {"null", RegisterFile::Null, 1},
                                                 {"flat_scratch", RegisterFile::FlatScratch, 2},
                                                 {"xnack_mask", RegisterFile::XnackMask, 2},
                                                 {"tba", RegisterFile::Tba, 2},
                                                 {"tma", RegisterFile::Tma, 2}}};

std::optional<Register> specialRegister(StringRef word) {
  bool low = word.consume_back("_lo");
  bool high = !low && word.consume_back("_hi");
  for (const NamedFile& named : specialFiles)
    if (word == named.name && (named.size == 2 || !(low || high)))
      return Register{named.file, high, low || high ? 1 : named.size};
  return std::nullopt;
}

/// Names that are operands in their own right, and so no symbols.
bool isKeyword(StringRef word, StringRef mnemonic) {
  if (word == "off" || word.starts_with("src_"))
    return true;
  if (mnemonic.starts_with("exp") || mnemonic.starts_with("v_interp") || mnemonic.ends_with("_param_load"))
    return true;
  return isOneOf(word, {"scc", "vccz", "execz", "lds_direct", "shared_base", "shared_limit", "private_base",
                        "private_limit", "pops_exiting_wave_id", "pc"});
}

class InstructionReader {
public:
  InstructionReader(AssemblyScanner& scanner, const ExpressionScope& scope)
      : scanner_(scanner), scope_(scope) {}

  /// Reads up to the end of the line or a `::`.
  Instruction read() {
    readMnemonic();
    bool afterComma = false;
    while (afterComma || !(scanner_.atEnd() || scanner_.rest().starts_with("::"))) {
      if (atModifier(afterComma))
        readModifier();
      else if (instruction_.mnemonic.starts_with("exp") && instruction_.operands.empty())
        instruction_.operands.push_back(
            {.kind = Operand::Kind::Word, .name = scanner_.word().str()}); // Also `null`.
      else
        instruction_.operands.push_back(readOperand());
      afterComma = scanner_.take(",") || (listsFields() && (scanner_.take("&") || scanner_.take("|")));
    }
    return std::move(instruction_);
  }

private:
  void readMnemonic() {
    AssemblyScanner start = scanner_;
    std::string lowered = scanner_.word().lower();
    StringRef mnemonic = lowered;
    if (!isMnemonic(mnemonic))
      start.failExpecting("an instruction");
    instruction_.encoding = takeEncoding(mnemonic);
    instruction_.mnemonic = mnemonic.str();
    instruction_.operands.reserve(4);
  }

  /// As in `vmcnt(0) & lgkmcnt(0)`.
  bool listsFields() const {
    return !instruction_.operands.empty() && !instruction_.operands[0].arguments.empty();
  }

  bool atModifier(bool afterComma) {
    AssemblyScanner ahead = scanner_;
    StringRef word = AssemblyScanner::startsName(ahead.peek()) ? ahead.word() : StringRef();
    if (!word.empty() && ahead.rest().starts_with(":") && !ahead.rest().starts_with("::"))
      return true;
    if (afterComma || listsFields())
      return false;
    StringRef mnemonic = instruction_.mnemonic;
    if (instruction_.operands.empty())
      return !mnemonic.starts_with("s_") &&
             isOneOf(word, {"gds", "glc", "slc", "dlc", "sc0", "sc1", "nt", "nv"});
    // An export's target has no comma after it.
    if (mnemonic.starts_with("exp") && instruction_.operands.size() == 1)
      return false;
    if (word.empty() || (word != "a16" && readRegister(word, ahead)))
      scanner_.failExpecting("',' or a modifier");
    return true;
  }

  void readModifier() {
    Modifier& modifier = instruction_.modifiers.emplace_back();
    modifier.name = scanner_.word().str();
    if (scanner_.rest().starts_with("::") || !scanner_.takeAdjacent(":"))
      return;
    StringRef text = scanner_.balanced();
    if (text.empty())
      scanner_.failExpecting("the value of '" + modifier.name + "'");
    modifier.text = text.str();
    if (!text.starts_with("swizzle("))
      modifier.values = numbersIn(text);
  }

  std::vector<int64_t> numbersIn(StringRef text) const {
    // Such as the dimension `2D`.
    if (llvm::isDigit(text.front()) && text.drop_front().starts_with("D"))
      return {};
    AssemblyScanner scanner(text);
    bool list = scanner.take("[");
    std::vector<int64_t> values;
    do {
      std::optional<int64_t> value = readExpression(scanner, scope_);
      if (!value)
        return {};
      values.push_back(*value);
    } while (list && scanner.take(","));
    if (list)
      scanner.expect("]");
    scanner.expectEnd();
    return values;
  }

  int64_t readConstant(AssemblyScanner& scanner, bool primaryOnly = false) const {
    AssemblyScanner start = scanner;
    std::optional<int64_t> value =
        primaryOnly ? readPrimaryExpression(scanner, scope_) : readExpression(scanner, scope_);
    if (!value)
      start.failExpecting("a constant");
    return *value;
  }

  /// The register that begins with `word`, whose rest, such as `[0:3]`, is read from `scanner`.
  std::optional<Register> readRegister(StringRef word, AssemblyScanner& scanner) const {
    StringRef prefix = word.take_while(llvm::isAlpha);
    StringRef number = word.drop_front(prefix.size());
    const auto* named = std::find_if(numberedFiles.begin(), numberedFiles.end(),
                                     [&](const NamedFile& file) { return file.name == prefix; });
    if (named == numberedFiles.end())
      return specialRegister(word);
    uint64_t first = 0;
    uint64_t last = 0;
    if (number.empty() && scanner.takeAdjacent("[")) {
      first = readConstant(scanner);
      last = scanner.take(":") ? readConstant(scanner) : first;
      scanner.expect("]");
      if (scanner.rest().starts_with("."))
        number = scanner.word();
    } else if (number.consumeInteger(10, first)) {
      return std::nullopt;
    } else {
      last = first;
    }
    if (!isOneOf(number, {"", ".l", ".h"}))
      return std::nullopt;
    // On gfx1250 a run of VGPRs may go on into the next bank.
    constexpr uint64_t longestRun = 32;
    const bool mayRunOn = named->file == RegisterFile::Vgpr && last - first < longestRun;
    if (last < first || (mayRunOn ? first : last) >= named->size)
      throw InputError("there is no register " + prefix.str() +
                       (first == last ? std::to_string(first)
                                      : "[" + std::to_string(first) + ":" + std::to_string(last) + "]"));
    RegisterHalf half =
        number.empty() ? RegisterHalf::Whole : (number == ".l" ? RegisterHalf::Low : RegisterHalf::High);
    return Register{named->file, unsigned(first), unsigned(last - first + 1), half};
  }

  /// A minus before a register or `|` is a modifier, and before a number a sign.
  bool takeNegation() {
    AssemblyScanner ahead = scanner_;
    if (!ahead.take("-"))
      return false;
    if (ahead.peek() != '|' && (!ahead.atName() || isConstant(ahead.word())))
      return false;
    return scanner_.take("-");
  }

  bool isConstant(StringRef name) const { return scope_.valueOf && scope_.valueOf(name); }

  Operand readOperand() {
    Operand operand;
    unsigned open = 0;
    auto opens = [&](StringRef wrapper) {
      bool taken = scanner_.take(wrapper);
      open += taken;
      return taken;
    };
    operand.sext = opens("sext(");
    operand.neg = opens("neg(") || takeNegation();
    bool bars = scanner_.take("|");
    operand.abs = bars || opens("abs(");
    readValue(operand, bars);
    if (bars)
      scanner_.expect("|");
    for (; open; --open)
      scanner_.expect(")");
    return operand;
  }

  void readValue(Operand& operand, bool insideBars) {
    if (scanner_.take("["))
      return readList(operand);
    if (readNamed(operand) || readFloat(operand) || readSymbol(operand))
      return;
    if (scanner_.atEnd() || scanner_.peek() == ',')
      scanner_.failExpecting("an operand");
    operand.integer = readConstant(scanner_, insideBars);
  }

  void readList(Operand& operand) {
    operand.kind = Kind::List;
    do {
      AssemblyScanner start = scanner_;
      std::optional<Register> reg = readRegister(scanner_.word(), scanner_);
      if (!reg)
        start.failExpecting("a register");
      operand.registers.push_back(*reg);
    } while (scanner_.take(","));
    scanner_.expect("]");
  }

  /// A register, a keyword, or a word with arguments.
  bool readNamed(Operand& operand) {
    if (!AssemblyScanner::startsName(scanner_.peek()))
      return false;
    AssemblyScanner ahead = scanner_;
    StringRef word = ahead.word();
    if (ahead.rest().starts_with("@"))
      return false;
    if (std::optional<Register> reg = readRegister(word, ahead)) {
      operand.kind = Kind::Register;
      operand.reg = *reg;
    } else if (ahead.rest().starts_with("(") || isKeyword(word, instruction_.mnemonic)) {
      operand.kind = Kind::Word;
      operand.name = word.str();
      operand.arguments = readArguments(ahead);
    } else {
      return false;
    }
    scanner_ = ahead;
    return true;
  }

  std::vector<std::string> readArguments(AssemblyScanner& scanner) const {
    std::vector<std::string> arguments;
    if (!scanner.takeAdjacent("(") || scanner.take(")"))
      return arguments;
    do {
      scanner.peek();
      StringRef start = scanner.rest();
      std::optional<int64_t> value = readExpression(scanner, scope_);
      arguments.push_back(value ? std::to_string(*value)
                                : start.drop_back(scanner.rest().size()).trim().str());
    } while (scanner.take(","));
    scanner.expect(")");
    return arguments;
  }

  bool readFloat(Operand& operand) {
    scanner_.peek();
    StringRef text = scanner_.rest();
    size_t sign = text.starts_with("-");
    size_t point = text.find_if_not(llvm::isDigit, sign);
    if (point == sign || point == StringRef::npos || !StringRef(".eE").contains(text[point]))
      return false;
    text = text.take_front(text.find_first_not_of("0123456789.eE+-"));
    if (!llvm::to_float(text, operand.real))
      scanner_.failExpecting("a number");
    operand.kind = Kind::Float;
    scanner_.skip(text.size());
    return true;
  }

  /// `name@relocation+offset`, or a long branch's `(name-base)&4294967295` and `(name-base)>>32`.
  bool readSymbol(Operand& operand) {
    AssemblyScanner ahead = scanner_;
    unsigned open = 0;
    while (ahead.take("("))
      ++open;
    if (!ahead.atName())
      return false;
    std::string name = ahead.name();
    if (isConstant(name) && !ahead.rest().starts_with("@"))
      return false;
    scanner_ = ahead;
    operand.kind = Kind::Symbol;
    // `f$local` is the same address as `f`, bound within the file.
    StringRef plain = name;
    plain.consume_back("$local");
    operand.name = plain.str();
    for (unsigned level = 0; level <= open; ++level) {
      if (level > 0)
        scanner_.expect(")");
      while (readSymbolPart(operand)) {
      }
    }
    return true;
  }

  bool readSymbolPart(Operand& operand) {
    if (scanner_.takeAdjacent("@")) {
      operand.relocation += (operand.relocation.empty() ? "" : "@") + scanner_.word().str();
    } else if (scanner_.take("&4294967295") || scanner_.take("&0xffffffff")) {
      operand.relocation = "lo";
    } else if (scanner_.take(">>32")) {
      operand.relocation = "hi";
    } else if (scanner_.take("+")) {
      operand.integer = uint64_t(operand.integer) + readConstant(scanner_, true);
    } else if (!scanner_.take("-")) {
      return false;
    } else if (scanner_.atName() && operand.base.empty()) {
      operand.base = scanner_.name();
    } else {
      operand.integer = uint64_t(operand.integer) - readConstant(scanner_, true);
    }
    return true;
  }

  AssemblyScanner& scanner_;
  const ExpressionScope& scope_;
  Instruction instruction_;
};

} // namespace

const Modifier* Instruction::modifier(std::string_view name) const {
  for (const Modifier& candidate : modifiers)
    if (candidate.name == name)
      return &candidate;
  return nullptr;
}

Instruction readInstruction(StringRef text, const ExpressionScope& scope) {
  AssemblyScanner scanner(text);
  Instruction instruction = InstructionReader(scanner, scope).read();
  if (scanner.take("::")) {
    StringRef second = scanner.rest().trim();
    instruction.dual.push_back(InstructionReader(scanner, scope).read());
    instruction.dual.back().text = second.str();
  }
  scanner.expectEnd();
  instruction.text = text.str();
  return instruction;
}

Instruction readInstruction(std::string_view text) {
  CommentStripper stripper;
  return readInstruction(stripper.strip(text), ExpressionScope{});
}

} // namespace wavecheck
