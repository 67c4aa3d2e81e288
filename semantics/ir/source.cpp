#include "semantics/ir/source.h"

#include "codegen/target/release.h"
#include "codegen/target/release_marks.h"
#include "semantics/ir/float_rules.h"
#include "semantics/ir/frame.h"
#include "semantics/ir/function_rules.h"
#include "semantics/ir/host.h"
#include "semantics/state/integer_formulas.h"
#include "support/errors.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/SaveAndRestore.h>

namespace wavecheck::ir {
namespace {

void toSlots(State& state, size_t first, const Elements& value) {
  for (const Element& element : value) {
    state[first++] = element.bits;
    state[first++] = element.poison;
  }
}

llvm::Intrinsic::ID intrinsicOf(const llvm::Value& value) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&value);
  return call ? call->getIntrinsicID() : llvm::Intrinsic::not_intrinsic;
}

/// Whether it is an atomic access that acquires or releases.
bool ordersOtherAccesses(const llvm::Instruction& instruction) {
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction))
    return llvm::isStrongerThanMonotonic(load->getOrdering());
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
    return llvm::isStrongerThanMonotonic(store->getOrdering());
  if (const auto* change = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction))
    return llvm::isStrongerThanMonotonic(change->getOrdering());
  const auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction);
  return exchange && llvm::isStrongerThanMonotonic(exchange->getMergedOrdering());
}

/// The instructions whose results reach one of `markers` other than through llvm.amdgcn.set.inactive.
llvm::DenseSet<const llvm::Value*> feeding(const llvm::Function& function,
                                           llvm::ArrayRef<llvm::Intrinsic::ID> markers) {
  llvm::DenseSet<const llvm::Value*> found;
  std::vector<const llvm::Instruction*> pending;
  for (const llvm::Instruction& instruction : llvm::instructions(function))
    // The backend deletes a marker whose result is not used.
    if (llvm::is_contained(markers, intrinsicOf(instruction)) && !instruction.use_empty())
      pending.push_back(&instruction);
  while (!pending.empty()) {
    const llvm::Instruction* user = pending.back();
    pending.pop_back();
    for (const llvm::Value* operand : user->operands())
      if (llvm::isa<llvm::Instruction>(operand) && found.insert(operand).second &&
          intrinsicOf(*operand) != llvm::Intrinsic::amdgcn_set_inactive &&
          intrinsicOf(*operand) != llvm::Intrinsic::amdgcn_set_inactive_chain_arg)
        pending.push_back(llvm::cast<llvm::Instruction>(operand));
  }
  return found;
}

/// Whether what feeds `marker` can be seen from other lanes or in memory.
bool isSeenInQuads(const llvm::Function& function, llvm::Intrinsic::ID marker, bool firstBlockCounts = true) {
  return llvm::any_of(feeding(function, {marker}), [&](const llvm::Value* value) {
    const auto& instruction = *llvm::cast<llvm::Instruction>(value);
    const auto* call = llvm::dyn_cast<llvm::CallBase>(value);
    return (instruction.mayReadFromMemory() || (call && call->isConvergent())) &&
           (firstBlockCounts || !instruction.getParent()->isEntryBlock());
  });
}

bool killsLanes(const llvm::Function& function) {
  return llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& instruction) {
    return llvm::is_contained({llvm::Intrinsic::amdgcn_kill, llvm::Intrinsic::amdgcn_wqm_demote},
                              intrinsicOf(instruction));
  });
}

/// Helper lanes are not modelled. If what they run could be seen, the shader must have none: it starts with
/// whole quads, and kills no lane. The strict form would also turn on lanes that took another branch.
bool needsWholeQuads(const llvm::Function& function) {
  using namespace llvm::Intrinsic;
  if (!isSeenInQuads(function, amdgcn_wqm) && !isSeenInQuads(function, amdgcn_strict_wqm))
    return false;
  if (llvm::isCallableCC(function.getCallingConv()) || killsLanes(function) ||
      isSeenInQuads(function, amdgcn_strict_wqm, /*firstBlockCounts=*/false))
    throw Unsupported("whole-quad mode");
  return true;
}

