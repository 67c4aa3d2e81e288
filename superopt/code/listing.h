#pragma once

#include "semantics/isa/blocks.h"
#include "superopt/code/line.h"

namespace wavecheck::superopt {

/// What code costs and uses, without its entry wait and its return.
struct Measured {
  Cost cost;
  unsigned vgprs = 0; ///< One more than the highest that it names.
  unsigned sgprs = 0;
  std::string assembly; ///< All of it.
};

/// A function's code in a form that can be edited. s_delay_alu, a hint that edits would make stale, is left
/// out.
class Listing {
public:
  /// `liveOut` is what whoever follows may read. Throws Unsupported.
  Listing(Machine& machine, const MachineFunction& function, const LiveBits& liveOut, bool isEntryPoint);

  Machine& machine() const { return *machine_; }
  const std::vector<Line>& lines() const { return lines_; }
  const LiveBits& liveOut() const { return liveOut_; }
  /// A kernel or shader has only the registers that its descriptor asks for.
  bool isEntryPoint() const { return isEntryPoint_; }

  /// The lines that may run after one. The number of lines stands for leaving the function.
  const FunctionBlocks::Indices& successors(size_t line) const;

  /// Labels stay in their place, before whatever is inserted. Throws Unsupported.
  void insert(size_t position, const std::string& instruction);
  void erase(size_t position);

  MachineFunction toFunction() const;
  Measured measure() const;

private:
  void append(const Instruction& instruction);
  void appendPair(const Instruction& pair);
  void findSuccessors() const;
  bool startsIntactPair(size_t line) const;

  Machine* machine_;
  std::string name_;
  std::map<std::string, int64_t, std::less<>> settings_;
  std::vector<Line> lines_;
  std::vector<std::string> endLabels_;
  mutable std::vector<FunctionBlocks::Indices> successors_; ///< Empty after an edit.
  LiveBits liveOut_;
  bool isEntryPoint_;
  unsigned nextId_ = 0;
};

} // namespace wavecheck::superopt
