#include "fuzzers/campaign/corpus.h"

#include "fuzzers/ir_text.h"
#include "fuzzers/mutator/mutations.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/xxhash.h>

namespace wavecheck {

using Shelf = CampaignFolder::Shelf;

void Corpus::seat(const std::string& name, const FuzzInput& entry, const std::vector<Feature>& features) {
  if (entry.notes.contains("recipe"))
    return takeProgram(entry, features);
  if (seated_.size() < mostSeats_) {
    offers.push_back({seated_.size(), features});
    seated_.push_back(name);
    return;
  }
  const auto promise = [&](size_t seat) { return promiseOf(entryIn(seat)); };
  const size_t first = dice_.below(mostSeats_), second = dice_.below(mostSeats_);
  seated_[promise(first) < promise(second) ? first : second] = name;
}

FuzzInput Corpus::entryIn(size_t seat) const {
  if (seat >= seated_.size())
    return {};
  return folder_.read(Shelf::Corpus, seated_[seat]).value_or(FuzzInput());
}

void Corpus::refresh() {
  board_.corpus = folder_.forEach(Shelf::Corpus, [&](const std::string& name) {
    const bool isNew = imported_.insert(llvm::xxh3_64bits(name)).second;
    const std::optional<FuzzInput> entry = isNew ? folder_.read(Shelf::Corpus, name) : std::nullopt;
    if (!entry)
      return;
    const bool allowed = configurations_.allows(entry->flags);
    if (std::optional<std::vector<Feature>> features =
            allowed ? recordedFeatures(*entry, stamp_) : std::nullopt) {
      board_.mark(*features);
      seat(name, *entry, *features);
    } else if (isMine_(name) && !entry->notes.contains("recipe")) {
      unexamined_[allowed ? entry->flags.words() : std::vector<std::string>()].push_back(entry->ir);
    }
  });
}

void Corpus::addSeed(const std::string& ir) {
  if (isMine_(ir))
    unexamined_[{}].push_back(ir);
}

void Corpus::admit(FuzzInput entry, const std::vector<Feature>& features) {
  recordFeatures(entry, stamp_, features);
  seat(entry.name(), entry, features);
  folder_.write(Shelf::Corpus, entry.name(), entry);
  imported_.insert(llvm::xxh3_64bits(entry.name()));
  ++board_.corpus;
}

double Corpus::promiseOf(const FuzzInput& entry) const {
  // A function's cost is a fixed part, and a part that grows with its code and its IR.
  constexpr double fixedCost = 60;
  const std::vector<Feature> features = recordedFeatures(entry, stamp_).value_or(std::vector<Feature>());
  return board_.rarityOf(features) /
         (fixedCost + static_cast<double>(features.size()) + static_cast<double>(entry.ir.size()) / 8);
}

std::optional<FuzzInput> Corpus::takeUnexamined(size_t count, Dice& dice) {
  if (unexamined_.empty())
    return std::nullopt;
  auto& [words, waiting] = *unexamined_.begin();
  FuzzInput together{.flags = words.empty() ? configurations_.draw(dice) : LlcFlags(words)};
  const Target target = configurations_.targetOf(together.flags);
  llvm::LLVMContext context;
  llvm::Module joined("", context);
  for (size_t taken = 0; taken < count && !waiting.empty(); waiting.pop_back())
    if (const std::unique_ptr<llvm::Module> module = parseIfValid(waiting.back(), context))
      for (llvm::Function& function : *module)
        if (isEntry(function) && isMovable(function) && mutator::suitsTarget(function, target))
          nameWithDependents(copyFunction(function, joined), "f" + llvm::Twine(taken++));
  if (waiting.empty())
    unexamined_.erase(unexamined_.begin());
  together.ir = printPortable(joined);
  return together;
}

} // namespace wavecheck
