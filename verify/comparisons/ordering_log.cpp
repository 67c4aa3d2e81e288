#include "verify/comparisons/ordering_log.h"

#include <llvm/Support/xxhash.h>

namespace wavecheck {

Term anyOccasion(Graph& graph) {
  const Term bits = graph.input("occasion", 20, Scope::Wave);
  return lshr(zext(extract(bits, 4, 16), 32), zext(extract(bits, 0, 4), 32));
}

OrderingLog::OrderingLog(Graph& graph, Effects& inner)
    : RewritingEffects(graph, inner),
      values_{graph.constant(32, 0), graph.constant(64, 0), graph.constant(64, 0)} {}

void OrderingLog::expect(std::string kind, bool isPlacedAlike) {
  kind_ = std::move(kind);
  isPlacedAlike_ = isPlacedAlike;
}

void OrderingLog::log(Term guard, Term address, bool mayBeRetried) {
  if (kind_.empty())
    return;
  // A narrow atomic may become one on its word.
  const Term entry = concat(graph_.constant(32, uint32_t(llvm::xxh3_64bits(std::exchange(kind_, {}))) | 1),
                            isPlacedAlike_ ? trunc(address, 32) & -4 : graph_.constant(32, 0));
  if (mayBeRetried)
    guard = guard & ne(entry, values_[Latest]);
  values_[Picked] = ite(guard & eq(values_[Count], anyOccasion(graph_)), entry, values_[Picked]);
  values_[Latest] = ite(guard, entry, values_[Latest]);
  values_[Count] = values_[Count] + zext(guard, 32);
}

void OrderingLog::logFence(Term guard) { log(guard, graph_.constant(32, 0), /*mayBeRetried=*/false); }

Bytes OrderingLog::load(const Access& access) {
  log(access.guard, access.address, /*mayBeRetried=*/false);
  return RewritingEffects::load(access);
}

void OrderingLog::store(const Access& access, Bytes value) {
  log(access.guard, access.address, /*mayBeRetried=*/false);
  RewritingEffects::store(access, value);
}

Term OrderingLog::atomic(const Access& access, const std::function<Term(Term)>& update) {
  log(access.guard, access.address, /*mayBeRetried=*/true);
  return RewritingEffects::atomic(access, update);
}

std::vector<Term> OrderingLog::loop(std::vector<Term> values,
                                    const std::function<LoopState(std::vector<Term>)>& iteration) {
  const size_t own = values.size();
  const auto takeBack = [&](std::vector<Term> all) {
    values_.assign(all.begin() + ptrdiff_t(own), all.end());
    all.resize(own);
    return all;
  };
  llvm::append_range(values, values_);
  return takeBack(RewritingEffects::loop(std::move(values), [&](std::vector<Term> current) {
    LoopState next = iteration(takeBack(std::move(current)));
    llvm::append_range(next.values, values_);
    return next;
  }));
}

} // namespace wavecheck
