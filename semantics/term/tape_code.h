#pragma once

#include "semantics/term/kernels.h"
#include "semantics/term/traverse.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include <optional>

namespace wavecheck {

using Plane = uint32_t;
using Planes = llvm::SmallVector<Plane, 2>;

/// A term's reference operator, applied entry by entry, or for a matrix product wave by wave.
struct ScalarStep {
  Term term;
  std::vector<Column> operands;
  Column result;
  /// If set, only entries where this plane is not zero are computed, and the rest copy `otherwise`.
  std::optional<Plane> only;
  Planes otherwise;
};

struct TapeEntry {
  Kernel kernel = nullptr; ///< If null, `parameter` is the index of a ScalarStep.
  Plane in[6] = {};
  Plane out[2] = {};
  uint32_t parameter = 0;
  uint8_t inputs = 0;
  uint8_t outputs = 0;
  bool perLane = false;
};

struct PlaneInfo {
  enum class Fill : uint8_t { Computed, Variable, Constant, LaneId };
  Fill fill = Fill::Computed;
  bool perLane = false;
  bool kept = false;
  uint32_t constant = 0;
  uint32_t defined = 0; ///< Positions on the tape.
  uint32_t lastUsed = 0;
  uint32_t slot = 0; ///< Its storage, among the planes of its scope.
};

/// What a Tape holds, and an Evaluator runs.
struct TapeCode {
  InstructionSet set = InstructionSet::Portable;
  unsigned lanes = 1;
  bool independentLanes = false;
  std::vector<TapeEntry> operations;
  std::vector<ScalarStep> scalarSteps;
  std::vector<PlaneInfo> planes;
  uint32_t slots[2] = {}; ///< Per-wave and per-lane.
  std::vector<Term> variables;
  TermMap<Planes> lowered;
  llvm::DenseMap<uint64_t, Plane> constants;
  llvm::DenseMap<Plane, Plane> broadcasts;

  Plane addPlane(PlaneInfo::Fill fill, bool perLane);
  void touch(Plane plane) { planes[plane].lastUsed = operations.size(); }
  bool perLane(Term term) const { return term.perLane() && !independentLanes; }
};

/// Appends the operations for `term`, whose operands are lowered already, and returns its planes.
Planes lowerTerm(TapeCode& code, Term term);

} // namespace wavecheck
