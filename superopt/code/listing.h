#pragma once

#include "semantics/isa/blocks.h"
#include "superopt/code/line.h"

#include <bitset>
#include <set>

namespace wavecheck::superopt {

/// What a function may count on from the code around it, and what it owes that code.
struct Boundary {
  LiveBits liveOut{};
  std::map<Location, Known> entry; ///< In the active lanes, and with MODE.
  bool isEntryPoint = false;
  /// Other code of its file names it, and may count on the very registers that it leaves alone.
  bool hasKnownCallers = false;
};

/// A function's code in a form that can be edited, and is cheap to copy. s_delay_alu, a hint that edits would
/// make stale, is set aside.
class Listing {
public:
  /// Throws Unsupported.
  Listing(Machine& machine, const MachineFunction& function, Boundary boundary);

  Machine& machine() const { return *machine_; }
  const Boundary& boundary() const { return fixed_->boundary; }
  size_t size() const { return lines_.size(); }
  const Line& operator[](size_t line) const { return *lines_[line]; }
  /// Whether new code may write a register without raising the counts that the function declares.
  bool mayUse(Location location) const { return fixed_->usable[location]; }

  /// The lines that may run after one. The number of lines stands for leaving the function.
  const FunctionBlocks::Indices& successors(size_t line) const;
  bool startsBlock(size_t line) const;
  bool startsIntactPair(size_t line) const;

  /// Labels stay in their place, before whatever is inserted. Returns the number of lines that it adds, which
  /// is two for a pair. Throws Unsupported.
  size_t insert(size_t position, const std::string& instruction);
  void erase(size_t position);
  /// Gives a line other operands. It keeps its id. Throws Unsupported.
  void respell(size_t position, const std::string& instruction);

  /// Whether an edit has added this line, or changed it or the place before it.
  bool wasEdited(size_t line) const { return edited_.contains(lines_[line]->id); }
  /// `hints` gives the instructions to put before a line.
  MachineFunction toFunction(llvm::function_ref<std::vector<Instruction>(size_t line)> hints = {}) const;

private:
  struct Fixed {
    MachineFunction shell; ///< Without its code.
    Boundary boundary;
    std::bitset<locationCount> usable;
  };

  std::vector<Line> linesOf(const Instruction& instruction);
  Line& change(size_t position);
  void findSuccessors() const;

  Machine* machine_;
  std::shared_ptr<const Fixed> fixed_;
  std::vector<std::shared_ptr<const Line>> lines_;
  Front end_;
  std::set<unsigned> edited_;
  mutable std::shared_ptr<const std::vector<FunctionBlocks::Indices>> successors_; ///< Null after an edit.
  unsigned nextId_ = 0;
};

/// One more than the highest VGPR and SGPR that an instruction names, if that is more than they say already.
void countRegisters(const Instruction& instruction, unsigned& vgprs, unsigned& sgprs);

} // namespace wavecheck::superopt
