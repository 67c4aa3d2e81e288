#include "codegen/target/cdna5.h"
#include "codegen/target/group_sizes.h"
#include "verify/static/memory_model/source_steps.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SCCIterator.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/MemoryModelRelaxationAnnotations.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

#include <set>

namespace wavecheck::memory_model {
namespace {

namespace space = llvm::AMDGPUAS;
namespace intrinsic = llvm::Intrinsic;
using llvm::AtomicOrdering;
using Presence = Event::Presence;

unsigned spaceOf(const llvm::Value& pointer) { return pointer.getType()->getPointerAddressSpace(); }

bool isConstantSpace(unsigned number) {
  return number == space::CONSTANT_ADDRESS || number == space::CONSTANT_ADDRESS_32BIT;
}

/// Into the kernel's arguments, the dispatch packet or the queue, which the code finds by the launch's
/// pointers.
bool pointsIntoLaunch(const llvm::Value& pointer) {
  return llvm::all_of(objectsOf(pointer), [](const llvm::Value* object) {
    if (const auto* argument = llvm::dyn_cast<llvm::Argument>(object))
      return argument->hasByRefAttr() &&
             argument->getParent()->getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL;
    const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(object);
    return call &&
           llvm::is_contained({intrinsic::amdgcn_implicitarg_ptr, intrinsic::amdgcn_kernarg_segment_ptr,
                               intrinsic::amdgcn_dispatch_ptr, intrinsic::amdgcn_queue_ptr},
                              call->getIntrinsicID());
  });
}

/// Where a pointer may lead once the backend has seen through its casts.
struct Reach {
  bool global = false;
  bool lds = false;
  bool mayVanish =
      false; ///< It may be private or undefined, so that an access needs no instruction of its kind.

  void add(unsigned number) {
    lds |= number == space::FLAT_ADDRESS || number == space::LOCAL_ADDRESS;
    global |=
        number != space::LOCAL_ADDRESS && number != space::PRIVATE_ADDRESS && number != space::REGION_ADDRESS;
  }
};

Reach reachOf(const llvm::Value& pointer) {
  Reach reach;
  reach.add(spaceOf(pointer));
  for (const llvm::Value* object : objectsOf(pointer)) {
    const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(object);
    reach.mayVanish |= spaceOf(*object) == space::PRIVATE_ADDRESS || isConstantSpace(spaceOf(*object)) ||
                       llvm::isa<llvm::UndefValue, llvm::AllocaInst>(object) ||
                       (variable && variable->isConstant());
  }
  return reach;
}

/// Whether an atomic may be one that leaves memory as it is, such as an addition of 0.
bool mayChangeNothing(const llvm::Instruction& instruction) {
  const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction);
  const auto* operand = update ? llvm::dyn_cast<llvm::ConstantInt>(update->getValOperand()) : nullptr;
  if (!operand)
    return false;
  switch (update->getOperation()) {
  case llvm::AtomicRMWInst::Xchg:
  case llvm::AtomicRMWInst::Nand: return false;
  case llvm::AtomicRMWInst::And:
  case llvm::AtomicRMWInst::UMin: return operand->isMinusOne();
  case llvm::AtomicRMWInst::Min: return operand->isMaxValue(true);
  case llvm::AtomicRMWInst::Max: return operand->isMinValue(true);
  default: return operand->isZero();
  }
}

/// A compiler may narrow an unordered load of which only a part is used.
bool isUsedWhole(const llvm::Instruction& load) {
  return llvm::any_of(load.users(), [](const llvm::User* user) {
    return llvm::isa<llvm::StoreInst, llvm::ReturnInst>(user);
  });
}

llvm::StringRef scopeNameOf(const llvm::Instruction& instruction) {
  return instruction.getContext().getSyncScopeName(*llvm::getAtomicSyncScopeID(&instruction)).value_or("");
}

class EventFinder {
public:
  EventFinder(const llvm::Function& source, const DescribedCode& code)
      : source_(source), code_(code), steps_(source), symbols_(symbolsIn(code.function)) {
    isOneWave_ = groupSizesOf(source).most <= code.target.waveSize || requiresOneWave();
  }

