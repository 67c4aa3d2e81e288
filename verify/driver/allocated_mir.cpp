#include "verify/driver/allocated_mir.h"

#include "support/errors.h"
#include "verify/comparisons/code_comparison.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace wavecheck {
namespace {

using llvm::StringRef;

/// Moving VCC onto itself only refreshes VCCZ.
bool refreshesVccz(const Instruction& instruction) {
  const std::vector<Operand>& operands = instruction.operands;
  return hasTrait(instruction, {Trait::Move}) && operands.size() == 2 &&
         operands[0].reg.file == RegisterFile::Vcc && operands[0].reg == operands[1].reg;
}

bool onlyTimes(const Instruction& instruction) {
  using enum Trait;
  return hasTrait(instruction, {CounterWait, DependencyWait, EventWait, Nop, Clause, DelayHint}) ||
         refreshesVccz(instruction) || StringRef(instruction.text).contains("MSG_DEALLOC_VGPRS");
}

bool anyHas(const MachineFunction& function, Trait trait) {
  return llvm::any_of(function.instructions,
                      [&](const Instruction& each) { return hasTrait(each, {trait}); });
}

/// The instructions that compute something, with each label as the place among them that it stands for.
std::vector<std::string> withoutTiming(const MachineFunction& function) {
  std::vector<size_t> placeOf{0};
  for (const Instruction& instruction : function.instructions)
    placeOf.push_back(placeOf.back() + !onlyTimes(instruction));
  std::vector<std::string> texts;
  for (const Instruction& instruction : function.instructions) {
    auto label = instruction.operands.size() == 1 ? function.labels.find(instruction.operands[0].name)
                                                  : function.labels.end();
    if (label != function.labels.end())
      texts.push_back(instruction.mnemonic + " " + std::to_string(placeOf[label->second]));
    else if (!onlyTimes(instruction))
      texts.push_back(instruction.text);
  }
  return texts;
}

bool mentions(const MachineFunction& function, llvm::function_ref<bool(const Register&)> matches) {
  return llvm::any_of(function.instructions, [&](const Instruction& instruction) {
    return llvm::any_of(instruction.operands, [&](const Operand& operand) {
      return operand.kind == Operand::Kind::Register && matches(operand.reg);
    });
  });
}

bool usesStack(const MachineFunction& function) {
  return mentions(function, [](const Register& reg) {
    return reg == Register{.index = 32} || reg == Register{.index = 33};
  });
}

/// A function in which a return ends the program. MIR tests end either way, whatever their convention.
struct Ended {
  MachineFunction function;
  bool returns = false;