/// Such an export takes values from both lanes of a pair.
bool blendsTwoSources(const llvm::CallBase& exported) {
  const uint64_t target = llvm::cast<llvm::ConstantInt>(exported.getArgOperand(0))->getZExtValue();
  return target == 21 || target == 22;
}

/// Whether helper lanes may run beside an operation that looks at other lanes, which then sees them.
bool mayShowHelperLanes(const llvm::Function& function) {
  bool needsQuads = false, crossesLanes = false;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    if (intrinsicOf(instruction) == llvm::Intrinsic::not_intrinsic)
      continue;
    const llvm::StringRef name = llvm::Intrinsic::getBaseName(intrinsicOf(instruction));
    if (name == "llvm.amdgcn.exp")
      needsQuads |= blendsTwoSources(llvm::cast<llvm::CallBase>(instruction));
    else if (name.contains(".image.") || name.ends_with("wqm"))
      needsQuads |= name.contains(".sample") || name.contains(".gather") || name.contains(".getlod") ||
                    name.ends_with("wqm");
    else if (name != "llvm.amdgcn.kill" && name != "llvm.amdgcn.wqm.demote")
      crossesLanes |= llvm::cast<llvm::CallBase>(instruction).isConvergent();
  }
  return needsQuads && crossesLanes;
}

/// Whether a pointer is loaded from, and only ever by volatile loads, none of which may be made early.
bool isOnlyLoadedVolatile(const llvm::Value& root) {
  bool isLoaded = false;
  for (std::vector<const llvm::Value*> pending{&root}; !pending.empty();) {
    const llvm::Value* pointer = pending.back();
    pending.pop_back();
    for (const llvm::User* user : pointer->users()) {
      const auto* load = llvm::dyn_cast<llvm::LoadInst>(user);
      const auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
      if (user != pointer && llvm::isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst>(user))
        pending.push_back(user);
      else if (load ? !load->isVolatile() : !store || store->getValueOperand() == pointer)
        return false;
      isLoaded |= load != nullptr;
    }
  }
  return isLoaded;
}

/// Whether it is arithmetic with `nsz`, whose zero result may have a sign that no choice of operands gives.
bool computesUnderNsz(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  const bool onlyMovesBits =
      llvm::isa<llvm::SelectInst, llvm::PHINode, llvm::UnaryOperator, llvm::FCmpInst>(instruction) ||
      (call &&
       llvm::is_contained({llvm::Intrinsic::fabs, llvm::Intrinsic::copysign}, call->getIntrinsicID()));
  return !onlyMovesBits && llvm::isa<llvm::FPMathOperator>(instruction) && instruction.hasNoSignedZeros();
}

} // namespace

/// Numbers the blocks, and gives State slots to the result, to phis and to values that leave their loop.
/// Any other value is the same term wherever it is used.
struct Frame::Plan {
  explicit Plan(Frame& frame);
  bool leavesItsLoop(const llvm::Instruction& instruction) const;
  size_t reserve(const llvm::Type& type, const llvm::DataLayout& layout) {
    return std::exchange(slotCount, slotCount + 2 * flatten(type, layout).size());
  }

  struct Escaping {
    const llvm::BasicBlock* block;
    size_t first;
    size_t end;
  };

  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  bool irreducible = false;
  std::vector<const llvm::BasicBlock*> blocks;
  llvm::DenseMap<const llvm::BasicBlock*, size_t> numbers;
  std::vector<std::vector<size_t>> successors;
  llvm::DenseMap<const llvm::Value*, size_t> phiSlots;
  std::vector<Escaping> escaping;
  size_t slotCount = 0;
  std::optional<size_t> trapSlot; ///< Whether the lane left by a trap.
  std::optional<size_t> aliveSlot;
};

