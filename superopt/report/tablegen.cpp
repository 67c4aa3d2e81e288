#include "superopt/report/tablegen.h"

#include "superopt/code/line.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace wavecheck::superopt {
namespace {

constexpr size_t mostInstructions = 3;

[[noreturn]] void giveUp() { throw Unsupported("no pattern"); }

unsigned bitsOf(const llvm::Value& value, const llvm::DataLayout& layout) {
  return layout.getTypeSizeInBits(value.getType());
}

/// The SelectionDAG node for an instruction.
std::string nodeOf(const llvm::Instruction& instruction) {
  static const std::map<llvm::StringRef, const char*> renamed{
      {"lshr", "srl"},           {"ashr", "sra"},
      {"sitofp", "sint_to_fp"},  {"uitofp", "uint_to_fp"},
      {"fptosi", "fp_to_sint"},  {"fptoui", "fp_to_uint"},
      {"fpext", "fpextend"},     {"fptrunc", "fpround"},
      {"bitcast", "bitconvert"}, {"icmp", "setcc"},
      {"fcmp", "setcc"},         {"minnum", "fminnum"},
      {"maxnum", "fmaxnum"},     {"copysign", "fcopysign"},
      {"ldexp", "fldexp"},       {"canonicalize", "fcanonicalize"},
      {"uadd.sat", "uaddsat"},   {"usub.sat", "usubsat"},
      {"sadd.sat", "saddsat"},   {"ssub.sat", "ssubsat"}};
  llvm::StringRef name = instruction.getOpcodeName();
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
    name = llvm::Intrinsic::getBaseName(call->getIntrinsicID()).split('.').second;
    if (!renamed.contains(name) && !llvm::is_contained({"smin", "smax", "umin", "umax", "fabs", "fma",
                                                        "ctpop", "bswap", "bitreverse", "fshr", "fshl"},
                                                       name))
      giveUp();
  } else if (!llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CastInst, llvm::SelectInst,
                        llvm::CmpInst>(instruction) ||
             llvm::isa<llvm::PtrToIntInst, llvm::IntToPtrInst, llvm::AddrSpaceCastInst>(instruction)) {
    giveUp();
  }
  return renamed.contains(name) ? renamed.at(name) : name.str();
}

class SourcePattern {
public:
  explicit SourcePattern(const llvm::DataLayout& layout) : layout_(layout) {}

  std::string of(const llvm::Value& value) const {
    const std::string type = typeOf(value);
    if (const auto* argument = llvm::dyn_cast<llvm::Argument>(&value))
      return type + ":$src" + std::to_string(argument->getArgNo());
    if (const auto* number = llvm::dyn_cast<llvm::ConstantInt>(&value))
      return "(" + type + " " + llvm::toString(number->getValue(), 10, true) + ")";
    if (const auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(&value))
      return "(" + type + " (add " + of(*element->getPointerOperand()) + ", " + offsetOf(*element) + "))";
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(&value);
    if (!instruction)
      giveUp();
    const std::string node = nodeOf(*instruction);
    std::vector<std::string> operands;
    for (const llvm::Value* operand : instruction->operand_values())
      if (!llvm::isa<llvm::Function>(operand))
        operands.push_back(of(*operand));
    if (const auto* comparison = llvm::dyn_cast<llvm::CmpInst>(instruction)) {
      const llvm::StringRef predicate = llvm::CmpInst::getPredicateName(comparison->getPredicate());
      operands.push_back("SET" + (predicate == "ord" ? "O"
                                  : predicate == "uno"
                                      ? "UO"
                                      : predicate.drop_front(comparison->isSigned()).upper()));
    }
    return "(" + type + " (" + node + " " + llvm::join(operands, ", ") + "))";
  }

private:
  std::string typeOf(const llvm::Value& value) const {
    const llvm::Type* type = value.getType();
    if (!type->isIntOrPtrTy() && !type->isHalfTy() && !type->isFloatTy() && !type->isDoubleTy())
      giveUp();
    return (type->isIntOrPtrTy() ? "i" : "f") + std::to_string(bitsOf(value, layout_));
  }

