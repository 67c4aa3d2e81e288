#include "verify/pieces/cut_effects.h"

#include "support/errors.h"

#include <llvm/Support/SaveAndRestore.h>

namespace wavecheck::pieces {
namespace {

constexpr size_t mostWords = 512;

/// The values of a loop with `more` after the state of each place. Where nothing arrives, they are missing.
std::vector<Term> extended(llvm::ArrayRef<Term> values, size_t perPlace, llvm::ArrayRef<Term> more) {
  std::vector<Term> result;
  for (; !values.empty(); values = values.drop_front(perPlace)) {
    llvm::append_range(result, values.take_front(perPlace));
    llvm::append_range(result, more);
    if (values[0].isZero())
      std::fill(result.end() - ptrdiff_t(more.size()), result.end(), Term());
  }
  return result;
}

std::vector<Term> shortened(llvm::ArrayRef<Term> values, size_t perPlace, size_t added) {
  std::vector<Term> result;
  for (; !values.empty(); values = values.drop_front(perPlace + added))
    llvm::append_range(result, values.take_front(perPlace));
  return result;
}

} // namespace

CutEffects::CutEffects(const Launch& launch, Side side, StackWords carried)
    : SymbolicEffects(launch, side), carried_(carried), written_(std::move(carried)) {
  placeInLds_ = [](uint64_t, uint64_t) -> Term {
    throw Unsupported("a proof cannot place this LDS variable");
  };
}

Term CutEffects::synchronise(const Synchronisation& event) {
  using Kind = Synchronisation::Kind;
  if (event.guard.isZero())
    return graph_.boolean(true);
  if (event.kind == Kind::Fence || (launch_.isOnlyWave && !event.isNamed)) {
    meetFence();
    return graph_.boolean(true);
  }
  if (event.isNamed || (event.kind != Kind::Signal && event.kind != Kind::Wait))
    throw Unsupported("a proof cannot cross a named barrier");
  return meetBarrier(event.kind == Kind::Signal ? Cut::Kind::Signal : Cut::Kind::Wait, event.guard);
}

void CutEffects::write(const Access& access, Bytes value) {
  SymbolicEffects::write(access, value);
  const SymbolicAccess& store = accesses.back();
  if (loopDepth_ == 0 || !store.surelyOwn)
    return;
  const int object = objectIndexOf(store.access);
  const bool isFixed = isFixedSlot(store.access);
  if (access.space != Space::Private || (!isFixed && object < 0))
    throw Unsupported("a proof cannot follow the stack round this loop");
  const int64_t end = isFixed ? store.at.offset + access.bytes : int64_t(objects()[object].bytes);
  for (int64_t offset = isFixed ? store.at.offset & -4 : 0; offset < end && written_.size() <= mostWords;
       offset += 4)
    written_.emplace(object, offset);
  if (written_.size() > mostWords)
    throw Unsupported("a proof cannot follow so much of the stack round a loop");
}

void CutEffects::ruleOutOwnStores() {
  for (const SymbolicAccess& access : accesses)
    if (access.kind == SymbolicAccess::Kind::Store && !access.surelyOwn)
      unmodelledIf(access.access.guard & access.own, "a store through a pointer into the stack");
}

Term CutEffects::variable(unsigned width, bool perLane, Hint hint) {
  const std::string name = "cut." + std::to_string(graph_.variables().size());
  return graph_.addVariable({name, Role::Internal, perLane ? Scope::Lane : Scope::Wave, hint}, width);
}

/// The bits of each word, and then which of its bytes are poison.
std::vector<Term> CutEffects::readWords(llvm::ArrayRef<Term> addresses) {
  std::vector<Term> values;
  for (const Term address : addresses) {
    const Bytes word =
        readNow(describe(SymbolicAccess::Kind::Load, {Space::Private, address, 4, graph_.boolean(true)}));
    values.insert(values.end(), {word.bits, word.poison});
  }
  return values;
}

void CutEffects::writeWords(llvm::ArrayRef<Term> addresses, llvm::ArrayRef<Term> values, Term guard) {
  for (const auto& [index, address] : llvm::enumerate(addresses))
    SymbolicEffects::write({Space::Private, address, 4, guard}, {values[2 * index], values[2 * index + 1]});
}

std::vector<Term> CutEffects::loop(std::vector<Term> values, const Iteration& iteration) {
  const llvm::SaveAndRestore deeper(loopDepth_, loopDepth_ + 1);
  std::vector<Term> addresses;
  for (const auto& [object, offset] : carried_)
    if (object < int(objects().size()))
      addresses.push_back((object < 0 ? launch_.stackPointer : objects()[object].address) + offset);
  if (addresses.empty())
    return cutLoop(std::move(values), iteration);
  // The last place is an exit, which has only its guard so far.
  const size_t perPlace =
      1 + (std::find_if(values.rbegin(), values.rend(), [](Term value) { return bool(value); }) -
           values.rbegin());
  if (values.size() % perPlace != 0)
    throw Unsupported("a proof cannot follow the stack round this loop");
  const Term always = graph_.boolean(true);
  const std::vector<Term> before = readWords(addresses);
  const std::vector<Term> after =
      cutLoop(extended(values, perPlace, before), [&](const std::vector<Term>& head) {
        writeWords(addresses, llvm::ArrayRef(head).drop_front(perPlace), always);
        LoopState next = iteration(shortened(head, perPlace, before.size()));
        if (next.perPlace != perPlace || next.values.size() != values.size())
          throw Unsupported("a proof cannot follow the stack round this loop");
        next.values = extended(next.values, perPlace, readWords(addresses));
        next.perPlace += before.size();
        return next;
      });
  writeWords(addresses, before, always);
  for (llvm::ArrayRef<Term> rest = after; !rest.empty(); rest = rest.drop_front(perPlace + before.size()))
    if (!rest[0].isZero())
      writeWords(addresses, rest.drop_front(perPlace), rest[0]);
  return shortened(after, perPlace, before.size());
}

} // namespace wavecheck::pieces
