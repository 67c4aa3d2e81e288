#include "semantics/isa/catalogue.h"

#include "semantics/isa/alu_operation.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

namespace wavecheck {
namespace {

constexpr const char* introduction = R"(# Supported instructions

This page is generated from the instruction table in `semantics/isa/`. To renew it, run
`WAVECHECK_UPDATE_DOCS=1 build/bin/test_isa --gtest_filter='Catalogue.*'`.

Code with any other instruction gets the verdict `unsupported`, with the instruction's name. A `~` marks an
instruction that is modelled within an error bound or only on exact inputs, and a `?` one that rests in part
on a disputed fact: see [the machine model](machine-model.md).

Each processor stands for those with its instruction set, and a range follows this order:
)";

using ProcessorSet = std::vector<bool>;

std::string describe(const ProcessorSet& set, const std::vector<Target>& targets) {
  if (!llvm::is_contained(set, false))
    return "all";
  std::vector<std::string> ranges;
  for (size_t first = 0; first < set.size(); ++first) {
    if (!set[first])
      continue;
    size_t last = first;
    while (last + 1 < set.size() && set[last + 1])
      ++last;
    ranges.push_back(targets[first].processor + (last == first ? "" : " to " + targets[last].processor));
    first = last;
  }
  return llvm::join(ranges, ", ");
}

std::string marksOf(const Definition& definition) {
  const AluOperation* operation = definition.operation.get();
  return std::string(operation && operation->has(Approximate) ? "~" : "") +
         (operation && operation->has(Disputed) ? "?" : "");
}

/// A family's mnemonics, as they are shown, with the processors that have each.
using Family = std::map<std::string, ProcessorSet>;

std::string renderFamily(const Family& family, const std::vector<Target>& targets) {
  std::map<ProcessorSet, std::vector<std::string>, std::greater<>> rows;
  for (const auto& [mnemonic, set] : family)
    if (llvm::is_contained(set, true))
      rows[set].push_back(mnemonic);
  std::string text = "| Processors | Instructions |\n|---|---|\n";
  for (const auto& [set, mnemonics] : rows)
    text += "| " + describe(set, targets) + " | " + llvm::join(mnemonics, " ") + " |\n";
  return text;
}

} // namespace

std::vector<Target> representativeTargets() {
  std::vector<Target> targets;
  for (const char* processor : {"gfx600", "gfx700", "gfx803", "gfx900", "gfx906", "gfx90a", "gfx942",
                                "gfx950", "gfx1010", "gfx1030", "gfx1100", "gfx1150", "gfx1200", "gfx1250"})
    targets.push_back(describeTarget("amdgcn-amd-amdhsa", processor));
  return targets;
}

std::string renderInstructionCatalogue() {
  std::vector<Target> targets = representativeTargets();
  llvm::MapVector<llvm::StringRef, Family> families;
  for (const Definition& definition : instructionTable().definitions()) {
    for (const Spelling& spelling : definition.spellings) {
      ProcessorSet& set = families[definition.family]["`" + spelling.mnemonic + "`" + marksOf(definition)];
      set.resize(targets.size());
      for (size_t i = 0; i < targets.size(); ++i)
        set[i] = set[i] || spelling.existsOn(targets[i]);
    }
  }
  std::string text = introduction;
  text += llvm::join(llvm::map_range(targets, [](const Target& t) { return t.processor; }), ", ") + ".\n";
  for (const auto& [name, family] : families)
    text += "\n## " + name.str() + "\n\n" + renderFamily(family, targets);
  return text;
}

} // namespace wavecheck
