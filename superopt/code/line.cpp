#include "superopt/code/line.h"

#include "semantics/isa/dpp.h"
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

bool usesDpp(const Instruction& instruction) {
  return llvm::any_of(instruction.modifiers,
                      [](const Modifier& modifier) { return isDppModifier(modifier.name); });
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
  Term exec = wave.exec();
  execute(wave, line.instruction);
  line.writesExec = wave.exec() != exec;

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

/// For memory, control and cross-lane instructions.
void estimate(Line& line) {
  bool writesNothing = line.mentions("store") || line.is("ds_write") || line.is("exp") ||
                       line.is("s_setpc") || line.is("s_wait");
  bool replacesFirst =
      (line.mentions("_load_") || line.is("ds_read") || line.is("v_readfirstlane") || line.is("v_readlane") ||
       line.mentions("saveexec") || line.is("s_getpc") || line.is("s_getreg")) &&
      !line.mentions("d16") && !line.mentions("lds") && !line.instruction.modifier("lds");
  for (auto [index, operand] : llvm::enumerate(line.instruction.operands)) {
    for (Location location : locationsOf(operand)) {
      if (index > 0 || !replacesFirst)
        line.reads.push_back({location});
      bool maybeCarry = index == 1 && line.is("v_") && location >= firstScalar;
      if (!writesNothing && (index == 0 || maybeCarry || line.mentions("_swap_b")))
        line.writes.push_back({location});
    }
  }
  if (line.is("s_cbranch_vcc"))
    line.reads.insert(line.reads.end(), {{vccLocation}, {vccLocation + 1}});
  if (line.is("s_cbranch_scc") || line.is("s_addc") || line.is("s_add_co_ci"))
    line.reads.push_back({sccLocation});
  if (line.mentions("exec_b") || line.is("s_add"))
    line.writes.push_back({sccLocation});
  if (line.is("s_swappc") || line.is("s_call") || line.mentions("movrel") || line.mentions("gpr_idx"))
    for (Location location = 0; location < vccLocation; ++location)
      line.reads.push_back({location});
  line.writesExec = line.mentions("exec_b") || line.is("v_cmpx");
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
  const std::vector<Operand>& operands = line.instruction.operands;
  const Definition* definition = instructionTable().find(line.instruction.mnemonic, machine.target);
  const AluOperation* operation = definition ? definition->operation.get() : nullptr;
  bool symbolic =
      llvm::any_of(operands, [](const Operand& operand) { return operand.kind == Operand::Kind::Symbol; });
  if (operation && !symbolic && !usesDpp(line.instruction)) {
    observe(machine, line);
    if (llvm::all_of(operands, isPlain) && !operation->has(Approximate | Disputed | SeesLane | WritesExec))
      line.pure = operation;
  } else {
    estimate(line);
  }
  line.writesExec |= !operands.empty() && operands[0].kind == Operand::Kind::Register &&
                     operands[0].reg.file == RegisterFile::Exec;
  return line;
}

} // namespace wavecheck::superopt