  explicit Ended(MachineFunction original) : function(std::move(original)) {
    for (Instruction& instruction : function.instructions)
      if (isReturn(instruction)) {
        instruction = {.mnemonic = "s_endpgm", .text = instruction.text, .line = instruction.line};
        returns = true;
      }
  }
};

Launch launchOf(Graph& graph, const MirInterface& interface) {
  Launch launch = plainLaunch(graph);
  launch.floatMode = graph.constant(8, interface.floatMode);
  launch.ieeeMode = interface.ieeeMode;
  launch.dx10Clamp = interface.dx10Clamp;
  // No private memory is the function's own, so all of it is compared.
  launch.stackPointer = graph.constant(32, 0xfffffff0);
  return launch;
}

CodeInterface interfaceOf(const MirInterface& stated, const Ended& before) {
  CodeInterface interface{.inputs = stated.liveIns,
                          .vectorInputs = anyHas(before.function, Trait::Single) ? Hint::Kind::Float
                                                                                 : Hint::Kind::Integer,
                          .sccIsOutput = stated.sccIsResult,
                          .sourceFinishes = true};
  for (const Register& reg : stated.results)
    interface.outputs.push_back({reg});
  if (before.returns)
    interface.outputs.push_back({returnAddressRegister});
  return interface;
}

/// Whether two words differ only as two NaNs can: as f32, as the high word of f64, or as f16 in either half.
bool differAsNaNs(uint64_t a, uint64_t b) {
  auto bothExceed = [&](unsigned shift, uint64_t magnitude, uint64_t infinity) {
    return (a >> shift & magnitude) > infinity && (b >> shift & magnitude) > infinity;
  };
  auto halfAgrees = [&](unsigned shift) {
    return ((a ^ b) >> shift & 0xffff) == 0 || bothExceed(shift, 0x7fff, 0x7c00);
  };
  return bothExceed(0, 0x7fffffff, 0x7f800000) || bothExceed(0, 0x7fffffff, 0x7ff00000) ||
         (halfAgrees(0) && halfAgrees(16));
}

/// Passes may swap the operands of float instructions, and with them which NaN comes out.
bool restsOnNaNs(const Counterexample& counterexample, const MachineFunction& code) {
  bool hasFloats = anyHas(code, Trait::ReadsMode);
  return hasFloats &&
         llvm::any_of(llvm::zip(counterexample.expected.elements, counterexample.actual.elements),
                      [](const auto& pair) {
                        const uint64_t a = std::get<0>(pair).bits.getLimitedValue(),
                                       b = std::get<1>(pair).bits.getLimitedValue();
                        return a >> 32 != b >> 32 ? differAsNaNs(a >> 32, b >> 32)
                                                  : a != b && differAsNaNs(a, b);
                      });
}

/// Each side has its own values for what the hardware leaves unspecified. A difference counts only if it
/// stays when they are all zero.
bool restsOnUnspecifiedBits(Comparison& comparison, Witness witness) {
  size_t erased =
      std::erase_if(witness.inputs, [](const auto& input) { return input.first.starts_with("junk"); });
  return erased != 0 && replay(comparison, witness).result.verdict != Verdict::Miscompile;
}

Result compareValues(const AllocatedMir& mir, const CheckOptions& options) {
  const MachineFunction& before = *mir.before.find(mir.name);
  if (const std::optional<std::string>& why = mir.after.find(mir.name)->unreadable)
    throw Unsupported(*why);
  if (withoutTiming(before) == withoutTiming(*mir.after.find(mir.name)))
    return {.verdict = Verdict::Proved, .method = "normalise"};
  const MirInterface interface = mir.interface();
  const Ended first(before), second(*mir.after.find(mir.name));
  const MachineCode source(first.function, mir.before), target(second.function, mir.after);
  if (first.returns != second.returns)
    throw Unsupported("a return that the passes added or removed");
  if (usesStack(second.function) && !usesStack(first.function))
    throw Unsupported("a stack frame that the passes added");
  Graph graph(mir.target.waveSize);
  CodeComparison comparison(mir.target, launchOf(graph, interface), source, target,
                            interfaceOf(interface, first));
  Result result = decide(comparison, options);
  if (result.verdict != Verdict::Miscompile)
    return result;
  std::string freedom = interface.freedom;
  if (result.counterexample && restsOnUnspecifiedBits(comparison, result.counterexample->witness))
    freedom = "unspecified bits";
  if (result.counterexample && restsOnNaNs(*result.counterexample, before))
    freedom = "which NaN comes out";
  if (!freedom.empty()) {
    result.verdict = Verdict::Inconclusive;
    result.reason = "the difference may rest on " + freedom;
  }
  return result;
}

Result checkAsAssembly(const AllocatedMir& mir, const CheckOptions& options) {
  try {
    Result result = compareValues(mir, options);
    if (result.verdict <= Verdict::Tested)
      result.assumes.emplace_back("pseudo-expansion");
    return result;
  } catch (const std::runtime_error& error) {
    // An instruction that the model finds malformed is LLVM's print of the MIR, and no line of the user's.
    return {.verdict = Verdict::Unsupported, .reason = error.what()};
  }
}

Result checkValues(const AllocatedMir& mir, const CheckOptions& options) {
  if (mir.prefersMir)
    return mir.checkAsMir();
  Result result = checkAsAssembly(mir, options);
  if (!mir.checkAsMir || (result.verdict != Verdict::Unsupported && result.verdict != Verdict::Inconclusive))
    return result;
  const Result other = mir.checkAsMir();
  return other.verdict == Verdict::Unsupported && result.verdict == Verdict::Inconclusive ? result : other;
}

} // namespace

Progress progressOf(const MirProgram& program, const MirOutput& output) {
  return {.hasWaits = program.hasRun("si-insert-waitcnts", output),
          .hasNoOps = program.hasRun("post-RA-hazard-rec", output),
          .hasAluWaits = program.hasRun("amdgpu-wait-sgpr-hazards", output),
          .isFinished = output.assembly != nullptr};
}

Result checkAllocatedMir(const AllocatedMir& mir, const CheckOptions& options) {
  return withStaticChecks(
      {mir.after, *mir.after.find(mir.name), mir.target, nullptr, mir.waits, mir.progress},
      [&] { return checkValues(mir, options); });
}

} // namespace wavecheck
