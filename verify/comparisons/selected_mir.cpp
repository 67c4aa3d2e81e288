#include "verify/comparisons/selected_mir.h"

#include "semantics/mir/lane_masks.h"
#include "support/errors.h"

#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetRegisterInfo.h>

namespace wavecheck {

SelectedMir::SelectedMir(const MirSubject& subject, ir::MirSurroundings& surroundings)
    : generic_(subject.before), surroundings_(surroundings), code_(subject.after, subject.target.waveSize),
      lines_(code_),
      pairing_(pairOperands(subject.before, subject.after, subject.target.waveSize, /*onlyVirtual=*/true)) {}

/// A value has the low bits of its register, but a condition in the VCC bank has become a lane mask.
Term SelectedMir::asGeneric(const llvm::MachineOperand& operand, Term value) const {
  const unsigned width =
      generic_.getSubtarget().getRegisterInfo()->getRegSizeInBits(operand.getReg(), generic_.getRegInfo());
  const llvm::LLT type = generic_.getRegInfo().getType(operand.getReg());
  const unsigned bits = type.isValid() ? type.getSizeInBits() : width;
  if (!value)
    throw Unsupported("value that the selected code never hands on");
  if (ir::isLaneMask(generic_, operand.getReg()) && !value.perLane()) {
    if (value.width() != value.graph().waveSize())
      throw Unsupported("lane mask in a register for the other wave size");
    value = laneBit(value);
  }
  if (value.width() < bits)
    throw Unsupported("pass that changes the values a function hands on");
  return zext(trunc(value, bits), llvm::alignTo(bits, 8));
}

std::vector<ir::MirResult> SelectedMir::run(Effects& effects) const {
  const Launch& launch = surroundings_.launch();
  Graph& graph = *launch.graph;
  const llvm::MachineFunction& function = code_.layout().function();
  effects.assume("mir-liveness");
  Wave entry(surroundings_.target(), launch, effects);
  for (const Register& word : code_.layout().physicalWords())
    if (word.file != RegisterFile::Exec && !mirNameOf(word).empty())
      entry.set(word, surroundings_.onEntry(mirNameOf(word)));
  provideScratch(generic_, entry);
  const MirExit exit = code_.run(
      entry,
      inputsOfChecked(graph, function, [&](int index) { return surroundings_.addressOfFrameObject(index); }),
      pairing_.after);

  std::vector<ir::MirResult> results;
  const auto add = [&](const std::string& name, Term bits) {
    results.push_back({name, {bits, graph.constant(bits.width() / 8, 0)}, bits.like(0)});
  };
  for (const std::string& word : surroundings_.outputs()) {
    const Register reg = *registerNamed(llvm::StringRef(word).upper());
    add("$" + word, llvm::is_contained(code_.layout().physicalWords(), reg) ? exit.wave.get(reg)
                                                                            : surroundings_.onEntry(word));
  }
  for (const auto& [value, watched] : llvm::zip(pairing_.values, exit.watched))
    add(value.name, asGeneric(*value.operand, watched.value));
  return results;
}

} // namespace wavecheck
