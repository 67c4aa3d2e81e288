#pragma once

#include "verify/testing/recording.h"

namespace wavecheck {

struct KnownBuffer;

/// An entry of a column of up to 64 bits.
inline uint64_t wordOf(const Evaluator& evaluator, const Column& column, size_t entry) {
  const uint64_t high = column.planes.size() > 1 ? evaluator.plane(column.planes[1])[entry] : 0;
  return high << 32 | evaluator.plane(column.planes[0])[entry];
}

/// The size of the pieces in which memory gets its contents when this load is the first to read it.
inline unsigned elementBytesOf(const Access& load) {
  return llvm::has_single_bit(load.elementBytes) ? std::min(load.elementBytes, 8U) : 4;
}

/// Both sides, compiled to one tape: the source first.
class TestPlan {
public:
  /// With `keepArguments`, the arguments' values can be read after a run.
  TestPlan(const Comparison& comparison, const Recording& source, const Recording& target, InstructionSet set,
           bool keepArguments = false);

  struct Part {
    std::vector<Step> steps;
    size_t start = 0;
    size_t end = 0;
  };
  struct Element {
    Column expected, actual;
    Slot poison, loose, actualPoison;
  };
  struct Preserved {
    std::string name;
    Column lanesChanged, before, after;
  };
  struct Input {
    Variable variable;
    Column column;
    Side side = Side::Source; ///< The first to read it.
  };

  /// A segment whose address the code computes with, so that loads may reach it unseen.
  struct SegmentCopy {
    Column base;
    std::vector<Slot> words; ///< A constant has no column.
  };

  const Part& part(Side side) const { return parts_[size_t(side)]; }
  /// What the segments hold at an address that is a multiple of four, if it lies in one.
  std::optional<uint32_t> segmentWord(const Evaluator& evaluator, size_t wave, uint64_t address) const;
  /// The element that the user has put at `address`, if any, with the type that `load` gives it.
  std::optional<uint64_t> givenElement(const Evaluator& evaluator, size_t wave, unsigned lane,
                                       const Access& load, uint64_t address, uint64_t random) const;

  const Launch& launch;
  Tape tape;
  Column exec;
  std::vector<Element> elements;
  std::vector<Preserved> preserved;
  std::vector<SegmentCopy> segments;
  std::vector<std::pair<Column, const KnownBuffer*>> buffers; ///< Each with its flat address.
  std::vector<Input> inputs;                                  ///< With the choices and doubts.
  std::vector<std::vector<Column>> arguments;
  std::vector<llvm::APInt> constants; ///< The source's.
  /// Whether the source's lanes can differ. If not, a whole wave is a single input.
  bool variesByLane = false;
  bool sourceChooses = false;
  /// Whether the target combines its lanes' values, so that full waves matter more than usual.
  bool targetCombinesLanes = false;
  /// What a verdict from these runs rests on.
  std::set<std::string> assumptions;

private:
  void compileSteps(Part& part);
  void copySegments(llvm::ArrayRef<Term> source, llvm::ArrayRef<Term> target);
  void survey(llvm::ArrayRef<Term> source, llvm::ArrayRef<Term> target);

  Part parts_[2];
};

} // namespace wavecheck
