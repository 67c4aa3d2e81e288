#include "verify/comparisons/retry_loops.h"

#include "semantics/isa/description.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace wavecheck {
namespace {

using Word = std::pair<RegisterFile, unsigned>;
using Words = std::set<Word>;

/// Those that are only kept do not count as read.
Words wordsOf(const RegisterUses& uses) {
  Words words;
  for (const RegisterUse& use : uses)
    if (use.role != OperandRole::Kept && use.reg.file != RegisterFile::Exec)
      for (unsigned i = 0; i < use.reg.count; ++i)
        words.emplace(use.reg.file, use.reg.index + i);
  return words;
}

bool findsValue(const Description& description) {
  return description.memory == MemoryClass::Atomic && description.returnsData;
}

/// Whether a value that one round leaves to the next is made from what the round before left to it.
bool carriesHistory(llvm::ArrayRef<Description> loop) {
  Words written, masks;
  for (const Description& each : loop) {
    written.merge(wordsOf(each.writes));
    if (each.unit == ExecutionUnit::Salu && each.writesFile(RegisterFile::Exec))
      masks.merge(wordsOf(each.reads));
  }
  Words inherited, fromEarlier = written, defined;
  for (const Description& each : loop) {
    bool readsEarlier = false;
    for (const Word& word : wordsOf(each.reads)) {
      readsEarlier |= fromEarlier.contains(word);
      if (!defined.contains(word))
        inherited.insert(word);
    }
    for (const Word& word : wordsOf(each.writes)) {
      defined.insert(word);
      if (readsEarlier && !findsValue(each))
        fromEarlier.insert(word);
      else if (!each.has(Trait::WritesLane))
        fromEarlier.erase(word);
    }
  }
  return llvm::any_of(inherited,
                      [&](const Word& word) { return fromEarlier.contains(word) && !masks.contains(word); });
}

} // namespace

bool remembersTries(const FunctionBlocks& flow, const Target& target, bool onlyInnermost) {
  const MachineFunction& code = flow.code();
  std::vector<Description> described;
  described.reserve(code.instructions.size());
  for (const Instruction& instruction : code.instructions)
    described.push_back(describeInstruction(instruction, target));
  std::optional<size_t> lastAtomic;
  for (size_t index = 0; index < described.size(); ++index) {
    if (findsValue(described[index]))
      lastAtomic = index;
    for (const size_t header : flow.after(index))
      if (lastAtomic && header <= *lastAtomic && flow.leadsTo(header, index)) {
        if (carriesHistory(llvm::ArrayRef(described).slice(header, index + 1 - header)))
          return true;
        if (onlyInnermost)
          lastAtomic.reset();
      }
  }
  return false;
}

} // namespace wavecheck
