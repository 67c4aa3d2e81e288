#include "fuzzers/knobs.h"

#include "codegen/compile/optimizer.h"
#include "codegen/compile/program.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace wavecheck {
namespace {

struct Knob {
  std::string_view name;
  llvm::StringLiteral values; ///< With a space between them.
  unsigned weight;
  TargetFeature needs;
};

constexpr Knob knobs[] = {
    // With fewer bits, a long branch may itself be too long, and the backend never ends.
    {"amdgpu-s-branch-bits", "6 6 7 8", 14},
    {"mattr", "+enable-flat-scratch", 14, "flat-scratch-insts"},
    {"mattr", "+cumode", 3, "gfx10-insts"},
    {"mattr", "+real-true16 -real-true16", 3, "gfx11-insts"},
    {"mattr", "+xnack -xnack", 3, "xnack-support"},
    {"mattr", "+precise-memory", 1, "gfx9-insts"},
    {"amdgpu-spill-sgpr-to-vgpr", "0", 6},
    {"amdgpu-spill-vgpr-to-agpr", "0", 2, "mai-insts"},
    {"amdgpu-prealloc-sgpr-spill-vgprs", "1", 1},
    {"amdgpu-mfma-vgpr-form", "0 1", 3, "gfx90a-insts"},
    {"amdgpu-atomic-optimizer-strategy", "DPP DPP None", 6, "gfx8-insts"},
    {"amdgpu-lower-module-lds-strategy", "table module", 2},
    {"amdgpu-sched-strategy", "max-ilp max-memory-clause iterative-ilp iterative-minreg", 4},
    {"amdgpu-use-amdgpu-trackers", "1", 1},
    {"amdgpu-early-ifcvt", "1", 2},
    {"amdgpu-vgpr-index-mode", "1", 1, "gfx8-insts"},
    {"amdgpu-use-divergent-register-indexing", "1", 2},
    {"amdgpu-scalarize-global-loads", "0", 1},
    {"amdgpu-ir-lower-kernel-arguments", "0", 1},
    {"amdgpu-kernarg-preload-count", "2 8", 2, "kernarg-preload"},
    {"disable-promote-alloca-to-vector", "1", 5},
    {"mem-intrinsic-expand-size", "4 16", 2},
};

struct Pass {
  const char* pipeline;
  unsigned weight; ///< For small functions.
  unsigned weightForPrograms;
};

constexpr Pass passes[] = {
    {"amdgpu-codegenprepare", 8, 1},
    {"amdgpu-late-codegenprepare", 3, 2},
    {"require<libcall-lowering-info>,expand-ir-insts<O2>", 1, 0},
    {"amdgpu-promote-alloca", 1, 3},
    {"amdgpu-lower-kernel-arguments", 1, 1},
    {"amdgpu-atomic-optimizer<strategy=iterative>", 0, 1},
    {"amdgpu-atomic-optimizer<strategy=dpp>", 0, 1},
    {"atomic-expand", 0, 2},
    {"amdgpu-uniform-intrinsic-combine", 0, 2},
    {"amdgpu-lower-buffer-fat-pointers", 0, 1},
    {"amdgpu-lower-module-lds", 0, 1},
    {"infer-address-spaces", 0, 1},
    {"load-store-vectorizer", 1, 2},
    {"lower-switch,amdgpu-unify-divergent-exit-nodes,fix-irreducible,unify-loop-exits,structurizecfg", 0, 4},
};

constexpr unsigned percentWithPass = 5;

LlcFlags::Flag flagOf(const Knob& knob, size_t choice) {
  llvm::SmallVector<llvm::StringRef> values;
  llvm::SplitString(knob.values, values);
  return {std::string(knob.name), values[choice % values.size()].str()};
}

bool takes(const Compiler& compiler, llvm::ArrayRef<Knob> tried) try {
  LlcFlags flags({"-mcpu=gfx900"});
  for (const Knob& knob : tried)
    if (knob.name != "mattr")
      flags.add(flagOf(knob, 0));
  return Program({"an empty function", "define void @f() { ret void }"}, flags, compiler)
      .compile()
      .succeeded();
} catch (const InputError&) {
  return false;
}

bool findsOpt(const Compiler& compiler) try {
  const Optimizer optimizer("", compiler);
  return optimizer.release().release() == compiler.release() && compiler.release() >= linkedRelease;
} catch (const InputError&) {
  return false;
}

} // namespace

Knobs::Knobs(const Compiler& compiler, LlcFlags fixed)
    : fixed_(std::move(fixed)), hasOpt_(findsOpt(compiler)) {
  const bool hasAll = compiler.isLinked() || (compiler.release() >= linkedRelease && takes(compiler, knobs));
  const bool hasNone = !hasAll && (compiler.release() < linkedRelease || !takes(compiler, {}));
  for (const Knob& knob : knobs)
    if (!hasAll && (hasNone || !takes(compiler, knob)))
      lacked_.push_back(knob.name);
}

void Knobs::turn(LlcFlags& flags, const Target& target, Dice& dice) const {
  for (unsigned count = dice.pick({0, 0, 1, 1, 2, 3}); count > 0; --count) {
    const Knob* knob = dice.weighted(knobs, [&](const Knob& each) {
      const bool isOpen = !flags.has(each.name) && !llvm::is_contained(lacked_, each.name);
      return isOpen && (!each.needs || target.has(each.needs)) ? each.weight : 0;
    });
    if (knob)
      flags.add(flagOf(*knob, dice.next()));
  }
}

void Knobs::maybeChoosePass(LlcFlags& flags, bool forPrograms, Dice& dice) const {
  const auto isForOpt = [](const LlcFlags::Flag& flag) {
    return llvm::is_contained({"mtriple", "mcpu", "mattr", "passes"}, flag.name);
  };
  // Whoever fixes a flag of llc's wants llc.
  if (!flags.has("passes") && hasOpt_ && llvm::all_of(fixed_.all(), isForOpt) &&
      dice.percent(percentWithPass))
    flags.set("passes", dice.weighted(passes,
                                      [&](const Pass& each) {
                                        return forPrograms ? each.weightForPrograms : each.weight;
                                      })
                            ->pipeline);
  if (flags.has("passes"))
    for (const LlcFlags::Flag& flag : std::vector(flags.all()))
      if (!isForOpt(flag) && !fixed_.has(flag.name))
        flags.erase(flag.name);
}

bool Knobs::isKnob(std::string_view name) {
  return llvm::any_of(knobs, [&](const Knob& knob) { return knob.name == name; });
}

} // namespace wavecheck
