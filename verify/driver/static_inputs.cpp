#include "verify/driver/static_inputs.h"

#include "codegen/compile/given_code.h"
#include "codegen/compile/macros.h"
#include "codegen/mir/mir_program.h"
#include "codegen/read/device_images.h"
#include "verify/driver/allocated_mir.h"
#include "verify/driver/compiled_program.h"
#include "verify/driver/encodings.h"
#include "verify/static/loose_ends.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Function.h>

#include <set>

namespace wavecheck {
namespace {

using llvm::StringRef;

enum class InputKind { Ir, Mir, Code };

/// A file's name or -x decides, and for a pipe its contents do.
InputKind kindOf(const InputFile& input, const LlcFlags& flags) {
  StringRef path = input.path;
  StringRef bytes = input.bytes;
  if (isCodeObject(bytes) || path.ends_with_insensitive(".s"))
    return InputKind::Code;
  if (isMir(path, flags))
    return InputKind::Mir;
  if (flags.has("x") || path.ends_with(".ll") || path.ends_with(".bc") || bytes.starts_with("BC\xc0\xde"))
    return InputKind::Ir;
  if (looksLikeMir(bytes))
    return InputKind::Mir;
  return bytes.starts_with("define ") || bytes.contains("\ndefine ") ? InputKind::Ir : InputKind::Code;
}

/// The text that MIR was printed as is not kept, so its lines would mean nothing.
std::shared_ptr<const Assembly> numberedByInstruction(const Assembly& printed) {
  auto copy = std::make_shared<Assembly>(printed);
  for (MachineFunction& function : copy->functions)
    for (const auto [index, instruction] : llvm::enumerate(function.instructions))
      instruction.line = index + 1;
  return copy;
}

class FileChecker {
public:
  FileChecker(const InputFile& input, const LlcFlags& flags, const Compiler& compiler,
              const std::vector<std::string>& functions, const StaticListener& listener)
      : input_(input), flags_(flags), compiler_(compiler), functions_(functions), listener_(listener) {}

  void checkIr() const {
    LlcFlags flags = flags_;
    carryOnToCode(flags);
    Program program(input_, flags, compiler_);
    CompiledProgram whole(program);
    for (const llvm::Function* function : program.functions()) {
      if (!wanted(displayName(*function)) ||
          (functions_.empty() && compiler_.isClang() && isUncalledTwin(*function)))
        continue;
      Row row = rowFor(*function, input_.path, flags_, compiler_);
      if (whole.compilation().succeeded() || program.functions().size() == 1) {
        checkCompiled(row, whole, *function);
        continue;
      }
      const llvm::Function* copy = nullptr;
      Program alone = program.only(*function, copy);
      checkCompiled(row, CompiledProgram(alone), *copy);
    }
  }

  /// With no pass named, the MIR is taken as it stands.
  void checkMir() const {
    MirProgram program(input_, flags_, compiler_);
    std::optional<MirOutput> whole;
    if (program.choosesPasses())
      whole = program.run();
    for (const llvm::MachineFunction* function : program.file().functions()) {
      const llvm::Function& source = irFunctionOf(*function);
      if (!wanted(displayName(source)))
        continue;
      std::optional<MirOutput> alone;
      if (whole && !whole->isReadable())
        alone = program.runAlone(*function);
      std::optional<MirOutput>& output = alone ? alone : whole;
      Row row = rowFor(source, input_.path, flags_, compiler_);
      if (output && !output->compilation.succeeded()) {
        refuse(row, failureOf(output->compilation));
        continue;
      }
      attempt(row, [&] {
        auto code = output ? output->codeOf(source.getName()) : program.codeOf(*function);
        const bool isPrinted = !output || code != output->assembly;
        if (isPrinted)
          code = numberedByInstruction(*code);
        WaitContext waits{.eachFlatReachesLds =
                              output ? output->flatAccessesAfter(*function) : flatAccessesOf(*function)};
        Progress progress = output ? progressOf(program, *output) : Progress{};
        // Passes that add nothing which is checked leave the MIR to be taken as it stands.
        if (!output || (!progress.hasWaits && !progress.hasNoOps && !progress.hasAluWaits))
          progress = {.isFinished = progress.isFinished && output};
        check(row, {.assembly = *code,
                    .code = *code->find(source.getName()),
                    .target = program.targetOf(*function),
                    .waits = waits,
                    .progress = progress,
                    .isPrintedMir = isPrinted});
      });
    }
  }

