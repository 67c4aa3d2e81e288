#pragma once

#include "semantics/isa/no_effects.h"
#include "semantics/isa/table.h"

#include <llvm/ADT/StringExtras.h>

namespace wavecheck {

/// The name may be followed by features, as in `gfx90a:+sramecc`.
inline const Target& targetNamed(const std::string& processor) {
  static std::map<std::string, Target> targets;
  auto [entry, fresh] = targets.try_emplace(processor);
  if (auto [name, features] = llvm::StringRef(processor).split(':'); fresh)
    entry->second = describeTarget("amdgcn-amd-amdhsa", name, features);
  return entry->second;
}

/// Every byte of memory reads as 0x11.
struct BenchEffects : NoEffects {
  Bytes load(const Access& access) override {
    Graph& graph = access.address.graph();
    return {graph.constant(llvm::APInt::getSplat(8 * access.bytes, llvm::APInt(8, 0x11))),
            graph.constant(access.bytes, 0)};
  }
  void faultIf(Term, std::string_view) override {}
  void assume(std::string_view id) override { assumed.emplace(id); }

  std::set<std::string> assumed;
};

/// A wave on entry, with nothing known about it.
struct Bench {
  explicit Bench(const std::string& processor) : target(targetNamed(processor)), graph(target.waveSize) {}
  void run(llvm::StringRef code) {
    for (llvm::StringRef line : llvm::split(code, ';'))
      execute(wave, readInstruction(line.trim()));
  }
  static Register named(const std::string& name) {
    return readInstruction("s_mov_b32 " + name + ", 0").operands[0].reg;
  }
  Term get(const std::string& name) const {
    return name == "scc" ? wave.scc() : name == "mode" ? wave.mode() : wave.get(named(name));
  }
  void set(const std::string& name, Term value) {
    if (name == "scc")
      wave.setScc(trunc(value, 1));
    else if (name == "mode")
      wave.setMode(value);
    else
      wave.set(named(name), value);
  }

  const Target& target;
  Graph graph;
  Launch launch = plainLaunch(graph);
  BenchEffects effects;
  Wave wave{target, launch, effects};
};

} // namespace wavecheck
