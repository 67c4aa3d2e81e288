#include "superopt/report/pieces.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace wavecheck::superopt {
namespace {

using Cone = llvm::SmallSetVector<const llvm::Instruction*, 16>;

bool isArithmetic(const llvm::Value* value) {
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
  if (!instruction || instruction->mayReadOrWriteMemory() || instruction->isTerminator() ||
      instruction->getType()->isVoidTy() || llvm::isa<llvm::PHINode, llvm::AllocaInst>(instruction) ||
      (llvm::isa<llvm::CallBase>(instruction) && !llvm::isa<llvm::IntrinsicInst>(instruction)))
    return false;
  return llvm::none_of(instruction->operand_values(), [](const llvm::Value* operand) {
    return llvm::isa<llvm::ConstantExpr, llvm::GlobalVariable, llvm::MetadataAsValue>(operand);
  });
}

/// The root and the instructions nearest above it, breadth first.
Cone coneOf(const llvm::Instruction& root, size_t mostInstructions) {
  Cone cone;
  cone.insert(&root);
  for (size_t next = 0; next < cone.size(); ++next)
    for (const llvm::Value* operand : cone[next]->operand_values())
      if (isArithmetic(operand) && cone.size() < mostInstructions)
        cone.insert(llvm::cast<llvm::Instruction>(operand));
  return cone;
}

/// Makes a function `@f` that returns the first of some instructions, with all else that they use as
/// arguments.
class PieceBuilder {
public:
  PieceBuilder(llvm::ArrayRef<const llvm::Instruction*> instructions, const llvm::Function& source,
               bool areUniform)
      : instructions_(instructions), module_("", source.getContext()) {
    llvm::SetVector<const llvm::Value*> used;
    for (const llvm::Instruction* instruction : llvm::reverse(instructions))
      for (const llvm::Value* operand : instruction->operand_values())
        if (!llvm::isa<llvm::Constant>(operand) && !llvm::is_contained(instructions, operand))
          used.insert(operand);
    // With the widest first, pairs of registers need no copies to align them.
    llvm::SmallVector<const llvm::Value*> inputs;
    for (bool isWide : {true, false})
      for (const llvm::Value* input : used)
        if ((source.getDataLayout().getTypeSizeInBits(input->getType()) > 32) == isWide)
          inputs.push_back(input);
    llvm::SmallVector<llvm::Type*> types(
        llvm::map_range(inputs, [](const llvm::Value* input) { return input->getType(); }));
    function_ = llvm::Function::Create(llvm::FunctionType::get(instructions[0]->getType(), types, false),
                                       llvm::Function::ExternalLinkage, "f", module_);
    for (const char* name : {"denormal-fp-math", "denormal-fp-math-f32"})
      if (source.hasFnAttribute(name))
        function_->addFnAttr(source.getFnAttribute(name));
    for (auto [input, argument] : llvm::zip(inputs, function_->args())) {
      copies_[input] = &argument;
      if (areUniform)
        argument.addAttr(llvm::Attribute::InReg);
    }
    block_ = llvm::BasicBlock::Create(source.getContext(), "", function_);
    llvm::Value* result = copy(instructions[0]);
    llvm::IRBuilder<>(block_).CreateRet(result);
  }

  /// Without declarations, which LLVM adds for intrinsics, and with its attributes in line.
  std::string text() const {
    std::string printed;
    llvm::raw_string_ostream out(printed);
    function_->print(out);
    llvm::StringRef definition = llvm::StringRef(printed).substr(printed.find("define "));
    auto [header, body] = definition.split('\n');
    std::string attributes = function_->getAttributes().getFnAttrs().getAsString();
    return header.take_front(header.rfind(')') + 1).str() + (attributes.empty() ? "" : " " + attributes) +
           " {\n" + body.str();
  }

private:
  llvm::Value* copy(const llvm::Value* value) {
    if (auto known = copies_.find(value); known != copies_.end())
      return known->second;
    if (const auto* callee = llvm::dyn_cast<llvm::Function>(value))
      return module_.getOrInsertFunction(callee->getName(), callee->getFunctionType()).getCallee();
    if (!llvm::is_contained(instructions_, value))
      return const_cast<llvm::Value*>(value);
    llvm::Instruction* clone = llvm::cast<llvm::Instruction>(value)->clone();
    for (llvm::Use& use : clone->operands())
      use.set(copy(use.get()));
    clone->dropUnknownNonDebugMetadata();
    clone->setDebugLoc({});
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(clone)) {
      call->setAttributes({});
      call->setTailCall(false);
    }
    clone->insertInto(block_, block_->end());
    return copies_[value] = clone;
  }

  llvm::ArrayRef<const llvm::Instruction*> instructions_;
  llvm::Module module_;
  llvm::Function* function_;
  llvm::BasicBlock* block_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> copies_;
};

} // namespace

std::vector<std::string> piecesOf(const llvm::Function& function, size_t leastSize, size_t mostSize,
                                  bool areUniform) {
  constexpr size_t mostPieces = 200;
  if (mostSize < leastSize)
    return {};
  std::vector<Cone> cones;
  for (const llvm::Instruction& instruction : llvm::instructions(function))
    if (isArithmetic(&instruction))
      cones.push_back(coneOf(instruction, mostSize));
  std::vector<std::string> pieces;
  llvm::StringSet<> seen;
  // Where there are many, a spread of sizes is better than all of the smallest.
  const size_t step = cones.size() * (mostSize - leastSize + 1) > 2 * mostPieces ? 2 : 1;
  for (size_t size = leastSize; size <= mostSize; ++size)
    for (const Cone& cone : cones)
      if (cone.size() >= size && pieces.size() < mostPieces &&
          (cone.size() == size || (mostSize - size) % step == 0))
        if (std::string text = PieceBuilder(cone.getArrayRef().take_front(size), function, areUniform).text();
            seen.insert(text).second)
          pieces.push_back(std::move(text));
  return pieces;
}

} // namespace wavecheck::superopt