  SourceEvents find(Tying tying) {
    llvm::SmallPtrSet<const llvm::BasicBlock*, 8> inLoops;
    for (auto component = llvm::scc_begin(&source_); !component.isAtEnd(); ++component)
      if (component.hasCycle())
        inLoops.insert_range(*component);
    llvm::DenseMap<const llvm::BasicBlock*, std::optional<size_t>> lastEvents;
    for (const llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&source_)) {
      const llvm::DomTreeNode* above = steps_.dominators.getNode(block)->getIDom();
      last_ = above ? lastEvents.lookup(above->getBlock()) : std::nullopt;
      isInLoop_ = inLoops.contains(block);
      block_ = &steps_.blocks[block];
      stored_.clear();
      for (const llvm::Instruction& instruction : *block)
        add(instruction);
      lastEvents[block] = last_;
    }
    for (Event& event : out_.events)
      if (event.kind == EventKind::Call && out_.hasOpaqueCode)
        event.presence = Presence::Optional;
    tieFences(steps_, tying, out_);
    for (Event& event : out_.events)
      settlePresence(event);
    out_.isPartlyChecked |= out_.hasInlinedOrder || mayChangePlaces();
    out_.plain.assign(plain_.begin(), plain_.end());
    return std::move(out_);
  }

private:
  bool requiresOneWave() const {
    const llvm::MDNode* shape = source_.getMetadata("reqd_work_group_size");
    uint64_t items = 1;
    for (const llvm::MDOperand& side : shape ? shape->operands() : llvm::ArrayRef<llvm::MDOperand>())
      if (const auto* size = llvm::mdconst::dyn_extract<llvm::ConstantInt>(side))
        items *= size->getLimitedValue(1024);
    return shape && items <= code_.target.waveSize;
  }

  /// Whether accesses that look alike and ask for different orders lie in different arms of a branch. Pairing
  /// cannot tell which arm of the code is which.
  bool mayChangePlaces() const {
    const auto demandOf = [](const Event& event) {
      const auto widest = [](const Orders& orders) { return orders.empty() ? Scope::Wave : orders[0].scope; };
      return std::tuple(event.coherence, widest(event.releases), widest(event.acquires));
    };
    std::map<std::pair<EventKind, Origins>, const Event*> last;
    for (const Event& event : out_.events) {
      const Event* other = std::exchange(last[{event.kind, event.origins}], &event);
      if (event.kind <= EventKind::Atomic && other && demandOf(*other) != demandOf(event) &&
          !steps_.dominators.dominates(other->instruction->getParent(), event.instruction->getParent()))
        return true;
    }
    return false;
  }

  void settlePresence(Event& event) const {
    if (event.presence != Presence::Sure ||
        (steps_.alwaysRuns(event.instruction->getParent()) && !out_.mayEndEarly))
      return;
    event.presence =
        event.kind == EventKind::Fence && steps_.mayFold ? Presence::Optional : Presence::UnlessFolded;
  }

  Order orderOf(const llvm::Instruction& instruction) const {
    Order order{.cause = &instruction,
                .scope = scopeOf(instruction),
                .ordersLds = !scopeNameOf(instruction).ends_with("one-as")};
    if (order.scope == Scope::Cluster && !isCdna5(code_.target))
      order.scope = Scope::Agent;
    if (order.scope == Scope::Group && isOneWave_)
      order.scope = Scope::Wave;
    return order;
  }

  Event& addEvent(const llvm::Instruction& instruction, EventKind kind, Traffic traffic) {
    block_->push_back({&instruction, traffic, out_.events.size()});
    Event& event = out_.events.emplace_back(
        Event{.instruction = &instruction, .kind = kind, .isInLoop = isInLoop_, .dominator = last_});
    if (kind != EventKind::Fence) {
      last_ = out_.events.size() - 1;
      stored_.clear();
    }
    return event;
  }

