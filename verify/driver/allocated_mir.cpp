#include "verify/driver/allocated_mir.h"

#include "semantics/isa/walker.h"
#include "support/errors.h"
#include "verify/core/comparison.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace wavecheck {
namespace {

using llvm::StringRef;

constexpr Register returnAddress{RegisterFile::Sgpr, 30, 2};

bool onlyTimes(const Instruction& instruction) {
  StringRef mnemonic = instruction.mnemonic;
  // Moving VCC onto itself only refreshes VCCZ.
  if (instruction.text == "s_mov_b64 vcc, vcc" || instruction.text == "s_mov_b32 vcc_lo, vcc_lo")
    return true;
  return mnemonic.starts_with("s_wait") ||
         llvm::is_contained({"s_nop", "v_nop", "s_clause", "s_delay_alu"}, mnemonic) ||
         StringRef(instruction.text).contains("MSG_DEALLOC_VGPRS");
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
      if (instruction.mnemonic == "s_setpc_b64" && instruction.operands.at(0).reg == returnAddress) {
        instruction = {.mnemonic = "s_endpgm", .text = instruction.text, .line = instruction.line};
        returns = true;
      }
  }
};

class CodeComparison final : public Comparison {
public:
  CodeComparison(Graph& graph, const AllocatedMir& mir)
      : mir_(mir), launch_(plainLaunch(graph)), before_(*mir.before.find(mir.name)),
        after_(*mir.after.find(mir.name)), source_(before_.function, mir.before),
        target_(after_.function, mir.after), results_(mir.interface.results) {
    if (before_.returns != after_.returns)
      throw Unsupported("a return that the passes added or removed");
    if (usesStack(after_.function) && !usesStack(before_.function))
      throw Unsupported("a stack frame that the passes added");
    if (before_.returns)
      results_.push_back(returnAddress);
    launch_.floatMode = graph.constant(8, mir.interface.floatMode);
    launch_.ieeeMode = mir.interface.ieeeMode;
    launch_.dx10Clamp = mir.interface.dx10Clamp;
    launch_.usesFlatPointers = true;
    // No private memory is the function's own, so all of it is compared.
    launch_.stackPointer = graph.constant(32, 0xfffffff0);
    declareInputs();
  }

  const Launch& launch() const override { return launch_; }
  const std::vector<Described>& arguments() const override { return arguments_; }

  Outcome runSource(Effects& effects) override {
    MachineExit exit = run(source_, effects);
    effects.undefinedIf(~exit.finished);
    return outcomeOf(exit.wave);
  }

  Outcome runTarget(Effects& effects) override {
    MachineExit exit = run(target_, effects);
    Outcome outcome = outcomeOf(exit.wave);
    if (Term yes = launch_.graph->boolean(true); exit.finished != yes)
      outcome.preserved.push_back({"end of the program", yes, exit.finished, yes});
    return outcome;
  }

private:
  /// A Wave takes each register on entry to be the input of its name, so these give them hints for testing.
  void declareInputs() {
    bool hasFloats = llvm::any_of(before_.function.instructions, [](const Instruction& instruction) {
      return StringRef(instruction.mnemonic).ends_with("_f32");
    });
    for (const auto* registers : {&mir_.interface.liveIns, &source_.registers()})
      for (Register reg : *registers) {
        reg.half = RegisterHalf::Whole;
        std::string name = registerName(reg);
        if ((reg.file != RegisterFile::Sgpr && !isVector(reg)) ||
            llvm::any_of(arguments_, [&](const Described& argument) { return argument.name == name; }))
          continue;
        Hint hint{hasFloats && isVector(reg) ? Hint::Kind::Float : Hint::Kind::Integer};
        Term input = launch_.graph->input(name, 32, isVector(reg) ? Scope::Lane : Scope::Wave, hint);
        arguments_.push_back({name, "i32", {input}, {std::nullopt}});
      }
  }

  MachineExit run(const MachineCode& code, Effects& effects) const {
    Wave entry(mir_.target, launch_, effects);
    for (const Register& reg : results_)
      entry.declare(reg);
    return code.run(entry, {.mayRunOffEnd = true});
  }

  Outcome outcomeOf(const Wave& wave) const {
    Outcome outcome;
    std::vector<std::string> names;
    std::vector<std::string> types;
    auto add = [&](std::string name, Term bits) {
      names.push_back(std::move(name));
      types.push_back("i" + std::to_string(bits.width()));
      outcome.result.elements.push_back(bits);
      outcome.result.formats.emplace_back();
    };
    for (const Register& reg : results_)
      add(registerName(reg), isVector(reg) ? given(launch_.active(), wave.get(reg)) : wave.get(reg));
    if (mir_.interface.sccIsResult)
      add("scc", wave.scc());
    outcome.result.name = names.empty() ? "result" : llvm::join(names, ", ");
    outcome.result.type = types.size() == 1 ? types[0] : "{" + llvm::join(types, ", ") + "}";
    return outcome;
  }

  const AllocatedMir& mir_;
  Launch launch_;
  Ended before_;
  Ended after_;
  MachineCode source_;
  MachineCode target_;
  std::vector<Register> results_;
  std::vector<Described> arguments_;
};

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

std::vector<uint64_t> numbersIn(StringRef hex) {
  std::vector<uint64_t> numbers;
  for (StringRef item : llvm::drop_begin(llvm::split(hex, "0x")))
    if (uint64_t number = 0; !item.consumeInteger(16, number))
      numbers.push_back(number);
  return numbers;
}

/// Passes may swap the operands of float instructions, and with them which NaN comes out.
bool restsOnNaNs(const Counterexample& counterexample, const MachineFunction& code) {
  bool hasFloats = llvm::any_of(code.instructions, [](const Instruction& instruction) {
    StringRef mnemonic = instruction.mnemonic;
    return mnemonic.contains("_f16") || mnemonic.contains("_f32") || mnemonic.contains("_f64");
  });
  std::vector<uint64_t> expected = numbersIn(counterexample.expected.hex);
  std::vector<uint64_t> actual = numbersIn(counterexample.actual.hex);
  return hasFloats && llvm::any_of(llvm::zip(expected, actual), [](const auto& pair) {
           auto [a, b] = pair;
           return a >> 32 != b >> 32 ? differAsNaNs(a >> 32, b >> 32) : a != b && differAsNaNs(a, b);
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
  Graph graph(mir.target.waveSize);
  CodeComparison comparison(graph, mir);
  Result result = decide(comparison, options);
  if (result.verdict != Verdict::Miscompile)
    return result;
  std::string freedom = mir.interface.freedom;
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

Result checkValues(const AllocatedMir& mir, const CheckOptions& options) {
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
