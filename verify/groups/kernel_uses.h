#pragma once

#include "verify/core/group_launch.h"
#include "verify/testing/plan.h"

namespace wavecheck {

/// What the source does with a number that it is given.
struct NumberUse {
  Hint hint;
  unsigned width = 32;
  bool steers = false;          ///< It reaches an address, a branch or a loop's bound.
  bool isAtomic = false;        ///< An atomic operation reads it, so it may be a counter.
  std::optional<Format> format; ///< Set for a float, also one that arrives as an integer.
  unsigned fieldWidth = 0;      ///< Set if it is taken apart into bytes or halves.
  std::vector<uint64_t> cases;  ///< The constants that it is tested to equal, as a mode or a flag is.
  /// For a pointer, the least and the most alignment that the accesses through it claim. 0 if there are none.
  unsigned leastAlignment = 0;
  unsigned mostAlignment = 0;

  bool isPointer() const {
    return llvm::is_contained({Hint::Kind::GlobalPointer, Hint::Kind::FlatPointer, Hint::Kind::LocalPointer,
                               Hint::Kind::PrivatePointer},
                              hint.kind);
  }
  bool isBuffer() const {
    return hint.kind == Hint::Kind::GlobalPointer || hint.kind == Hint::Kind::FlatPointer;
  }
  /// Whether it is a size, a stride, a bound or a mode.
  bool isCount() const { return steers && !format && !isPointer() && fieldWidth == 0 && width <= 64; }
};

/// What a search for a kernel's inputs needs to know of it.
struct KernelUses {
  explicit KernelUses(const TestPlan& plan);

  /// An input that is free to choose: an argument, or a word of one.
  struct Scalar {
    const TestPlan::Input* input = nullptr;
    NumberUse use;
  };
  /// Loads that read alike from one buffer, and so get their contents by one recipe.
  struct Reader {
    std::string name;
    NumberUse use;
  };

  std::vector<Scalar> scalars;
  std::vector<std::pair<const TestPlan::Input*, GroupLaunch::Input>> launchInputs;
  /// The pointers among the scalars that may be given one buffer. The first of each pair is written through.
  std::vector<std::pair<size_t, size_t>> mayAlias;
  std::vector<Reader> readers;
  std::vector<unsigned> readerOfStep; ///< For the source's loads.
  std::vector<uint64_t> constants;    ///< Those that the source compares with or scales by.
  std::array<bool, 3> readsItemId{};
  std::array<bool, 3> readsGroupId{};
  std::optional<Format> commonestFormat;
  bool hasBarriers = false;
  bool hasFences = false;
  bool hasAtomics = false;
  bool hasFloatAtomics = false;
  /// Whether the source leaves some rounding to the compiler.
  bool choosesRounding = false;
};

} // namespace wavecheck
