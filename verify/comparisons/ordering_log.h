#pragma once

#include "verify/comparisons/rewriting_effects.h"

namespace wavecheck {

/// An input that picks one of the times that something happens, counting from 0. Tests mostly pick early
/// ones. What holds for every value of it holds for each time.
Term anyOccasion(Graph& graph);

/// Follows the fences, and the accesses that acquire or release, that each lane makes. No value shows them,
/// so the one that anyOccasion picks is added to a side's result.
class OrderingLog : public RewritingEffects {
public:
  OrderingLog(Graph& graph, Effects& inner);

  /// 64 bits: its kind and its address, or zero if the lane made fewer.
  Term picked() const { return values_[Picked]; }

  Bytes load(const Access& access) override;
  void store(const Access& access, Bytes value) override;
  Term atomic(const Access& access, const std::function<Term(Term old)>& update) override;
  std::vector<Term> loop(std::vector<Term> values,
                         const std::function<LoopState(std::vector<Term>)>& iteration) override;

protected:
  /// Announces an instruction, in words that are empty if it orders nothing. The address counts if it
  /// `isPlacedAlike` on both sides.
  void expect(std::string kind, bool isPlacedAlike = true);
  /// Logs the announced instruction, which makes no access.
  void logFence(Term guard);

private:
  enum Value : uint8_t { Count, Latest, Picked };

  void log(Term guard, Term address, bool mayBeRetried);

  std::vector<Term> values_;
  std::string kind_;
  bool isPlacedAlike_ = true;
};

} // namespace wavecheck
