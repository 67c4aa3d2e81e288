#include "verify/driver/ir_units.h"

#include "codegen/mir/mir_program.h"
#include "codegen/spelling/newer_ir.h"
#include "verify/comparisons/given_inputs.h"
#include "verify/core/comparison.h"
#include "verify/driver/compiled_program.h"
#include "verify/driver/each_pass.h"
#include "verify/driver/ir_check.h"
#include "verify/driver/replay_command.h"
#include "verify/driver/row_pool.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

namespace wavecheck {
namespace {

/// Takes out what the backend's passes write for later ones, in words that mean something else in IR. `align`
/// on a buffer intrinsic's resource is that of the access, and llvm.donothing only keeps a variable in use.
void dropNotesToBackend(llvm::Module& module) {
  for (llvm::Function& function : module)
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
      auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
      if (!call)
        continue;
      for (const llvm::Use& argument : call->args())
        if (argument->getType() ==
            llvm::PointerType::get(module.getContext(), llvm::AMDGPUAS::BUFFER_RESOURCE))
          call->removeParamAttr(argument.getOperandNo(), llvm::Attribute::Alignment);
      if (call->getIntrinsicID() == llvm::Intrinsic::donothing && call->getOperandBundle("ExplicitUse"))
        call->eraseFromParent();
    }
}

class IrChecker {
public:
  IrChecker(const Unit& unit, const Program& program, const VerifyOptions& options)
      : unit_(unit), program_(program), options_(options),
        whole_(options.code ? OptimizedProgram(program, *options.code)
                            : OptimizedProgram(program, unit.opt->program)) {}

  const OptimizedProgram& whole() const { return whole_; }

  Row emptyRow(const llvm::Function& function) const {
    Row row = rowFor(function, program_.input().path, program_.flags(), program_.compiler());
    row.llc = unit_.opt ? unit_.opt->program.name() : "";
    return row;
  }

  Row check(const llvm::Function& function, const CheckOptions& check) const {
    if (whole_.compilation().succeeded() || program_.functions().size() == 1)
      return checkIn(program_, whole_, function, check);
    const llvm::Function* copy = nullptr;
    const Program alone = program_.only(function, copy);
    return checkIn(alone, OptimizedProgram(alone, unit_.opt->program), *copy, check);
  }

  /// Whether opt fails on the whole module, and on none of these functions alone.
  bool failsOnlyAsWhole(llvm::ArrayRef<const llvm::Function*> functions) const {
    return !whole_.compilation().succeeded() && llvm::all_of(functions, [&](const llvm::Function* function) {
      const llvm::Function* copy = nullptr;
      return OptimizedProgram(program_.only(*function, copy), unit_.opt->program).compilation().succeeded();
    });
  }

private:
  Row checkIn(const Program& program, const OptimizedProgram& optimized, const llvm::Function& function,
              const CheckOptions& check) const {
    Row row = emptyRow(function);
    const double start = processorSeconds();
    try {
      if (optimized.compilation().succeeded())
        judge(program, optimized.subject(function), check, row);
      else
        row.result = failureOf(optimized.compilation());
    } catch (const Unsupported& error) {
      row.result = {.verdict = Verdict::Unsupported, .reason = error.what()};
    }
    row.seconds = processorSeconds() - start;
    return row;
  }

  void judge(const Program& program, IrSubject subject, const CheckOptions& check, Row& row) const {
    subject.knowledge = check.knowledge.get();
    row.result = checkIrFunction(subject, check);
    if (options_.wantListings || row.result.counterexample) {
      llvm::raw_string_ostream(row.source) << subject.before;
      llvm::raw_string_ostream(row.assembly) << subject.after;
    }
    if (!row.result.counterexample)
      return;
    Graph graph(subject.target.waveSize);
    row.replay = replayCommand(unit_, options_, row, *compareIr(graph, subject));
    if (options_.eachPass && row.result.verdict == Verdict::Miscompile && !options_.code) {
      CheckOptions again = check;
      again.firstInputs = {row.result.counterexample->witness};
      row.culprit = firstWrongOptPass(program, unit_.opt->program, subject.before, again);
    }
  }

  const Unit& unit_;
  const Program& program_;
  const VerifyOptions& options_;
  OptimizedProgram whole_;
};

} // namespace