  void add(const llvm::Instruction& instruction) {
    if (const auto* fence = llvm::dyn_cast<llvm::FenceInst>(&instruction))
      addFence(*fence);
    else if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction))
      addCall(*call);
    else if (llvm::isa<llvm::LoadInst, llvm::StoreInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(
                 instruction))
      addAccess(instruction);
  }

  void addFence(const llvm::FenceInst& fence) {
    Order order = orderOf(fence);
    // Tags may limit a fence to some address spaces. Release 22 renamed them.
    const llvm::MMRAMetadata tags(fence);
    auto hasTag = [&](llvm::StringRef name) {
      return tags.hasTag("amdgpu-synchronize-as", name) ||
             (code_.target.llvmRelease < 22 && tags.hasTag("amdgpu-as", name));
    };
    if (hasTag("global") || hasTag("local")) {
      order.ordersGlobal = hasTag("global");
      order.ordersLds &= hasTag("local");
    }
    Event& event = addEvent(fence, EventKind::Fence, 0);
    block_->back().fence = order;
    if (llvm::isReleaseOrStronger(fence.getOrdering()))
      event.releases.push_back(order);
    if (llvm::isAcquireOrStronger(fence.getOrdering()))
      event.acquires.push_back(order);
  }

  void addAccess(const llvm::Instruction& access) {
    const bool isLoad = llvm::isa<llvm::LoadInst>(access);
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(&access);
    const llvm::Value& pointer = *access.getOperand(store ? 1 : 0);
    Reach reach = reachOf(pointer);
    // On gfx1250 other lanes can reach private memory, so its atomics are made through flat addresses.
    if (access.isAtomic() && spaceOf(pointer) == space::PRIVATE_ADDRESS && isCdna5(code_.target))
      reach.add(space::FLAT_ADDRESS);
    const Origins origins = originsOf(pointer);
    const Traffic global = reach.global ? (store ? 0 : traffic::loads) | (isLoad ? 0 : traffic::stores) : 0;
    const Traffic traffic = global | (reach.lds ? traffic::lds : 0);
    const AtomicOrdering ordering = orderingOf(access);
    if (isLoad && !access.isAtomic() && !access.isVolatile() && readsConstant(access, pointer))
      out_.constants |= pointsIntoLaunch(pointer) ? origin::launchPointer : origins;

    const uint64_t bytes =
        source_.getDataLayout().getTypeStoreSize(access.getAccessType()).getKnownMinValue();
    const bool isVolatile = access.isVolatile() && !access.isAtomic() && reach.global;
    const bool isEvent = traffic != 0 && bytes != 0 && !reach.mayVanish &&
                         (isVolatile || access.isAtomic()) &&
                         !(isLoad && ordering == AtomicOrdering::Unordered && !isUsedWhole(access));
    if (!isVolatile || !isEvent)
      out_.notVolatile.add(access, global, origins);
    // An atomic may become a loop that begins with a plain load.
    if (!isEvent || (!isLoad && !store))
      plain_.insert(
          {!store, !isEvent && !isLoad, !isEvent && access.isAtomic(), reach.global, reach.lds, origins});
    if (!isEvent) {
      block_->push_back({.instruction = &access, .traffic = traffic, .origins = origins});
      if (store && reach.global && !reach.mayVanish)
        noteStore(*store, origins, bytes);
      return;
    }

    const bool mayMerge = mayJoinNeighbour(access, pointer);
    const unsigned storedBefore = store ? bytesStoredThrough(origins) : 0;
    Event& event =
        addEvent(access, isLoad ? EventKind::Load : (store ? EventKind::Store : EventKind::Atomic), traffic);
    event.mayBeGlobal = reach.global;
    event.mayBeLds = reach.lds;
    event.origins = block_->back().origins = origins;
    event.isVolatile = isVolatile;
    event.mayBeLoad = mayChangeNothing(access);
    if (store && llvm::isa<llvm::UndefValue>(store->getValueOperand()))
      event.presence = Presence::Optional;
    else if (ordering == AtomicOrdering::Unordered || mayMerge)
      event.presence = Presence::UnlessFolded;
    event.storedBefore = storedBefore;
    if (isVolatile) {
      event.coherence = Scope::System;
      return;
    }
    event.bytes = bytes;
    Order order = orderOf(access);
    if (ordering != AtomicOrdering::Unordered)
      event.coherence = order.scope;
    if (isBufferAtomicWithoutScope(event, pointer)) {
      event.coherence = Scope::Wave;
      out_.hasBufferAtomics = true;
    }
    order.writesBack = !isLoad;
    if (llvm::isReleaseOrStronger(ordering))
      event.releases.push_back(order);
    if (llvm::isAcquireOrStronger(ordering) && !store)
      event.acquires.push_back(order);
  }

  /// An atomic needs no instruction of its own if it follows one on its address that is at least as strong.
  /// Nor does a relaxed load that nothing uses.
  bool mayJoinNeighbour(const llvm::Instruction& access, const llvm::Value& pointer) const {
    const AtomicOrdering ordering = orderingOf(access);
    if (!access.isAtomic() || access.isVolatile())
      return false;
    if (ordering == AtomicOrdering::Monotonic && llvm::isa<llvm::LoadInst>(access) && access.use_empty())
      return true;
    const llvm::Instruction* before = block_->empty() ? nullptr : block_->back().instruction;
    return before && before->isAtomic() && llvm::is_contained(before->operand_values(), &pointer) &&
           llvm::isAtLeastOrStrongerThan(orderingOf(*before), ordering);
  }

  /// GFX12's table asks for a scope here too, and LLVM gives none. Earlier processors do every atomic in L2.
  bool isBufferAtomicWithoutScope(const Event& event, const llvm::Value& pointer) const {
    return code_.target.generation >= Generation::Gfx12 && event.kind == EventKind::Atomic &&
           event.coherence > Scope::Wave && event.coherence < Scope::System &&
           spaceOf(pointer) == space::BUFFER_FAT_POINTER;
  }

  /// Counts only bytes that no compiler can leave unwritten.
  void noteStore(const llvm::StoreInst& store, Origins origins, uint64_t bytes) {
    const llvm::Value* value = store.getValueOperand();
    constexpr uint64_t mostBytes = 64;
    if (llvm::isa<llvm::UndefValue, llvm::LoadInst>(value) || bytes > mostBytes)
      return;
    int64_t offset = 0;
    const llvm::Value* base =
        llvm::GetPointerBaseWithConstantOffset(store.getPointerOperand(), offset, source_.getDataLayout());
    const bool isWhole = value->getType()->isIntOrPtrTy() || value->getType()->isFloatingPointTy() ||
                         llvm::isa<llvm::Argument>(value);
    for (uint64_t byte = 0; byte < (isWhole ? bytes : 1); ++byte)
      stored_[{origins, base}].insert(int64_t(offset + byte));
  }

  unsigned bytesStoredThrough(Origins origins) const {
    size_t most = 0;
    for (const auto& [base, bytes] : stored_)
      most = std::max(most, base.first == origins ? bytes.size() : 0);
    return most;
  }

  void addBarrier(const llvm::CallBase& call, bool arrives, bool departs) {
    const bool isSplit = code_.target.generation >= Generation::Gfx12;
    for (EventKind kind : {EventKind::Arrive, EventKind::Depart})
      if (kind == EventKind::Arrive ? arrives : departs && isSplit)
        addEvent(call, kind, traffic::barriers).presence =
            isOneWave_ ? Presence::Optional : Presence::UnlessFolded;
  }

  void addCall(const llvm::CallBase& call) {
    switch (call.getIntrinsicID()) {
    case intrinsic::amdgcn_s_barrier: return addBarrier(call, true, true);
    case intrinsic::amdgcn_s_barrier_signal:
    case intrinsic::amdgcn_s_barrier_signal_var:
    case intrinsic::amdgcn_s_barrier_signal_isfirst: return addBarrier(call, true, false);
    case intrinsic::amdgcn_s_barrier_wait: return addBarrier(call, false, true);
    case intrinsic::amdgcn_kill:
    case intrinsic::amdgcn_wqm_demote: out_.mayEndEarly = true; return;
    default: break;
    }
    const llvm::Function* callee = call.getCalledFunction();
    out_.mayEndEarly |= call.doesNotReturn() || llvm::isa<llvm::ConstantData>(call.getCalledOperand());
    const bool isIntrinsic = callee && callee->isIntrinsic();
    if (call.isLifetimeStartOrEnd() || (isIntrinsic && call.onlyAccessesInaccessibleMemory()))
      return;
    if (isIntrinsic && !mayReachMemory(call))
      return;
    const bool isInlined = callee && !isIntrinsic && !symbols_.contains(callee->getName());
    if (!isIntrinsic && !call.isInlineAsm() && !isInlined) {
      addEvent(call, EventKind::Call, traffic::all).presence = Presence::UnlessFolded;
      return;
    }
    out_.hasOpaqueCode |= isInlined || call.isInlineAsm();
    out_.hasInlinedOrder |= isInlined && asksForOrder(*callee);
    const bool writes = !call.onlyReadsMemory();
    // Images and buffers that are only read may be read anywhere.
    if (!writes || isInlined)
      out_.constants |= origin::untraced;
    plain_.insert({true, writes, writes, true, true});
    out_.notVolatile.add(call, traffic::loads | (writes ? traffic::stores : 0), origin::untraced);
    const Traffic accesses =
        traffic::loads | traffic::lds | (writes ? traffic::stores | traffic::ldsFills : 0);
    block_->push_back({&call, isIntrinsic ? accesses : traffic::all});
  }

  /// Many intrinsics, such as those that wait or steer the scheduler, claim all memory only to keep their
  /// place.
  static bool mayReachMemory(const llvm::CallBase& call) {
    return !call.getType()->isVoidTy() || llvm::any_of(call.args(), [](const llvm::Use& argument) {
      return argument->getType()->isPointerTy() || argument->getType()->isVectorTy();
    });
  }

  const llvm::Function& source_;
  const DescribedCode& code_;
  SourceSteps steps_;
  SourceEvents out_;
  std::set<PlainAccess> plain_;
  llvm::StringSet<> symbols_;
  bool isOneWave_ = false;

  // Of the block that is being read.
  std::vector<SourceStep>* block_ = nullptr;
  std::optional<size_t> last_;
  bool isInLoop_ = false;
  std::map<std::pair<Origins, const llvm::Value*>, std::set<int64_t>>
      stored_; ///< Offsets, since the last event.
};

} // namespace

