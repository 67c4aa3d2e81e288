#include "superopt/code/line.h"

#include "semantics/isa/blocks.h"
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
/// Returns false unless the model is exact for it.
bool observe(const Machine& machine, Line& line) {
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
      parts[half] = sandbox.graph().junk(16, scopeOf(location));
      halves[parts[half].id()] = {location, location == sccLocation ? allBits : halfBits[half]};
    }
    setContents(wave, location, join(parts));
    word = contentsOf(wave, location);
  }
  execute(wave, line.instruction);

  std::vector<Term> results;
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
  line.multiplies = holdsProduct(results);
  std::map<Location, uint32_t> read;
  for (Term variable : variablesOf(results))
    if (auto half = halves.find(variable.id()); half != halves.end())
      read[half->second.location] |= half->second.bits;
  for (auto [location, bits] : read)
    line.reads.push_back({location, bits});
  return sandbox.isExact();
}

/// The value of MaskRule::cases for a term over some masks.
uint8_t casesWithin(Term mask, llvm::ArrayRef<Term> sources) {
  constexpr uint8_t casesOfSource[] = {0xaa, 0xcc, 0xf0};
  if (const Term* source = llvm::find(sources, mask); source != sources.end())
    return casesOfSource[source - sources.begin()];
  switch (mask.op()) {
  case Op::And: return casesWithin(mask[0], sources) | casesWithin(mask[1], sources);
  case Op::Or:
  case Op::Xor: return casesWithin(mask[0], sources) & casesWithin(mask[1], sources);
  case Op::Ite: return casesWithin(mask[1], sources) & casesWithin(mask[2], sources);
  default: return mask.isZero() ? 0xff : 0;
  }
}

std::optional<Location> maskLocationOf(const Machine& machine, const Register& reg) {
  if (isVector(reg) || reg.count != machine.maskWords())
    return std::nullopt;
  return reg.file == RegisterFile::Exec && reg.index == 0 ? execLocation : locationOf(reg);
}

void findScalarMaskRules(const Machine& machine, Line& line) {
  Sandbox sandbox(machine);
  Wave wave = sandbox.wave();
  MaskRule rule;
  std::vector<Term> sources;
  for (const RegisterUse& use : line.description.reads) {
    if (std::optional<Location> source = maskLocationOf(machine, use.reg);
        source && !llvm::is_contained(rule.sources, *source) && sources.size() < 3) {
      rule.sources.push_back(*source);
      wave.set(use.reg, sources.emplace_back(sandbox.graph().junk(machine.target.waveSize, Scope::Wave)));
    }
  }
  execute(wave, line.instruction);
  for (const RegisterUse& use : line.description.writes)
    if (std::optional<Location> result = maskLocationOf(machine, use.reg))
      line.masks.push_back({*result, rule.sources, casesWithin(wave.get(use.reg), sources)});
}

/// A vector instruction leaves the bits of inactive lanes zero.
void findVectorMaskRules(const Machine& machine, Line& line) {
  for (const RegisterUse& use : line.description.writes)
    if (std::optional<Location> result = maskLocationOf(machine, use.reg);
        result && (use.role == OperandRole::LaneMask || result == execLocation))
      line.masks.push_back({*result, {execLocation}, 0xaa});
}

bool isScalarLogic(const Line& line) {
  const Description& description = line.description;
  auto isTracked = [](const RegisterUse& use) {
    return locationOf(use.reg) || use.reg.file == RegisterFile::Exec;
  };
  auto isSimple = [](const Operand& operand) {
    return isPlain(operand) || operand.kind == Operand::Kind::Register;
  };
  return description.unit == ExecutionUnit::Salu && description.branching == Branching::None &&
         !description.writes.empty() &&
         !description.hasAny({Trait::GetPc, Trait::GetRegister, Trait::AnswersLate}) &&
         llvm::all_of(description.reads, isTracked) && llvm::all_of(description.writes, isTracked) &&
         llvm::all_of(line.instruction.operands, isSimple);
}

bool mayReadInactiveLanes(const Description& description) {
  using enum ExecutionUnit;
  return description.isDpp || llvm::is_contained({Matrix, Interpolation, Image}, description.unit) ||
         (description.unit == Lds && description.memory == MemoryClass::None) ||
         description.hasAny(
             {Trait::ReadsLane, Trait::ReadsFirstLane, Trait::WritesLane, Trait::PermutesLanes});
}

bool mayTouchAll(const Line& line) {
  const Description& description = line.description;
  return description.branching == Branching::Call || description.branching == Branching::Trap ||
         (description.branching == Branching::SetPc && !isReturn(line.instruction)) ||
         description.hasAny({Trait::Indexed, Trait::SetsIndexing});
}