Frame::Plan::Plan(Frame& frame)
    : dominators(const_cast<llvm::Function&>(frame.function_)), loops(dominators) {
  llvm::ReversePostOrderTraversal<const llvm::Function*> order(&frame.function_);
  irreducible = llvm::containsIrreducibleCFG<const llvm::BasicBlock*>(order, loops);
  for (const llvm::BasicBlock* block : order) {
    numbers[block] = blocks.size();
    blocks.push_back(block);
  }
  reserve(*frame.function_.getReturnType(), frame.layout_);
  if (frame.context_.trapped && !frame.caller_)
    trapSlot = slotCount++;
  if (frame.controlsLanes_)
    aliveSlot = slotCount++;
  frame.findMixedPointers(slotCount);
  for (const llvm::BasicBlock* block : blocks) {
    successors.emplace_back();
    for (const llvm::BasicBlock* successor : llvm::successors(block))
      successors.back().push_back(numbers[successor]);
    for (const llvm::Instruction& instruction : *block) {
      if (llvm::isa<llvm::PHINode>(instruction))
        phiSlots[&instruction] = reserve(*instruction.getType(), frame.layout_);
      if (!leavesItsLoop(instruction))
        continue;
      const size_t first = reserve(*instruction.getType(), frame.layout_);
      frame.slots_[&instruction] = first;
      escaping.push_back({block, first, slotCount});
    }
  }
}

bool Frame::Plan::leavesItsLoop(const llvm::Instruction& instruction) const {
  const llvm::BasicBlock* home = instruction.getParent();
  const llvm::Loop* loop = loops.getLoopFor(home);
  return llvm::any_of(instruction.uses(), [&](const llvm::Use& use) {
    const auto* phi = llvm::dyn_cast<llvm::PHINode>(use.getUser());
    const llvm::BasicBlock* there =
        phi ? phi->getIncomingBlock(use) : llvm::cast<llvm::Instruction>(use.getUser())->getParent();
    return irreducible ? there != home && !home->isEntryBlock() : loop && !loop->contains(there);
  });
}

Frame::Frame(Context& context, Globals& globals, const llvm::Function& function, const Frame* caller,
             Host* host)
    : context_(context), globals_(globals), function_(function), layout_(function.getDataLayout()),
      caller_(caller), host_(host),
      wholeWave_(feeding(function, {llvm::Intrinsic::amdgcn_wwm, llvm::Intrinsic::amdgcn_strict_wwm})) {}

Elements Frame::run(llvm::ArrayRef<Elements> arguments, Term* alive) {
  controlsLanes_ = alive != nullptr;
  FunctionRules rules = rulesOf(function_, context_.target, context_.launch);
  const FunctionRules& outer = context_.rules;
  if (caller_ && (rules.single != outer.single || rules.others != outer.others))
    rules.floatObstacle = "call between denormal modes";
  const llvm::SaveAndRestore savedRules(context_.rules, rules);
  const llvm::SaveAndRestore savedGuard(context_.guard);
  if (function_.hasFnAttribute(byteTypesAttribute))
    context_.effects.assume("bytes-as-integers");
  if (hasChange(context_.target, Change::NszFreesOnlyOperands) &&
      llvm::any_of(llvm::instructions(function_), computesUnderNsz))
    context_.effects.assume("nsz-frees-results");

  for (const llvm::Argument& argument : function_.args()) {
    Elements value = arguments[argument.getArgNo()];
    applyAttributes(value, *argument.getType(), function_.getAttributes().getParamAttrs(argument.getArgNo()),
                    !argument.getType()->isPointerTy() || !isOnlyLoadedVolatile(argument));
    excludeNaNs(value, *argument.getType());
    values_[&argument] = std::move(value);
  }
  if (!caller_)
    enterRoot();
  context_.mayKill |= killsLanes(function_);
  if (needsWholeQuads(function_) ||
      (function_.getCallingConv() == llvm::CallingConv::AMDGPU_PS && mayShowHelperLanes(function_))) {
    context_.effects.assume("whole-quads");
    context_.undefinedIf(ne(wholeQuads(context_.launch.exec), context_.launch.exec));
  }
  const Plan plan(*this);
  const auto meaning = [&](size_t block, Term guard, State state) {
    context_.guard = guard;
    state_ = std::move(state);
    return runBlock(plan, *plan.blocks[block]);
  };
  Arrival exit =
      walkBlocks(plan.successors, {context_.guard, State(plan.slotCount)}, meaning, context_.effects);
  state_ = std::move(exit.state);
  if (plan.trapSlot && *plan.trapSlot < state_.size() && state_[*plan.trapSlot])
    context_.trapped = state_[*plan.trapSlot];
  if (alive && *plan.aliveSlot < state_.size() && state_[*plan.aliveSlot])
    *alive = state_[*plan.aliveSlot];
  return fromSlots(0, *function_.getReturnType());
}

