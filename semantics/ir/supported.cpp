#include "semantics/ir/supported.h"

#include "semantics/ir/operation.h"

namespace wavecheck {

std::string describeSupportedIr() {
  constexpr size_t lineLength = 110;
  std::map<std::string_view, std::vector<std::string>> families;
  families["Control flow, calls and aggregates"] = {"br",  "call", "extractvalue", "insertvalue",
                                                    "phi", "ret",  "switch",       "unreachable"};
  families["Pointers and memory"] = {"alloca",        "atomicrmw", "cmpxchg", "fence",
                                     "getelementptr", "load",      "store"};
  for (const auto& [name, meaning] : ir::OperationTable::instance().entries())
    families[meaning.family].push_back(name);
  std::string text;
  for (auto& [family, names] : families) {
    std::ranges::sort(names);
    text += "\n## " + std::string(family) + "\n\n";
    size_t lineStart = text.size();
    for (const std::string& name : names) {
      if (text.size() + name.size() > lineStart + lineLength) {
        text.back() = '\n';
        lineStart = text.size();
      }
      text += "`" + name + "` ";
    }
    text.back() = '\n';
  }
  return text;
}

} // namespace wavecheck