bool endsInIr(const Unit& unit, const std::optional<InputFile>& code) {
  return !isMir(unit.path, unit.flags) && (code ? isIr(*code) : unit.opt && unit.opt->isLast);
}

OptimizedProgram::OptimizedProgram(const Program& program, const Optimizer& optimizer)
    : program_(program), compilation_(optimizer.run(program.input(), program.flags(),
                                                    program.module().getTargetTriple().str())) {
  try {
    if (compilation_.succeeded())
      read({"the output of opt", compilation_.output});
  } catch (const InputError& error) {
    unreadable_ = error.what();
  }
}

OptimizedProgram::OptimizedProgram(const Program& program, const InputFile& output)
    : program_(program), compilation_{.output = output.bytes} {
  read(output);
}

OptimizedProgram::OptimizedProgram(OptimizedProgram&&) noexcept = default;
OptimizedProgram::~OptimizedProgram() = default;

void OptimizedProgram::read(const InputFile& output) {
  LlcFlags flags = program_.flags();
  flags.set("mtriple", program_.module().getTargetTriple().str());
  module_ = parseModule(program_.compiler().readable(output), flags, program_.module().getContext(),
                        program_.compiler().release());
  // An output that has the flags as attributes already must not be given the features twice.
  if (llvm::any_of(*module_,
                   [](const llvm::Function& each) { return each.hasFnAttribute("target-features"); }))
    flags.erase("mattr");
  applyFlags(*module_, flags);
  dropNotesToBackend(*module_);
}

const llvm::Function* OptimizedProgram::find(const llvm::Function& function) const {
  const llvm::Function* named = module_->getFunction(function.getName());
  for (const llvm::Function& other : module_->getFunctionDefs())
    if (!function.hasName() && !other.hasName() && displayName(other) == displayName(function))
      named = &other;
  return named && !named->isDeclaration() ? named : nullptr;
}

bool OptimizedProgram::wasRemoved(const llvm::Function& function) const { return module_ && !find(function); }

IrSubject OptimizedProgram::subject(const llvm::Function& function) const {
  if (!module_)
    throw Unsupported(unreadable_);
  const llvm::Function* after = find(function);
  if (!after)
    throw Unsupported("function that is missing from the output");
  refuseIfUnreadable(*after);
  return {function, *after, program_.targetOf(function)};
}

void verifyIr(const Unit& unit, const VerifyOptions& options, const JobSlots& slots, const Send& sendCode,
              const Send& sendRemoved, const Send& sendRow) {
  const Program program = unit.program(options.compiler, std::nullopt);
  std::vector<const llvm::Function*> functions;
  for (const std::string& name : options.functions)
    llvm::append_range(functions, program.findAll(name));
  if (options.functions.empty())
    functions = options.allFunctions ? program.functions() : unit.mainFunctions(program);
  else if (functions.empty())
    return;
  if (options.check.knowledge)
    checkArgumentNames(*options.check.knowledge, functions);

  const IrChecker checker(unit, program, options);
  const Compilation& compilation = checker.whole().compilation();
  if (options.wantCode && compilation.succeeded())
    sendCode(compilation.output);
  std::erase_if(functions, [&](const llvm::Function* function) {
    const bool removed = options.functions.empty() && function->isDiscardableIfUnused() &&
                         checker.whole().wasRemoved(*function);
    if (removed)
      sendRemoved(displayName(*function));
    return removed;
  });
  if (functions.empty() && !compilation.succeeded())
    throw InputError(unit.path + ": " + compilation.message);

  const bool blamesFirst = options.functions.empty() && checker.failsOnlyAsWhole(functions);
  const auto check = [&](size_t item, const CheckOptions& check) {
    if (item != 0 || !blamesFirst)
      return checker.check(*functions[item], check);
    Row row = checker.emptyRow(*functions[item]);
    row.result = failureOf(compilation);
    row.result.reason = "only with the whole module: " + row.result.reason;
    return row;
  };
  checkInWorkers(
      {[&](size_t item) { return checker.emptyRow(*functions[item]); }, check, options.claimFolder}, 0,
      functions.size(), options.check, slots, sendRow);
}

} // namespace wavecheck