void addTouches(std::vector<Touch>& touches, const Register& reg) {
  const uint32_t bits = reg.half == RegisterHalf::Whole ? allBits : halfBits[reg.half == RegisterHalf::High];
  for (Location location : locationsOf({.kind = Operand::Kind::Register, .reg = reg}))
    touches.push_back({location, bits});
}

/// For what cannot be observed: memory, control and cross-lane instructions, and those with no meaning.
void takeFromDescription(Line& line) {
  const Description& description = line.description;
  line.reads.clear();
  line.writes.clear();
  for (const RegisterUse& use : description.reads)
    addTouches(line.reads, use.reg);
  // Three channels of 16 bits fill one register and a half.
  const bool hasFormat = description.isVectorMemory() && description.bytes == 0;
  const bool mayKeepBits =
      description.isVectorAlu() || hasFormat || description.hasAny({Trait::LowHalf, Trait::HighHalf});
  for (const RegisterUse& use : description.writes) {
    addTouches(line.writes, use.reg);
    if (mayKeepBits && use.reg.file == RegisterFile::Vgpr)
      addTouches(line.reads, use.reg);
  }
  if (description.readsScc)
    line.reads.push_back({sccLocation});
  if (description.writesScc)
    line.writes.push_back({sccLocation});
}

void findMeaning(const Machine& machine, const Definition& definition, Line& line) {
  const AluOperation* operation = definition.operation.get();
  if (line.description.isVectorAlu()) {
    findVectorMaskRules(machine, line);
  } else if (isScalarLogic(line)) {
    findScalarMaskRules(machine, line);
    line.isComputable = true;
  }
  if (!operation || !llvm::all_of(line.instruction.operands, isPlain))
    return;
  const bool isExact = !operation->has(Approximate | Disputed | SeesLane | WritesExec);
  if (line.description.isDpp) {
    line.isComputable = isExact && !line.instruction.modifier("fi");
    return;
  }
  line.operation = operation;
  // An instruction that changes nothing is there for some other reason, such as a hazard.
  line.isComputable = isExact && observe(machine, line) && !line.writes.empty();
  line.pure = line.isComputable ? operation : nullptr;
}

Line describeAnew(Machine& machine, const Instruction& instruction) {
  std::optional<Cost> cost = machine.assembler.costOf(instruction.text);
  if (!cost)
    throw Unsupported("LLVM's assembler refuses `" + instruction.text + "`");
  Line line{instruction, describeInstruction(instruction, machine.target), *cost,
            machine.assembler.latencyOf(instruction.text)};
  line.writesExec = line.description.writesFile(RegisterFile::Exec);
  line.crossesLanes = mayReadInactiveLanes(line.description);
  line.knownResults = std::make_shared<Line::KnownResults>();
  const Definition* definition = instructionTable().find(instruction.mnemonic, machine.target);
  try {
    if (definition && instruction.dual.empty() && !mayTouchAll(line))
      findMeaning(machine, *definition, line);
  } catch (const Unsupported&) {
    makeOpaque(line, false);
  }
  if (!line.pure)
    takeFromDescription(line);
  if (mayTouchAll(line))
    makeOpaque(line, true);
  return line;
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

bool holdsProduct(llvm::ArrayRef<Term> terms) {
  return llvm::any_of(postOrder(terms), [](Term each) { return each.is(Op::Mul); });
}

uint32_t bitsTouched(llvm::ArrayRef<Touch> touches, Location location) {
  uint32_t bits = 0;
  for (Touch touch : touches)
    bits |= touch.location == location ? touch.bits : 0;
  return bits;
}

bool feeds(const Line& writer, const Line& reader) {
  return llvm::any_of(writer.writes,
                      [&](Touch write) { return bitsTouched(reader.reads, write.location) != 0; });
}

Line describeLine(Machine& machine, const Instruction& instruction) {
  std::shared_ptr<const Line>& known = machine.described[instruction.text];
  if (!known)
    known = std::make_shared<Line>(describeAnew(machine, instruction));
  Line line = *known;
  line.instruction.line = instruction.line;
  line.instruction.isInline = instruction.isInline;
  return line;
}

void makeOpaque(Line& line, bool touchesAll) {
  line.operation = line.pure = nullptr;
  line.isComputable = false;
  line.touchesAll |= touchesAll;
  takeFromDescription(line);
  if (!line.touchesAll)
    return;
  line.crossesLanes = true;
  line.masks.clear();
  for (Location location = 0; location < locationCount; ++location)
    line.reads.push_back({location});
}

} // namespace wavecheck::superopt