/// What holds on entry to the function that is checked.
void Frame::enterRoot() {
  constexpr uint64_t mostBytesStoredBack = 256;
  const llvm::CallingConv::ID convention = function_.getCallingConv();
  const bool isCalledByHost = !llvm::isCallableCC(convention) || convention == llvm::CallingConv::AMDGPU_Gfx;
  for (const llvm::Argument& argument : function_.args()) {
    if (isCalledByHost && !argument.use_empty())
      assumeFromHost(context_, values_[&argument], flatten(*argument.getType(), layout_));
    // The LangRef defines `writable` as the right to load these bytes and store them back on entry.
    if (argument.hasAttribute(llvm::Attribute::Writable) && argument.getDereferenceableBytes() != 0) {
      const Place place = placeAt(argument, argument.getParamAlign().valueOrOne().value());
      const auto bytes = unsigned(std::min(argument.getDereferenceableBytes(), mostBytesStoredBack));
      for (unsigned done = 0; done < bytes; done += 4)
        storeBytes(context_, place.plus(done),
                   loadBytes(context_, place.plus(done), std::min(4U, bytes - done)));
    }
  }
}

/// A trap stops the whole wave. What other lanes have done by then depends on the order of their branches.
std::vector<Edge> Frame::trap(const Plan& plan) {
  context_.effects.unmodelledIf(context_.guard & ne(ballot(context_.guard), context_.launch.exec),
                                "trap in some lanes only");
  return {endEarly(plan, /*isTrap=*/true, context_.graph.boolean(true))};
}

std::vector<Edge> Frame::endProgram(const Plan& plan, const llvm::CallBase& call) {
  context_.effects.unmodelledIf(context_.guard & ne(ballot(context_.guard), context_.launch.exec),
                                "end of the program in some lanes only");
  Operation operation{context_};
  for (const llvm::Value* argument : call.args())
    operation.operands.push_back(operandOf(*argument));
  if (call.getIntrinsicID() == llvm::Intrinsic::amdgcn_cs_chain)
    host_->chain(operation);
  return {endEarly(plan, /*isTrap=*/false, context_.graph.boolean(true))};
}

/// The way out for lanes that trap or are killed, and so have no result.
Edge Frame::endEarly(const Plan& plan, bool isTrap, Term condition) {
  State state(plan.slotCount);
  Elements nothing;
  for (const ScalarType& type : flatten(*function_.getReturnType(), layout_))
    nothing.push_back(context_.poison(type.width));
  toSlots(state, 0, nothing);
  if (plan.trapSlot)
    state[*plan.trapSlot] = context_.graph.boolean(isTrap);
  if (plan.aliveSlot)
    state[*plan.aliveSlot] = context_.graph.boolean(false);
  return {plan.blocks.size(), condition, std::move(state)};
}

/// Slots that no lane has filled read as poison.
Elements Frame::fromSlots(size_t first, const llvm::Type& type) const {
  Elements value;
  for (const ScalarType& element : flatten(type, layout_)) {
    const bool filled = first < state_.size() && state_[first];
    value.push_back(filled ? Element{state_[first], state_[first + 1]} : context_.poison(element.width));
    first += 2;
  }
  return value;
}