bool asksForOrder(const llvm::Function& source) {
  return llvm::any_of(llvm::instructions(source), [](const llvm::Instruction& instruction) {
    return instruction.isAtomic() || (instruction.isVolatile() && !llvm::isa<llvm::CallBase>(instruction));
  });
}

SourceEvents eventsOf(const llvm::Function& source, const DescribedCode& code, Tying tying) {
  return EventFinder(source, code).find(tying);
}

llvm::SmallVector<const llvm::Value*, 4> objectsOf(const llvm::Value& pointer) {
  llvm::SmallVector<const llvm::Value*, 4> objects;
  constexpr unsigned mostSteps = 32;
  llvm::getUnderlyingObjects(&pointer, objects, nullptr, mostSteps);
  return objects;
}

AtomicOrdering orderingOf(const llvm::Instruction& access) {
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&access))
    return load->getOrdering();
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&access))
    return store->getOrdering();
  if (const auto* swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&access))
    return swap->getMergedOrdering();
  if (const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&access))
    return update->getOrdering();
  return llvm::cast<llvm::FenceInst>(access).getOrdering();
}

Scope scopeOf(const llvm::Instruction& instruction) {
  llvm::StringRef name = scopeNameOf(instruction);
  name.consume_back("one-as");
  name.consume_back("-");
  return name.empty()          ? Scope::System
         : name == "agent"     ? Scope::Agent
         : name == "cluster"   ? Scope::Cluster
         : name == "workgroup" ? Scope::Group
                               : Scope::Wave;
}

