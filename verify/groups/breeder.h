#pragma once

#include "semantics/state/sampler.h"
#include "verify/groups/group_run.h"

namespace wavecheck {

/// Searches for inputs that reach a kernel's body, as a fuzzer does. It keeps an input for each thing that
/// the machine code has been seen to do, and changes those that do the rarest things.
class Breeder {
public:
  Breeder(const KernelUses& uses, const Launch& launch, uint64_t seed)
      : uses_(uses), launch_(launch), random_(seed) {}

  GroupInput next();
  /// Tells of an input on which the two sides were compared. Returns whether the code did something new.
  bool keep(const GroupInput& input, llvm::ArrayRef<GroupRun::Reach> reaches, uint64_t work);
  /// Tells of an input that took too long. The next is a smaller one like it.
  void shrink(GroupInput input);
  /// The same input with other contents in memory.
  GroupInput reseeded(GroupInput input);
  /// Inputs that a short search would mostly miss: a kept one in which two pointers share a buffer, or a size
  /// is the most negative. Some input must have been kept, and not every number below `corners` gives one.
  size_t corners() const;
  std::optional<GroupInput> corner(size_t number);
  /// Where a pointer argument points when it is as aligned as an allocation, and has a buffer of its own.
  uint64_t usualPointer(size_t index) const;

private:
  struct Feature {
    std::shared_ptr<const GroupInput> input;
    uint64_t work = 0;
    unsigned hits = 0;
  };

  GroupInput fresh();
  const GroupInput& rareInput();
  void negateCounts(GroupInput& input);
  void growCounts(GroupInput& input);
  void mutate(GroupInput& input);
  void enlarge(GroupInput& input);
  void obeyUser(GroupInput& input);
  void drawSize(GroupInput& input);
  void drawPlace(GroupInput& input, unsigned axis);
  void drawScalar(GroupInput& input, size_t index);
  uint64_t drawCount(const GroupInput& input);
  void placePointers(GroupInput& input);
  void alias(GroupInput& input, size_t pair, int elements) const;
  MemoryRecipe drawFilling(const NumberUse& use);
  MemoryRecipe drawFloats(Format format);
  uint32_t smallConstant();
  std::optional<size_t> anyCount();
  bool isCount(size_t index) const { return uses_.scalars[index].use.isCount(); }

  template <typename Number>
  Number oneOf(std::initializer_list<Number> numbers) {
    return numbers.begin()[random_.below(numbers.size())];
  }

  const KernelUses& uses_;
  const Launch& launch_;
  Random random_;
  std::vector<Feature> features_;
  std::vector<size_t> seen_; ///< The features that have an input.
  std::optional<GroupInput> shrunk_;
  unsigned shrinkings_ = 0;
  MemoryRecipe::Kind floats_ =
      MemoryRecipe::Kind::Whole; ///< What most floats of the input being made are like.
};

} // namespace wavecheck