  /// Of a file that holds code for several processors, -mcpu picks one.
  void checkCode() const {
    std::vector<DeviceImage> images = readDeviceImages(input_.bytes, input_.path);
    if (std::string asked = flags_.value("mcpu"); images.size() > 1 && !asked.empty()) {
      std::erase_if(images, [&](const DeviceImage& image) { return image.processor != asked; });
      if (images.empty())
        throw InputError(input_.path + ": it holds no code for " + asked);
    }
    for (const DeviceImage& image : images)
      checkImage(image);
  }

private:
  void checkImage(const DeviceImage& image) const {
    Row row{.file = input_.path, .flags = flags_.text()};
    attempt(row, [&] {
      bool asks64 = StringRef(flags_.features()).contains("+wavefrontsize64");
      Assembly assembly = readCode(expandMacros(image.bytes, input_.path), input_.path,
                                   [&](std::string_view) { return asks64 ? 64 : 0; });
      if (assembly.functions.empty() && assembly.targetId.empty())
        throw InputError(input_.path + ": it holds no instruction");
      row.mcpu = processorOf(assembly);
      std::optional<Target> target;
      std::map<const MachineFunction*, const Instruction*> foreign;
      const LooseEnds looseEnds(assembly);
      for (const MachineFunction& function : assembly.functions) {
        row.function = function.name;
        if (wanted(function.name))
          attempt(row, [&] {
            if (!target) {
              target = targetOf(image, assembly, row.mcpu);
              if (!isCodeObject(image.bytes))
                foreign = findForeign(assembly, *target);
            }
            Target own = *target;
            own.waveSize = statedWaveSize(function).value_or(own.waveSize);
            const auto lacked = foreign.find(&function);
            check(row, {.assembly = assembly,
                        .code = function,
                        .target = own,
                        .isEnteredByCode = looseEnds.isEntered(function),
                        .refusal = lacked == foreign.end() ? looseEnds.of(function)
                                                           : cite(placeOf(*lacked->second)) + ", which " +
                                                                 row.mcpu + " does not have"});
          });
      }
    });
  }

  /// A function that states no wave size has that of the file's kernels, if they agree.
  Target targetOf(const DeviceImage& image, const Assembly& assembly, const std::string& processor) const {
    std::string features = llvm::join(image.settings, ",") + "," + flags_.features();
    Target target = describeTarget("amdgcn", processor, StringRef(features).trim(','));
    target.llvmRelease = compiler_.release();
    std::set<unsigned> sizes;
    for (const MachineFunction& function : assembly.functions)
      if (std::optional<unsigned> size = statedWaveSize(function))
        sizes.insert(*size);
    if (sizes.size() == 1 && !StringRef(features).contains("wavefrontsize"))
      target.waveSize = *sizes.begin();
    return target;
  }

  bool wanted(const std::string& name) const {
    return functions_.empty() ||
           llvm::any_of(functions_, [&](const std::string& asked) { return goesBy(name, asked); });
  }

  std::string processorOf(const Assembly& assembly) const {
    StringRef id = assembly.targetId;
    // Features follow after `:`, or before code object 4 after `+`.
    StringRef stated = id.substr(id.find("gfx")).take_until([](char c) { return c == ':' || c == '+'; });
    checkSameProcessor(input_.path, stated.str(), flags_.value("mcpu"));
    std::string processor = flags_.value("mcpu", stated);
    if (processor.empty())
      throw InputError(input_.path + ": it names no processor, so -mcpu must");
    return processor;
  }

  static std::optional<unsigned> statedWaveSize(const MachineFunction& function) {
    if (auto narrow = function.settings.find(".amdhsa_wavefront_size32"); narrow != function.settings.end())
      return narrow->second ? 32 : 64;
    if (auto size = function.settings.find("pal.wavefront_size"); size != function.settings.end())
      return size->second == 32 ? 32 : 64;
    return std::nullopt;
  }

  void checkCompiled(const Row& row, const CompiledProgram& compiled, const llvm::Function& function) const {
    if (!compiled.compilation().succeeded())
      return refuse(row, failureOf(compiled.compilation()));
    attempt(row, [&] {
      Subject subject = compiled.subject(function);
      const MachineFunction* code = subject.assembly.find(function.getName());
      if (!code)
        throw Unsupported("function that is missing from the assembly");
      check(row, {subject.assembly, *code, subject.target, &function, waitContextOf(function)});
    });
  }

  void check(const Row& row, StaticSubject subject) const {
    subject.isLint = true;
    listener_(row, &subject);
  }

  void refuse(Row row, const Result& result) const {
    row.result = result;
    listener_(row, nullptr);
  }

  void attempt(const Row& row, llvm::function_ref<void()> job) const {
    try {
      job();
    } catch (const Unsupported& error) {
      refuse(row, {.verdict = Verdict::Unsupported, .reason = error.what()});
    }
  }

  const InputFile& input_;
  const LlcFlags& flags_;
  const Compiler& compiler_;
  const std::vector<std::string>& functions_;
  const StaticListener& listener_;
};

} // namespace

void forEachStaticSubject(const InputFile& input, const LlcFlags& flags, const Compiler& compiler,
                          const std::vector<std::string>& functions, const StaticListener& listener) {
  FileChecker checker(input, flags, compiler, functions, listener);
  switch (kindOf(input, flags)) {
  case InputKind::Ir: return checker.checkIr();
  case InputKind::Mir: return checker.checkMir();
  case InputKind::Code: return checker.checkCode();
  }
}

} // namespace wavecheck