std::vector<Edge> Frame::runBlock(const Plan& plan, const llvm::BasicBlock& block) {
  block_ = &block;
  // The terms of one iteration mean nothing in another.
  std::erase_if(tagged_, [](const Tagged& access) { return access.inLoop; });
  inLoop_ = plan.irreducible || plan.loops.getLoopFor(&block) != nullptr;
  Term survives = context_.graph.boolean(true);
  const auto withKilledLanes = [&](std::vector<Edge> edges) {
    if (survives.isOnes())
      return edges;
    for (Edge& edge : edges)
      edge.condition = edge.condition & survives;
    edges.push_back(endEarly(plan, /*isTrap=*/false, ~survives));
    return edges;
  };
  for (const llvm::Instruction& instruction : llvm::drop_end(block)) {
    const auto& user = llvm::cast<llvm::Operator>(instruction);
    context_.effects.atInstruction(instruction);
    if (const llvm::Intrinsic::ID id = intrinsicOf(instruction);
        plan.trapSlot && (id == llvm::Intrinsic::trap || id == llvm::Intrinsic::ubsantrap))
      return withKilledLanes(trap(plan));
    if (endsProgram(instruction))
      return withKilledLanes(endProgram(plan, llvm::cast<llvm::CallBase>(instruction)));
    if (controlsLanes_ && controlLanes(instruction, survives))
      continue;
    if (!llvm::isa<llvm::PHINode>(instruction)) {
      const llvm::SaveAndRestore mode(context_.wholeWave, wholeWave_.contains(&instruction));
      const bool orders = ordersOtherAccesses(instruction);
      if (orders && instruction.hasAtomicStore())
        context_.effects.synchronise({Synchronisation::Kind::Fence, context_.guard});
      define(instruction, evaluate(user));
      if (const auto slot = objectSlots_.find(&instruction); slot != objectSlots_.end())
        state_[slot->second] = ite(valueOf(*user.getOperand(0))[0].bits, objectOf(*user.getOperand(1)),
                                   objectOf(*user.getOperand(2)));
      if (orders && instruction.hasAtomicLoad())
        context_.effects.synchronise({Synchronisation::Kind::Fence, context_.guard});
      continue;
    }
    const size_t first = plan.phiSlots.lookup(&instruction);
    Elements value = fromSlots(first, *instruction.getType());
    std::fill_n(state_.begin() + ptrdiff_t(first), 2 * value.size(), Term());
    const std::vector<ScalarType> types = flatten(*instruction.getType(), layout_);
    for (size_t index = 0; index < value.size(); ++index)
      value[index] = withValueFlags(value[index], types[index], flagsOf(user, context_.rules));
    define(instruction, std::move(value));
  }
  context_.effects.atInstruction(*block.getTerminator());
  return withKilledLanes(leave(plan, *block.getTerminator()));
}

/// Under "no-nans-fp-math" the backend takes every float to be a number, whatever made it.
void Frame::excludeNaNs(Elements& value, const llvm::Type& type) const {
  if (!context_.rules.floatFlags.noNaNs)
    return;
  const std::vector<ScalarType> types = flatten(type, layout_);
  for (size_t index = 0; index < value.size(); ++index)
    value[index] = withValueFlags(value[index], types[index], {.noNaNs = true});
}

void Frame::define(const llvm::Instruction& instruction, Elements value) {
  excludeNaNs(value, *instruction.getType());
  if (context_.effects.tracing()) {
    std::string text;
    std::string name;
    llvm::raw_string_ostream(text) << instruction;
    llvm::raw_string_ostream nameStream(name);
    std::vector<Term> bits;
    for (const Element& element : value)
      bits.push_back(element.bits);
    if (!bits.empty()) {
      instruction.printAsOperand(nameStream, false);
      context_.effects.trace({llvm::StringRef(text).ltrim().str(), 0, name, join(bits), context_.guard});
    }
  }
  if (const auto slot = slots_.find(&instruction); slot != slots_.end())
    toSlots(state_, slot->second, value);
  values_[&instruction] = std::move(value);
}

