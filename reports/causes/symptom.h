#pragma once

#include "verify/core/result.h"

// How a failure shows.
namespace wavecheck {

/// Findings of earlier versions hold their values only as text. This reads the elements back from that.
void restoreElements(Counterexample& counterexample);

/// The first element of a counterexample whose value is wrong.
struct WrongElement {
  size_t index = 0;
  ShownElement expected;
  ShownElement actual;
};
std::optional<WrongElement> firstWrongElement(const Counterexample& counterexample);

bool isNaN(const ShownElement& element);

/// `wrong result`, `lost NaN`, `wrong NaN`, `wrong sign of zero` or `wrong rounding`.
std::string valueSymptom(const Counterexample& counterexample);

/// One word for what a bug keeps from one input to the next: `value`, `zero-sign`, `nan`, `store`, `call`,
/// `preserved`, `undefined`, `hang`, `barrier`, `access`, `rule` or `crash`.
std::string symptomKind(const Result& result);

/// A message as one word, without the types, numbers and nodes that vary among its instances.
std::string gistOf(const std::string& message);

/// The mnemonics of the instructions that a broken rule's message cites, in order.
std::vector<std::string> citedMnemonics(const Result& result);

/// Of those, the branches and calls that lead from the first instruction at fault to the second.
std::vector<std::string> mnemonicsOnTheWay(const Result& result);

/// For a broken rule of the memory model, the first word of the first of those. Else nothing.
std::string accessNotAwaited(const Result& result);

} // namespace wavecheck
