#include "verify/proving/symbolic_effects.h"

#include "verify/proving/interference.h"
#include "verify/proving/wave_atomics.h"

#include <llvm/ADT/TypeSwitch.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/SaveAndRestore.h>

namespace wavecheck {
namespace {

using Kind = SymbolicAccess::Kind;

bool isWide(Space space) { return space == Space::Global || space == Space::Flat; }

Bytes joinBytes(llvm::ArrayRef<Bytes> pieces) {
  std::vector<Term> bits, poison;
  for (const Bytes& piece : pieces) {
    bits.push_back(piece.bits);
    poison.push_back(piece.poison);
  }
  return {join(bits), join(poison)};
}

Bytes slice(Bytes value, unsigned skipped, unsigned bytes) {
  return {extract(value.bits, 8 * skipped, 8 * bytes), extract(value.poison, skipped, bytes)};
}

} // namespace

SymbolicAccess SymbolicAccess::part(unsigned skipped, unsigned bytes) const {
  SymbolicAccess result = *this;
  result.access.bytes = bytes;
  result.at.offset += skipped;
  result.access.address = access.address + skipped;
  result.flat =
      isWide(access.space) ? result.access.address : concat(extract(flat, 32, 32), result.access.address);
  if (value.bits)
    result.value = slice(value, skipped, bytes);
  return result;
}

bool sharesBase(const SymbolicAccess& a, const SymbolicAccess& b) {
  return a.at.base == b.at.base && (a.access.space == b.access.space || isWide(a.access.space));
}

int64_t distance(const SymbolicAccess& from, const SymbolicAccess& to) {
  return llvm::SignExtend64(uint64_t(to.at.offset) - uint64_t(from.at.offset), from.at.base.width());
}

bool holdsByteOf(const SymbolicAccess& whole, const SymbolicAccess& first) {
  return sharesBase(whole, first) && uint64_t(distance(whole, first)) < whole.access.bytes;
}

bool overlap(const SymbolicAccess& a, const SymbolicAccess& b) {
  return holdsByteOf(a, b) || holdsByteOf(b, a);
}

bool SymbolicEffects::isPromised(const SymbolicAccess& access) const {
  const auto found = promises->promised_.find(access.at.base.id());
  return found != promises->promised_.end() && found->second.covers(access);
}

void SymbolicEffects::Promise::extend(const SymbolicAccess& access) {
  int64_t start = access.at.offset, end = int64_t(uint64_t(start) + access.access.bytes);
  auto next = extents.upper_bound(start);
  if (next != extents.begin() && std::prev(next)->second >= start)
    start = (--next)->first;
  for (; next != extents.end() && next->first <= end; next = extents.erase(next))
    end = std::max(end, next->second);
  extents[start] = end;
}

bool SymbolicEffects::Promise::covers(const SymbolicAccess& access) const {
  const auto next = extents.upper_bound(access.at.offset);
  return next != extents.begin() && std::prev(next)->second > access.at.offset &&
         uint64_t(std::prev(next)->second) - uint64_t(access.at.offset) >= access.access.bytes;
}

SymbolicAccess SymbolicEffects::describe(Kind kind, const Access& access) {
  const bool possiblyOwn = mayBeOwn(access);
  return {.kind = kind,
          .access = access,
          .at = locate(access.address),
          .flat = flatAddress(access),
          // What is taken to pass the machine's own memory by cannot be excused as reaching it.
          .own = side_ == Side::Source || possiblyOwn ? isOwn(access) : graph_.boolean(false),
          .surelyOwn = isSurelyOwn(access),
          .mayBeOwn = possiblyOwn};
}

Term SymbolicEffects::plainestAddress(const Access& access) {
  if (!restate || isSurelyOwn(access))
    return access.address;
  const Term restated = restate(access);
  // The two were only shown to be equal in the lanes of the launch.
  if (restated != access.address && access.guard.perLane())
    unmodelledIf(access.guard & ~launch_.active() & ne(restated, access.address),
                 "an access in a lane that was not launched");
  return restated;
}

void SymbolicEffects::noteSegmentRead(const Access& access) {
  readsSegmentVolatile_ |= access.isVolatile;
  if (side_ == Side::Source ? access.isVolatile : promises->readsSegmentVolatile_)
    add(Kind::Load, access).inSegment = true;
}

SymbolicAccess& SymbolicEffects::add(Kind kind, const Access& access) {
  Access restated = access;
  // The source's LDS variables keep apart as noalias arguments do.
  if (const int object = placeInLds_ && access.space == Space::Local ? objectIndexOf(access) : -1;
      object >= 0) {
    restated.object = INT_MAX - object;
    restated.noAlias = true;
  }
  restated.address = plainestAddress(restated);
  SymbolicAccess& added = accesses.emplace_back(describe(kind, restated));
  added.inLoop = inLoop_;
  added.mayRetry = inLoop_ && !llvm::isa_and_present<llvm::AtomicRMWInst>(instruction_);
  added.instruction = instruction_;
  added.line = line_;
  if (side_ == Side::Source && kind != Kind::Readable)
    notePromise(added);
  if (side_ == Side::Target && kind == Kind::Store && access.space == Space::Flat &&
      launch_.staticLdsBytes != 0)
    unprovedIf(access.guard & added.own & eq(extract(added.flat, 32, 32), launch_.sharedAperture),
               "a flat store may reach an LDS variable");
  if (side_ == Side::Target && launch_.declaredStackBytes)
    keepWithinStack(added);
  return added;
}

/// What lies beyond the declared size is another wave's.
void SymbolicEffects::keepWithinStack(const SymbolicAccess& made) {
  const Access& access = made.access;
  if (access.space != Space::Private && access.space != Space::Flat)
    return;
  const Term isPrivate = eq(extract(made.flat, 32, 32), launch_.privateAperture);
  const Term end = trunc(access.address, 32) - launch_.stackPointer + access.bytes;
  unprovedIf(access.guard & made.own & isPrivate & ugt(end, *launch_.declaredStackBytes),
             "an access may lie beyond the stack that the code declares");
}

void SymbolicEffects::notePromise(const SymbolicAccess& made) {
  const Access& access = made.access;
  Promise& promise =
      promised_.try_emplace(made.at.base.id(), Promise{true, access.noAlias, access.object}).first->second;
  promise.invariant &= access.invariant && made.kind == Kind::Load;
  if (promise.object != access.object) {
    promise.noAlias = false;
    promise.object = -1;
  }
  promise.extend(made);
}

void SymbolicEffects::borrow(const SymbolicAccess& load) { notePromise(accesses.emplace_back(load)); }

bool SymbolicEffects::mayAlias(const SymbolicAccess& a, const SymbolicAccess& b) const {
  if (a.access.space != b.access.space && a.access.space != Space::Flat && b.access.space != Space::Flat)
    return false;
  if ((a.surelyOwn && !b.mayBeOwn) || (b.surelyOwn && !a.mayBeOwn))
    return false;
  if (isFixedSlot(a.access) && isFixedSlot(b.access))
    return sharesBase(a, b);
  const auto first = promises->promised_.find(a.at.base.id()),
             second = promises->promised_.find(b.at.base.id());
  if (first == promises->promised_.end() || second == promises->promised_.end())
    return true;
  const Promise &p = first->second, &q = second->second;
  const bool distinct = (p.noAlias || q.noAlias) && p.object >= 0 && q.object >= 0 && p.object != q.object;
  if ((!p.invariant && !q.invariant && !distinct) || !p.covers(a) || !q.covers(b))
    return true;
  reliedOn_.insert(a.at.base.id());
  reliedOn_.insert(b.at.base.id());
  return false;
}

Bytes SymbolicEffects::readPiece(const SymbolicAccess& piece, llvm::ArrayRef<const SymbolicAccess*> stores,
                                 llvm::function_ref<Term(const SymbolicAccess&)> before) const {
  const unsigned size = piece.access.bytes;
  const auto byBytes = [&] {
    std::vector<Bytes> bytes(size);
    for (unsigned i = 0; i < size; ++i)
      bytes[i] = readPiece(piece.part(i, 1), stores, before);
    return joinBytes(bytes);
  };
  std::vector<std::pair<Term, Bytes>> layers;
  Bytes result;
  for (const SymbolicAccess* store : llvm::reverse(stores)) {
    const Term guard =
        implies(piece.access.guard, store->access.guard) ? graph_.boolean(true) : store->access.guard;
    const unsigned stored = store->access.bytes;
    if (sharesBase(*store, piece)) {
      const int64_t into = distance(*store, piece);
      if (into >= stored || into <= -int64_t{size})
        continue;
      if (into < 0 || into + size > stored)
        return byBytes();
      if (guard.isOnes()) {
        result = slice(store->value, into, size);
        break;
      }
      layers.emplace_back(guard, slice(store->value, into, size));
    } else if (mayAlias(*store, piece)) {
      if (size > 1)
        return byBytes();
      const Term into = store->access.space == piece.access.space
                            ? piece.access.address - store->access.address
                            : piece.flat - store->flat;
      const Term index = trunc(into, llvm::Log2_32_Ceil(stored) + 1);
      layers.emplace_back(guard & ult(into, stored),
                          Bytes{trunc(lshr(store->value.bits, concat(index, graph_.constant(3, 0))), 8),
                                trunc(lshr(store->value.poison, index), 1)});
    }
  }
  if (!result.bits)
    result = {before(piece), graph_.constant(size, 0)};
  for (const auto& [condition, value] : llvm::reverse(layers))
    result = {ite(condition, value.bits, result.bits), ite(condition, value.poison, result.poison)};
  return result;
}

Bytes SymbolicEffects::readAfter(const SymbolicAccess& load, llvm::ArrayRef<const SymbolicAccess*> stores,
                                 llvm::function_ref<Term(const SymbolicAccess&)> before) const {
  std::vector<Bytes> words;
  for (unsigned done = 0; done < load.access.bytes; done += 4)
    words.push_back(readPiece(load.part(done, std::min(4U, load.access.bytes - done)), stores, before));
  return joinBytes(words);
}

bool SymbolicEffects::isInvariant(const SymbolicAccess& load) const {
  const auto found = promises->promised_.find(load.at.base.id());
  if (found == promises->promised_.end() || !found->second.invariant || !found->second.covers(load))
    return false;
  reliedOn_.insert(load.at.base.id());
  return true;
}

void SymbolicEffects::beginStretch(Term memory) {
  memory_ = memory;
  accesses.clear();
  promised_.clear();
  reliedOn_.clear();
  undefined.clear();
  unmodelled.clear();
  escapingIndices.clear();
  obstacles.clear();
  commands.clear();
  orderPoints.clear();
  std::erase_if(stores_, [](const SymbolicAccess* store) { return !store->surelyOwn; });
}

Term SymbolicEffects::initialValue(const SymbolicAccess& load) {
  const unsigned width = 8 * load.access.bytes;
  if (side_ == Side::Source && load.surelyOwn)
    return graph_.arbitrary(width);
  // Each lane has a private memory of its own.
  const bool perLane = load.access.space == Space::Private || load.access.space == Space::Flat;
  std::vector<Term> bytes(load.access.bytes);
  // A later memory is a part of the first that is far from all that is accessed, so it may hold anything.
  Term away = memory_ && !load.surelyOwn && !isInvariant(load) ? memory_ : graph_.constant(64, 0);
  // Lanes that share the address of an atomic, as they may even if each has its own, find different values. A
  // loop that tries again is spared that where it can be, or it would never be seen to end.
  if (load.isAtomic && load.kind == Kind::Load && !perLane &&
      !(load.inLoop && load.access.address.perLane()) && !isElected(load))
    away = away + zext(offsetOfTurn(graph_), 64);
  if (load.isAtomic && load.kind == Kind::Load && followsLoad(load, *promises))
    away = away + laterMemory(graph_);
  for (unsigned i = 0; i < bytes.size(); ++i)
    bytes[i] = graph_.make(Op::InitialByte, 8, {load.part(i, 1).flat + away}, perLane);
  return side_ == Side::Source && load.mayBeOwn && hasObjects()
             ? ite(load.own, graph_.arbitrary(width), join(bytes))
             : join(bytes);
}

Bytes SymbolicEffects::readNow(const SymbolicAccess& load) {
  return readAfter(load, stores_, [&](const SymbolicAccess& piece) { return initialValue(piece); });
}

Bytes SymbolicEffects::read(const Access& access) {
  const SymbolicAccess& load = add(Kind::Load, access);
  Bytes value = readNow(load);
  value.bits = afterEarlierAccesses(afterInterference(value.bits, load, *this), load, *this);
  value.bits = afterCalls(afterOtherPointers(value.bits, load, *this), load, *this);
  const Scope scope = access.guard.perLane() || access.address.perLane() ? Scope::Lane : Scope::Wave;
  if (isOutdated && isOutdated(load))
    value.bits = outdated.emplace_back(graph_.junk(value.bits.width(), scope));
  return value;
}

void SymbolicEffects::write(const Access& access, Bytes value) {
  SymbolicAccess& store = add(Kind::Store, access);
  store.value = value;
  for (unsigned done = 0; done < access.bytes; done += 4)
    stores_.push_back(&pieces_->emplace_back(store.part(done, std::min(4U, access.bytes - done))));
}

Term SymbolicEffects::update(const Access& access, const std::function<Term(Term)>& change) {
  if (auto make = std::exchange(makeAtomic, nullptr)) {
    const Term found = make(access, change);
    makeAtomic = std::move(make);
    return found;
  }
  add(Kind::Load, access).isAtomic = true;
  Term old = afterInterference(readNow(accesses.back()).bits, accesses.back(), *this);
  old = afterCalls(afterOtherPointers(old, accesses.back(), *this), accesses.back(), *this);
  // No other wave is shown to come between two tries, so each must be one that would fail if it did.
  if (side_ == Side::Target && isTry(accesses.back(), *this)) {
    const Term one = graph_.junk(old.width(), Scope::Lane), other = graph_.junk(old.width(), Scope::Lane);
    unmodelledIf(access.guard & ne(one, other) & ne(change(one), one) & ne(change(other), other),
                 "a try that compares nothing");
  }
  write(access, {change(old), graph_.constant(access.bytes, 0)});
  accesses.back().isAtomic = true;
  accesses.back().replaced = old;
  return old;
}

void SymbolicEffects::atInstruction(const llvm::Instruction& instruction) {
  instruction_ = &instruction;
  if (!instruction.isAtomic() || llvm::getAtomicSyncScopeID(&instruction) == llvm::SyncScope::SingleThread)
    return;
  const llvm::AtomicOrdering ordering =
      llvm::TypeSwitch<const llvm::Instruction*, llvm::AtomicOrdering>(&instruction)
          .Case<llvm::LoadInst, llvm::StoreInst, llvm::AtomicRMWInst, llvm::FenceInst>(
              [](const auto* each) { return each->getOrdering(); })
          .Case([](const llvm::AtomicCmpXchgInst* each) { return each->getMergedOrdering(); })
          .Default(llvm::AtomicOrdering::NotAtomic);
  if (llvm::isStrongerThanMonotonic(ordering))
    orderPoints.push_back({accesses.size(), llvm::isAcquireOrStronger(ordering),
                           llvm::isReleaseOrStronger(ordering), llvm::isa<llvm::FenceInst>(instruction)});
}

void SymbolicEffects::dereferenceable(const Access& access) { add(Kind::Readable, access); }

void SymbolicEffects::undefinedIf(Term condition) {
  if (!condition.isZero())
    undefined.push_back(condition);
}

void SymbolicEffects::indexEscapesIf(Term condition) {
  if (!condition.isZero())
    escapingIndices.push_back(condition);
}

void SymbolicEffects::unprovedIf(Term condition, std::string_view reason) {
  if (!condition.isZero())
    obstacles.push_back({condition, reason});
}

void SymbolicEffects::command(const WaveCommand& command) {
  if (!command.guard.isZero())
    commands.push_back({command, accesses.size()});
}

void SymbolicEffects::unmodelledIf(Term condition, std::string_view /*reason*/) {
  if (!condition.isZero())
    unmodelled.push_back(condition);
}

std::vector<Term> SymbolicEffects::loop(std::vector<Term> values,
                                        const std::function<LoopState(std::vector<Term>)>& iteration) {
  const llvm::SaveAndRestore inside(inLoop_, true);
  Term previous;
  for (unsigned undecided = 0;;) {
    LoopState next = iteration(std::move(values));
    values = std::move(next.values);
    if (next.again.isZero())
      return values;
    // A counted loop goes round for the same lanes as before.
    undecided += previous && next.again != previous ? 1 : 0;
    previous = next.again;
    if (!unrollsAgain(next.again, undecided)) {
      beyondBound.push_back(next.again);
      return values;
    }
  }
}

} // namespace wavecheck
