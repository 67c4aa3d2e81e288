#include "superopt/code/line.h"

#include "semantics/term/walk.h"

#include <map>

namespace wavecheck::superopt {
namespace {

std::vector<Location> locationsOf(const Operand& operand) {
  std::vector<Location> locations;
  for (const Register& reg :
       operand.kind == Operand::Kind::Register ? std::vector{operand.reg} : operand.registers)
    if (std::optional<Location> first = locationOf(reg))
      for (Location word = *first; word < std::min(*first + reg.count, sccLocation); ++word)
        locations.push_back(word);
  return locations;
}

bool isPlain(const Operand& operand) {
  if (operand.kind == Operand::Kind::Register)
    return locationOf(operand.reg) || operand.reg.file == RegisterFile::Null;
  return operand.kind == Operand::Kind::Integer || operand.kind == Operand::Kind::Float;
}

/// Runs the instruction on unknown halves, and sees which it changes and which those depend on.
void observe(const Machine& machine, Line& line) {
  Sandbox sandbox(machine);
  Wave wave = sandbox.wave();
  std::map<Location, Term> before{{vccLocation, {}}, {vccLocation + 1, {}}, {sccLocation, {}}};
  for (const Operand& operand : line.instruction.operands)
    for (Location location : locationsOf(operand))
      before[location] = {};
  std::map<unsigned, Touch> halves;
  for (auto& [location, word] : before) {
    Term parts[2];
    for (unsigned half : {0, 1}) {
      parts[half] = sandbox.graph().junk(16, location < firstScalar ? Scope::Lane : Scope::Wave);
      halves[parts[half].id()] = {location, location == sccLocation ? allBits : halfBits[half]};
    }
    setContents(wave, location, join(parts));
    word = contentsOf(wave, location);
  }
  execute(wave, line.instruction);

  std::vector<Term> results{wave.exec()};
  for (auto [location, word] : before) {
    uint32_t written = 0;
    for (unsigned half : {0, 1}) {
      if (Term now = extract(contentsOf(wave, location), 16 * half, 16);
          now != extract(word, 16 * half, 16)) {
        written |= location == sccLocation ? allBits : halfBits[half];
        results.push_back(now);
      }
    }
    if (written != 0)
      line.writes.push_back({location, written});
  }
  std::map<Location, uint32_t> read;
  for (Term variable : variablesOf(results))
    if (auto half = halves.find(variable.id()); half != halves.end())
      read[half->second.location] |= half->second.bits;
  for (auto [location, bits] : read)
    line.reads.push_back({location, bits});
}

void addTouches(std::vector<Touch>& touches, const Register& reg) {
  const uint32_t bits = reg.half == RegisterHalf::Whole ? allBits : halfBits[reg.half == RegisterHalf::High];
  for (Location location : locationsOf({.kind = Operand::Kind::Register, .reg = reg}))
    touches.push_back({location, bits});
}

/// For what cannot be observed: memory, control and cross-lane instructions, and those with no meaning.
void takeFromDescription(Line& line) {
  const Description& description = line.description;
  for (const RegisterUse& use : description.reads)
    addTouches(line.reads, use.reg);
  const bool mayKeepBits = description.isVectorAlu() || description.hasAny({Trait::LowHalf, Trait::HighHalf});
  for (const RegisterUse& use : description.writes) {
    addTouches(line.writes, use.reg);
    if (mayKeepBits && use.reg.file == RegisterFile::Vgpr)
      addTouches(line.reads, use.reg);
  }
  if (description.readsScc)
    line.reads.push_back({sccLocation});
  if (description.writesScc)
    line.writes.push_back({sccLocation});
  if (description.branching == Branching::Call || description.hasAny({Trait::Indexed, Trait::SetsIndexing}))
    for (Location location = 0; location < vccLocation; ++location)
      line.reads.push_back({location});
}

} // namespace

std::optional<Location> locationOf(const Register& reg) {
  switch (reg.file) {
  case RegisterFile::Vgpr: return reg.index;
  case RegisterFile::Sgpr: return firstScalar + reg.index;
  case RegisterFile::Vcc: return vccLocation + reg.index;
  default: return std::nullopt;
  }
}

Register registerAt(Location location, unsigned count) {
  if (location < firstScalar)
    return {RegisterFile::Vgpr, location, count};
  return location < vccLocation ? Register{RegisterFile::Sgpr, location - firstScalar, count}
                                : Register{RegisterFile::Vcc, location - vccLocation, count};
}

Term contentsOf(const Wave& wave, Location location) {
  return location == sccLocation ? zext(wave.scc(), 32) : wave.get(registerAt(location));
}

void setContents(Wave& wave, Location location, Term word) {
  if (location == sccLocation)
    wave.setScc(bit(word, 0));
  else
    wave.set(registerAt(location), word);
}

uint32_t bitsTouched(llvm::ArrayRef<Touch> touches, Location location) {
  uint32_t bits = 0;
  for (Touch touch : touches)
    bits |= touch.location == location ? touch.bits : 0;
  return bits;
}

Line describeLine(Machine& machine, Instruction instruction) {
  std::optional<Cost> cost = machine.assembler.costOf(instruction.text);
  if (!cost)
    throw Unsupported("LLVM's assembler refuses `" + instruction.text + "`");
  Line line{.instruction = std::move(instruction), .cost = *cost};
  line.description = describeInstruction(line.instruction, machine.target);
  line.writesExec = line.description.writesFile(RegisterFile::Exec);
  const std::vector<Operand>& operands = line.instruction.operands;
  const Definition* definition = instructionTable().find(line.instruction.mnemonic, machine.target);
  const AluOperation* operation = definition ? definition->operation.get() : nullptr;
  bool symbolic =
      llvm::any_of(operands, [](const Operand& operand) { return operand.kind == Operand::Kind::Symbol; });
  if (operation && !symbolic && !line.description.isDpp) {
    observe(machine, line);
    if (llvm::all_of(operands, isPlain) && !operation->has(Approximate | Disputed | SeesLane | WritesExec))
      line.pure = operation;
  } else {
    takeFromDescription(line);
  }
  return line;
}

} // namespace wavecheck::superopt
