#include "reports/reduce/steps.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace wavecheck {
namespace {

constexpr size_t largestSlice = 32;
/// Every wave has at least so many lanes.
constexpr size_t mostLanes = 32;

/// Whether its result depends on its operands' bits alone.
bool isArithmetic(const llvm::Value* value) {
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
  if (!instruction || instruction->mayReadOrWriteMemory() || instruction->isTerminator() ||
      llvm::isa<llvm::PHINode>(instruction))
    return false;
  const auto isNumber = [](const llvm::Value* each) {
    return each->getType()->isIntOrIntVectorTy() || each->getType()->isFPOrFPVectorTy();
  };
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(instruction))
    return llvm::isa<llvm::IntrinsicInst>(call) && !call->isConvergent() && !call->arg_empty() &&
           isNumber(call) && llvm::all_of(call->args(), isNumber);
  return isNumber(instruction) && llvm::all_of(instruction->operand_values(), isNumber);
}

/// The arithmetic nearest to a value that it is made from, and the values that go into that.
struct Slice {
  explicit Slice(llvm::Instruction& root) {
    inner.insert(&root);
    for (size_t next = 0; next < inner.size(); ++next)
      for (llvm::Value* operand : llvm::cast<llvm::User>(inner[next])->operand_values())
        if (isArithmetic(operand) && inner.size() < largestSlice)
          inner.insert(operand);
        else if (!llvm::isa<llvm::Constant>(operand) && !inner.contains(operand))
          leaves.insert(operand);
  }

  llvm::SetVector<llvm::Value*> inner;
  llvm::SetVector<llvm::Value*> leaves;
};

using Inputs = std::vector<llvm::APInt>;

/// What the leaves held each time that the witness came to the root.
std::vector<Inputs> visitsOf(const Slice& slice, const ReductionDraft& draft) {
  const std::string root = operandName(*slice.inner[0]);
  std::map<std::string, size_t> places;
  Inputs latest;
  for (const llvm::Value* leaf : slice.leaves) {
    const std::string name = operandName(*leaf);
    places[name] = latest.size();
    latest.emplace_back(leaf->getType()->getPrimitiveSizeInBits(), 0);
    if (const auto given = draft.witness().inputs.find(name);
        given != draft.witness().inputs.end() && !given->second.empty())
      latest.back() = given->second[0].zextOrTrunc(latest.back().getBitWidth());
  }
  std::vector<Inputs> visits;
  for (const TraceLine& line : draft.trace()) {
    if (line.name == root && visits.size() < mostLanes && !llvm::is_contained(visits, latest))
      visits.push_back(latest);
    if (const auto place = places.find(line.name); place != places.end())
      latest[place->second] = line.value.zextOrTrunc(latest[place->second].getBitWidth());
  }
  return visits;
}

llvm::Value* copyInto(llvm::BasicBlock& block, llvm::Value* value,
                      llvm::DenseMap<llvm::Value*, llvm::Value*>& copies) {
  if (llvm::Value* known = llvm::isa<llvm::Constant>(value) ? value : copies.lookup(value))
    return known;
  llvm::Instruction* copy = llvm::cast<llvm::Instruction>(value)->clone();
  for (llvm::Use& operand : copy->operands())
    operand.set(copyInto(block, operand, copies));
  copy->insertInto(&block, block.end());
  copy->setDebugLoc({});
  copy->setName(value->getName());
  return copies[value] = copy;
}

/// Keeps only an expression, as a function of its own. Each lane gets the operands of one visit to it, so the
/// expression is blamed only for values that it really met.
template <bool Uniform>
bool keepSlice(ReductionDraft& draft, size_t place) {
  llvm::Instruction& root = draft.instruction(place);
  llvm::Function& whole = draft.function();
  if (!isArithmetic(&root) || llvm::all_of(root.users(), isArithmetic) || !whole.use_empty())
    return false;
  const Slice slice(root);
  const std::vector<Inputs> visits = visitsOf(slice, draft);
  if (visits.empty())
    return false;

  const auto types = llvm::map_to_vector(slice.leaves, [](llvm::Value* leaf) { return leaf->getType(); });
  llvm::Function& part = *llvm::Function::Create(llvm::FunctionType::get(root.getType(), types, false),
                                                 llvm::GlobalValue::ExternalLinkage, "", whole.getParent());
  for (const llvm::Attribute& attribute : whole.getAttributes().getFnAttrs())
    if (attribute.isStringAttribute())
      part.addFnAttr(attribute);
  llvm::DenseMap<llvm::Value*, llvm::Value*> copies;
  for (auto [leaf, argument] : llvm::zip(slice.leaves, part.args())) {
    copies[leaf] = &argument;
    argument.setName(leaf->getName());
    if (Uniform)
      argument.addAttr(llvm::Attribute::InReg);
  }
  llvm::BasicBlock& block = *llvm::BasicBlock::Create(part.getContext(), "", &part);
  llvm::Value* result = copyInto(block, &root, copies);
  llvm::ReturnInst::Create(part.getContext(), result, &block);

  const llvm::ArrayRef<Inputs> lanes = llvm::ArrayRef(visits).take_back(Uniform ? 1 : mostLanes);
  draft.replaceFunction(part, {.inputs = {{"exec", {llvm::APInt::getLowBitsSet(64, lanes.size())}}}});
  for (const llvm::Argument& argument : part.args())
    draft.setInput(argument,
                   llvm::map_to_vector(lanes, [&](const Inputs& lane) { return lane[argument.getArgNo()]; }));
  return true;
}

constexpr ReductionStep steps[] = {{eachInstruction, keepSlice<false>}, {eachInstruction, keepSlice<true>}};

} // namespace

std::span<const ReductionStep> sliceSteps() { return steps; }

} // namespace wavecheck
