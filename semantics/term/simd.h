#pragma once

#include "semantics/term/term.h"

#include <memory>
#include <vector>

namespace wavecheck {

enum class InstructionSet { Portable, Avx2, Avx512, Scalar };

/// The SIMD instruction sets that this processor runs, the best last. Scalar, which applies the reference
/// operators lane by lane, is not among them.
std::vector<InstructionSet> availableInstructionSets();
InstructionSet bestInstructionSet();

/// Where a term's values lie: one plane for each 32 bits, the lowest first, with unused bits zero. A plane
/// has an entry for each lane of each wave, or one for each wave if the term is not per-lane.
struct Column {
  std::vector<uint32_t> planes;
  unsigned width = 0;
  bool perLane = false;
};

struct TapeCode;

/// Terms compiled to a list of operations on planes. Build it with `add`, `keep` and `finish`.
class Tape {
public:
  /// With `independentLanes`, a wave is a single entry that stands for all its lanes, as in ScalarEvaluator;
  /// LaneId is then an input.
  explicit Tape(Graph& graph, InstructionSet set = bestInstructionSet(), bool independentLanes = false);
  ~Tape();

  /// Appends what computes `term`, and returns its column. A variable's column is for the caller to fill.
  /// The column stays intact to the end of a run.
  Column keep(Term term);
  /// The same, but intact only until the next operation runs.
  Column use(Term term);
  /// A position for Evaluator::run.
  size_t position() const;
  /// Says that the operations since `start` will run repeatedly.
  void closeLoop(size_t start);
  /// The variables met so far.
  const std::vector<Term>& variables() const;
  /// Assigns storage. Nothing may be added afterwards.
  void finish();

private:
  friend class Evaluator;
  std::unique_ptr<TapeCode> code_;
};

/// Runs a tape on many waves at once.
class Evaluator {
public:
  Evaluator(const Tape& tape, size_t waves);

  size_t entries(bool perLane) const { return perLane ? waves_ * lanes_ : waves_; }
  uint32_t* plane(uint32_t index) { return planes_[index]; }
  const uint32_t* plane(uint32_t index) const { return planes_[index]; }
  llvm::APInt read(const Column& column, size_t entry) const;
  void write(const Column& column, size_t entry, const llvm::APInt& value);

  void run(size_t from, size_t to);
  void run();

  /// Changes what InitialByte gives.
  uint64_t memorySeed = 0;
  /// What has been run so far, roughly in SIMD operations on one entry.
  uint64_t work = 0;

private:
  const TapeCode& code_;
  size_t waves_;
  size_t lanes_;
  std::unique_ptr<uint32_t[]> storage_;
  std::vector<uint32_t*> planes_;
};

/// What InitialByte gives in the entry whose index plus memorySeed is `seed`.
uint8_t seededByte(uint64_t seed, uint64_t address);

} // namespace wavecheck
