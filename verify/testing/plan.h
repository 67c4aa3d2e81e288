#pragma once

#include "verify/testing/recording.h"

namespace wavecheck {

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

  const Launch& launch;
  Tape tape;
  Column exec;
  std::vector<Element> elements;
  std::vector<Preserved> preserved;
  std::vector<SegmentCopy> segments;
  std::vector<Input> inputs; ///< With the choices and doubts.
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