Origins originsOf(const llvm::Value& pointer) {
  Origins origins = 0;
  for (const llvm::Value* object : objectsOf(pointer)) {
    const auto* argument = llvm::dyn_cast<llvm::Argument>(object);
    const bool isPassed = argument && !argument->hasPointeeInMemoryValueAttr();
    origins |= isPassed ? origin::argument(argument->getArgNo()) : origin::untraced;
  }
  return origins;
}

bool readsConstant(const llvm::Instruction& load, const llvm::Value& pointer) {
  auto isConstant = [](const llvm::Value* object) {
    const auto* argument = llvm::dyn_cast<llvm::Argument>(object);
    const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(object);
    return isConstantSpace(spaceOf(*object)) || (variable && variable->isConstant()) ||
           (argument && argument->hasNoAliasAttr() && argument->onlyReadsMemory());
  };
  return isConstantSpace(spaceOf(pointer)) || load.hasMetadata(llvm::LLVMContext::MD_invariant_load) ||
         llvm::any_of(objectsOf(pointer), isConstant);
}

llvm::StringSet<> symbolsIn(const MachineFunction& code) {
  llvm::StringSet<> symbols;
  for (const Instruction& instruction : code.instructions)
    for (const Operand& operand : instruction.operands)
      if (operand.kind == Operand::Kind::Symbol)
        symbols.insert(operand.name);
  return symbols;
}

std::string quote(const llvm::Instruction& instruction) {
  std::string text;
  llvm::raw_string_ostream(text) << instruction;
  return "`" + llvm::StringRef(text).split(", align ").first.split(", !").first.trim().str() + "`";
}

} // namespace wavecheck::memory_model
