#include "superopt/report/example.h"

#include "codegen/spelling/for_release.h"
#include "semantics/isa/opcode.h"
#include "superopt/report/ranking.h"
#include "verify/driver/compiled_program.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace wavecheck::superopt {
namespace {

constexpr size_t mostInstructions = 14;
constexpr size_t mostPieces = 400;
constexpr size_t mostPiecesSearched = 6;
constexpr double secondsForOnePiece = 3;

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
Cone coneOf(const llvm::Instruction& root) {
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
  PieceBuilder(llvm::ArrayRef<const llvm::Instruction*> instructions, const llvm::Function& source)
      : instructions_(instructions), module_("", source.getContext()) {
    llvm::SetVector<const llvm::Value*> inputs;
    for (const llvm::Instruction* instruction : llvm::reverse(instructions))
      for (const llvm::Value* operand : instruction->operand_values())
        if (!llvm::isa<llvm::Constant>(operand) && !llvm::is_contained(instructions, operand))
          inputs.insert(operand);
    llvm::SmallVector<llvm::Type*> types(
        llvm::map_range(inputs, [](const llvm::Value* input) { return input->getType(); }));
    function_ = llvm::Function::Create(llvm::FunctionType::get(instructions[0]->getType(), types, false),
                                       llvm::Function::ExternalLinkage, "f", module_);
    for (const char* name : {"denormal-fp-math", "denormal-fp-math-f32"})
      if (source.hasFnAttribute(name))
        function_->addFnAttr(source.getFnAttribute(name));
    for (auto [input, argument] : llvm::zip(inputs, function_->args()))
      copies_[input] = &argument;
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

/// Distinct pieces of a function, the smallest first.
std::vector<std::string> piecesOf(const llvm::Function& function) {
  std::vector<Cone> cones;
  for (const llvm::Instruction& instruction : llvm::instructions(function))
    if (isArithmetic(&instruction))
      cones.push_back(coneOf(instruction));
  std::vector<std::string> pieces;
  for (size_t size = 1; size <= mostInstructions; ++size)
    for (const Cone& cone : cones)
      if (cone.size() >= size && pieces.size() < mostPieces)
        if (std::string text = PieceBuilder(cone.getArrayRef().take_front(size), function).text();
            !llvm::is_contained(pieces, text))
          pieces.push_back(std::move(text));
  return pieces;
}

bool hasMnemonicsOf(const MachineFunction& code, const Rewrite& rewrite) {
  std::multiset<std::string> present;
  for (const Instruction& instruction : code.instructions)
    for (const Instruction& half :
         llvm::concat<const Instruction>(llvm::ArrayRef(instruction), instruction.dual))
      present.insert(unpaired(half.mnemonic));
  return llvm::all_of(rewrite.before, [&](const std::string& text) {
    const Instruction instruction = readInstruction(text);
    return hasTrait(instruction, {Trait::Move}) || !present.extract(instruction.mnemonic).empty();
  });
}

std::optional<Example> searchPieces(const std::vector<std::string>& pieces, const LlcFlags& flags,
                                    const Rewrite& rewrite, const ImproveOptions& options) {
  std::string module;
  for (auto [index, piece] : llvm::enumerate(pieces))
    module += std::string(piece).insert(piece.find("@f(") + 2, std::to_string(index));
  const unsigned release = options.compiler.release();
  Program program({"pieces", spellForRelease(module, release)}, flags, options.compiler);
  CompiledProgram compiled(program);
  if (!compiled.compilation().succeeded())
    return std::nullopt;
  Optimizer optimizer({.metric = options.search.metric,
                       .length = unsigned(std::clamp<size_t>(rewrite.after.size(), 1, options.search.length)),
                       .seconds = secondsForOnePiece,
                       .cacheFolder = options.search.cacheFolder});
  size_t searched = 0;
  for (auto [piece, function] : llvm::zip(pieces, program.functions())) {
    Subject subject = compiled.subject(*function);
    if (!hasMnemonicsOf(*subject.assembly.find(function->getName()), rewrite))
      continue;
    Improvement improvement = optimizer.improve(taskFromSource(subject));
    for (const Rewrite& found : improvement.rewrites)
      if (patternOf(found) == patternOf(rewrite))
        return Example{spellForRelease(piece, release), flags.text(), improvement.before, *improvement.after};
    if (++searched == mostPiecesSearched)
      break;
  }
  return std::nullopt;
}

} // namespace

std::optional<Example> findExample(const Unit& unit, const std::string& function, const Rewrite& rewrite,
                                   const ImproveOptions& options) {
  if (isAssembly(unit) || options.code)
    return std::nullopt;
  try {
    Program program(inputOf(unit), unit.flags, options.compiler);
    const llvm::Function& source = *program.find(function);
    LlcFlags flags = unit.flags;
    flags.set("mtriple", program.module().getTargetTriple().str());
    if (source.hasFnAttribute("target-cpu"))
      flags.set("mcpu", source.getFnAttribute("target-cpu").getValueAsString().str());
    return searchPieces(piecesOf(source), flags, rewrite, options);
  } catch (const std::runtime_error&) {
    return std::nullopt; // The report then shows the sequences where they were found.
  }
}

} // namespace wavecheck::superopt