std::vector<Edge> Frame::leave(const Plan& plan, const llvm::Instruction& terminator) {
  const Term always = context_.graph.boolean(true);
  llvm::SmallMapVector<const llvm::BasicBlock*, Term, 2> targets;
  const auto goTo = [&](const llvm::BasicBlock* target, Term condition) {
    Term& all = targets[target];
    all = all ? all | condition : condition;
  };
  if (const auto* exit = llvm::dyn_cast<llvm::ReturnInst>(&terminator)) {
    context_.undefinedIf(context_.graph.boolean(function_.doesNotReturn()));
    State state(plan.slotCount);
    if (plan.trapSlot)
      state[*plan.trapSlot] = ~always;
    if (plan.aliveSlot)
      state[*plan.aliveSlot] = always;
    if (exit->getReturnValue()) {
      Elements value = valueOf(*exit->getReturnValue());
      applyAttributes(value, *function_.getReturnType(), function_.getAttributes().getRetAttrs());
      for (const llvm::Argument& argument : function_.args())
        if (argument.hasReturnedAttr())
          requireReturned(value, values_.at(&argument));
      toSlots(state, 0, value);
    }
    return {{plan.blocks.size(), always, std::move(state)}};
  }
  if (const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&terminator)) {
    const Term condition =
        branch->isConditional() ? context_.require(valueOf(*branch->getCondition())[0]) : always;
    goTo(branch->getSuccessor(0), condition);
    if (branch->isConditional())
      goTo(branch->getSuccessor(1), ~condition);
  } else if (const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&terminator)) {
    const Term value = context_.require(valueOf(*choice->getCondition())[0]);
    Term unmatched = always;
    for (const auto& label : choice->cases()) {
      const Term matches = eq(value, context_.graph.constant(label.getCaseValue()->getValue()));
      goTo(label.getCaseSuccessor(), matches);
      unmatched = unmatched & ~matches;
    }
    goTo(choice->getDefaultDest(), unmatched);
  } else if (llvm::isa<llvm::UnreachableInst>(terminator)) {
    context_.undefinedIf(always);
  } else {
    throw Unsupported(std::string("IR instruction ") + terminator.getOpcodeName());
  }
  std::vector<Edge> edges;
  for (const auto& [target, condition] : targets)
    edges.push_back(edgeTo(plan, *target, condition));
  return edges;
}

Edge Frame::edgeTo(const Plan& plan, const llvm::BasicBlock& target, Term condition) {
  State state = state_;
  for (const Plan::Escaping& value : plan.escaping)
    if (!plan.dominators.properlyDominates(value.block, &target))
      std::fill(state.begin() + ptrdiff_t(value.first), state.begin() + ptrdiff_t(value.end), Term());
  for (const llvm::PHINode& phi : target.phis()) {
    const llvm::Value& incoming = *phi.getIncomingValueForBlock(block_);
    toSlots(state, plan.phiSlots.lookup(&phi), valueOf(incoming));
    if (const auto slot = objectSlots_.find(&phi); slot != objectSlots_.end())
      state[slot->second] = objectOf(incoming);
  }
  return {plan.numbers.lookup(&target), condition, std::move(state)};
}

Elements runFunction(const llvm::Function& function, llvm::ArrayRef<Elements> arguments, Context& context,
                     const RunOptions& options) {
  if (options.trapped)
    context.trapped = context.graph.boolean(false);
  Globals globals(context, function);
  Elements result = Frame(context, globals, function, nullptr, options.host).run(arguments, options.alive);
  if (options.changedMode && context.changedMode)
    *options.changedMode = context.changedMode;
  if (options.trapped)
    *options.trapped = context.trapped;
  // An origin dies with the context.
  for (Element& element : result)
    element.origin = nullptr;
  return result;
}

} // namespace wavecheck::ir

namespace wavecheck {

Elements runFunction(const llvm::Function& function, llvm::ArrayRef<Elements> arguments, const Target& target,
                     const Launch& launch, Effects& effects, Term* changedMode, Term* trapped) {
  ir::Context context(target, launch, effects);
  return ir::runFunction(function, arguments, context, {changedMode, trapped});
}

} // namespace wavecheck