  std::string offsetOf(const llvm::GetElementPtrInst& element) const {
    const uint64_t size = layout_.getTypeAllocSize(element.getSourceElementType());
    if (element.getNumIndices() != 1 || typeOf(*element.getOperand(1)) != typeOf(element) ||
        !llvm::isPowerOf2_64(size))
      giveUp();
    const std::string index = of(*element.getOperand(1));
    return size == 1 ? index : "(shl " + index + ", (i32 " + std::to_string(llvm::Log2_64(size)) + "))";
  }

  const llvm::DataLayout& layout_;
};

/// What registers hold, as the result side of a pattern, by LLVM's names for them.
class Contents {
public:
  void define(llvm::StringRef name, const std::string& value) {
    const auto [low, high] = name.split('_');
    std::erase_if(values_, [&, low = low, high = high](const auto& each) {
      return llvm::any_of(llvm::split(each.first, '_'),
                          [&](llvm::StringRef word) { return word == low || word == high; });
    });
    values_[name.str()] = value;
    if (!high.starts_with("VGPR") && !high.starts_with("SGPR"))
      return;
    values_[low.str()] = "(i32 (EXTRACT_SUBREG " + value + ", sub0))";
    values_[high.str()] = "(i32 (EXTRACT_SUBREG " + value + ", sub1))";
  }

  std::string of(const std::string& operand) const {
    if (!llvm::isAlpha(operand[0]))
      return "(i32 " + operand + ")";
    if (auto known = values_.find(operand); known != values_.end())
      return known->second;
    const auto [low, high] = llvm::StringRef(operand).split('_');
    if (!values_.contains(low.str()) || !values_.contains(high.str()))
      giveUp();
    return "(REG_SEQUENCE VReg_64, " + of(low.str()) + ", sub0, " + of(high.str()) + ", sub1)";
  }

private:
  std::map<std::string, std::string> values_;
};

std::string vgprsNamed(unsigned first, unsigned bits) {
  if (bits > 64)
    giveUp();
  return "VGPR" + std::to_string(first) + (bits > 32 ? "_VGPR" + std::to_string(first + 1) : "");
}

std::string resultPattern(const llvm::Function& source, const llvm::Value& result,
                          llvm::ArrayRef<std::string> code, Machine& machine) {
  const llvm::DataLayout& layout = source.getDataLayout();
  Contents contents;
  for (unsigned next = 0; const llvm::Argument& argument : source.args()) {
    if (argument.hasInRegAttr())
      giveUp();
    contents.define(vgprsNamed(next, bitsOf(argument, layout)), "$src" + std::to_string(argument.getArgNo()));
    next += bitsOf(argument, layout) > 32 ? 2 : 1;
  }
  size_t count = 0;
  for (const std::string& text : code) {
    const Line line = describeLine(machine, readInstruction(text));
    if (line.writes.empty())
      continue;
    const std::optional<InstructionEncoder::Record> record = machine.assembler.encoder().recordOf(text);
    if (!record || !line.pure || record->results.empty() || ++count > mostInstructions ||
        (line.pure->has(ReadsFlag) && (line.cost.bytes == 4 || line.pure->unit == AluUnit::Scalar)))
      giveUp();
    std::vector<std::string> operands;
    operands.reserve(record->sources.size());
    for (const std::string& operand : record->sources)
      operands.push_back(contents.of(operand));
    const bool isCopy = line.description.has(Trait::Move) && line.reads.size() == 1 && operands.size() == 1;
    contents.define(record->results[0],
                    isCopy ? operands[0] : "(" + record->opcode + " " + llvm::join(operands, ", ") + ")");
  }
  return contents.of(vgprsNamed(0, bitsOf(result, layout)));
}

} // namespace

std::string draftTableGen(const llvm::Function& source, llvm::ArrayRef<std::string> code, Machine& machine) {
  try {
    const llvm::Value& result = *source.getEntryBlock().getTerminator()->getOperand(0);
    const std::string to = resultPattern(source, result, code, machine);
    if (!to.starts_with("(") || result.getType()->isIntegerTy(1))
      return "";
    return "def : GCNPat <\n  " + SourcePattern(source.getDataLayout()).of(result) + ",\n  " + to + "\n>;\n";
  } catch (const Unsupported&) {
    return "";
  }
}

} // namespace wavecheck::superopt
