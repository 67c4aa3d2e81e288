#include "fuzzers/campaign/samples.h"

#include "codegen/spelling/for_release.h"

#include <llvm/ADT/StringExtras.h>

namespace wavecheck {
namespace {

using Shelf = CampaignFolder::Shelf;

constexpr size_t mostOnShelf = 200;

std::string withoutDigits(std::string text) {
  llvm::erase_if(text, llvm::isDigit);
  return text;
}

/// A reason without the instructions that it quotes, or else one reason would fill the shelf.
std::string withoutQuotes(llvm::StringRef reason) {
  std::string rest;
  for (; !reason.empty(); reason = reason.split('`').second.split('`').second)
    rest += reason.split('`').first;
  return rest;
}

} // namespace

void Samples::keepOnce(Shelf shelf, const std::string& name, FuzzInput input) {
  std::set<std::string>& seen = seen_[shelf];
  if (seen.size() == mostOnShelf || !seen.insert(name).second || folder_.has(shelf, name) ||
      folder_.list(shelf).size() >= mostOnShelf)
    return;
  // The fuzzer works in the linked LLVM's spelling, but these go to the llc under test by hand.
  input.ir = spellForRelease(input.ir, release_);
  folder_.write(shelf, name, input);
}

void Samples::keepUnjudged(FuzzInput input, const Examined& examined) {
  const std::string kind(examined.checkerFailed ? "internal-error" : nameOf(examined.verdict));
  input.notes["reason"] = examined.reason;
  keepOnce(Shelf::Samples, kind + "-" + digest(withoutDigits(withoutQuotes(examined.reason))),
           std::move(input));
}

void Samples::keepDifference(FuzzInput input, const Examined& examined) {
  input.notes = {{"unsupported", examined.reason}, {"differs-from", examined.difference}};
  keepOnce(Shelf::Differences, digest(examined.reason), std::move(input));
}

void Samples::keepFaultOfPass(FuzzInput input, const Examined& examined) {
  const std::string pass = input.flags.value("passes");
  const std::string gist = withoutDigits(llvm::StringRef(examined.reason).split(',').first.str());
  input.notes = {{"fault", pass + ": " + examined.reason}};
  keepOnce(Shelf::Differences, digest(pass + gist + llvm::join(examined.mnemonics, " ")), std::move(input));
}

} // namespace wavecheck
