#include "codegen/mir/mir_program.h"

#include "codegen/mir/newer_mir.h"
#include "codegen/spelling/newer_ir.h"
#include "codegen/target/release.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>

namespace wavecheck {
namespace {

/// Runs `job` in a child, where LLVM may abort. A failure is thrown as an Error with a one-line cause.
template <class Error>
std::string guarded(const std::string& place, const std::function<std::string()>& job) {
  constexpr char returned = '+';
  ChildResult child = runIsolated(
      [&] {
        try {
          return returned + job();
        } catch (const std::runtime_error& error) {
          return '-' + std::string(error.what());
        }
      },
      {});
  if (child.ending == Ending::Returned && child.output[0] == returned)
    return child.output.substr(1);
  if (child.ending == Ending::Returned)
    throw Error(child.output.substr(1));
  llvm::StringRef errors = child.errors;
  llvm::StringRef complaint = errors.split("*** Bad machine code: ").second.split(" ***").first;
  llvm::StringRef function = errors.split("- function:").second.ltrim().split('\n').first;
  if (llvm::StringRef first = errors.split('\n').first; first.consume_front("error: "))
    throw Error(first.str());
  throw Error(place + (complaint.empty() ? compilationFrom(child).message
                                         : ("invalid MIR in " + function + ": " + complaint).str()));
}

/// LLVM's YAML reader does not know the closing `...` without a line break after it.
std::string withFinalNewline(std::string text) {
  return text.ends_with('\n') ? std::move(text) : text + '\n';
}

MirFile parse(const std::string& text, const std::string& path, const LlcFlags& flags, unsigned release,
              std::string* translated = nullptr) {
  bool namesTriple = flags.has("mtriple") || flags.has("march");
  MirTarget target{namesTriple ? tripleOf(flags, "") : "", flags.value("mcpu"), flags.features()};
  auto parseTranslated = [&](const std::string& plain) {
    // LLVM verifies what it parses, and aborts if that fails.
    guarded<InputError>(path + ": ",
                        [&] { return std::to_string(MirFile(plain, path, target).functions().size()); });
    return MirFile(plain, path, target);
  };
  return readMirOf(release, text, path, parseTranslated, translated);
}

LlcFlags withProcessorOf(const InputFile& input, LlcFlags flags) {
  takeProcessorFromTriple(flags,
                          llvm::StringRef(input.bytes).split("  target triple = \"").second.split('"').first);
  return flags;
}

/// The flags that become function attributes reach the parser through LLVM's options. For a release that does
/// not read later ones' MIR, `input` is left translated.
MirFile parseInput(InputFile& input, const LlcFlags& flags, unsigned release) {
  LlcFlags relevant;
  for (const LlcFlags::Flag& flag : flags.all())
    if (llvm::StringRef(flag.name).contains("fp-math") || flag.name == "amdhsa-code-object-version")
      if (isKnownToLinkedLlc(flag.name))
        relevant.add(flag);
  setLlvmOptions(relevant);
  MirFile file = parse(withFinalNewline(input.bytes), input.path, flags, release,
                       hasChange(release, Change::NewerSyntax) ? nullptr : &input.bytes);
  if (file.functions().empty())
    throw InputError(input.path + ": it holds no machine function");
  return file;
}

std::shared_ptr<const Assembly> printed(MirFile& file, const llvm::MachineFunction& function) {
  if (stageOf(function) != MirStage::Allocated)
    throw Unsupported("virtual registers");
  std::string text = guarded<Unsupported>("MIR that LLVM cannot print: ",
                                          [&] { return std::move(file).printAssembly(function); });
  return std::make_shared<Assembly>(readAssembly(text, "the printed MIR"));
}

bool listsPass(const LlcFlags& flags, llvm::StringRef pass) {
  return llvm::any_of(flags.all(), [&](const LlcFlags::Flag& flag) {
    return llvm::is_contained({"run-pass", "passes", "p"}, llvm::StringRef(flag.name)) &&
           llvm::StringRef(flag.value.value_or("")).contains(pass);
  });
}

/// Counts from 1 through the backend's last passes, and gives 0 for an earlier one.
size_t positionOf(llvm::StringRef pass) {
  static constexpr llvm::StringRef lastPasses[] = {
      "si-insert-waitcnts",   "si-mode-register",   "si-insert-hard-clauses",   "si-late-branch-lowering",
      "si-pre-emit-peephole", "post-RA-hazard-rec", "amdgpu-wait-sgpr-hazards", "amdgpu-insert-delay-alu",
      "branch-relaxation",    "livedebugvalues"};
  const llvm::StringRef* found = llvm::find(lastPasses, pass.split(',').first);
  return found == std::end(lastPasses) ? 0 : found - lastPasses + 1;
}

} // namespace

bool isMir(std::string_view path, const LlcFlags& flags) {
  return flags.has("x") ? flags.value("x") == "mir" : llvm::StringRef(path).ends_with_insensitive(".mir");
}

bool looksLikeMir(std::string_view bytes) { return llvm::StringRef(bytes).contains("\nbody:"); }

const llvm::MachineFunction& MirOutput::functionNamed(std::string_view name) const {
  if (const llvm::MachineFunction* function = mir ? mir->find(name) : nullptr) {
    refuseIfUnreadable(irFunctionOf(*function));
    return *function;
  }
  if (assembly && assembly->find(name))
    throw Unsupported("virtual registers");
  throw Unsupported(unreadable.empty() ? "function that is missing from the output" : unreadable);
}

std::vector<bool> MirOutput::flatAccessesAfter(const llvm::MachineFunction& input) const {
  llvm::StringRef name = irFunctionOf(input).getName();
  if (!assembly || !assembly->find(name))
    return flatAccessesOf(functionNamed(name));
  if (stageOf(input) == MirStage::Generic)
    return {};
  bool allReachLds = !llvm::is_contained(flatAccessesOf(input), false);
  std::vector<bool> accesses(assembly->find(name)->instructions.size(), allReachLds);
  return accesses;
}

std::shared_ptr<const Assembly> MirOutput::codeOf(std::string_view name) {
  if (assembly && assembly->find(name))
    return assembly;
  const llvm::MachineFunction& function = functionNamed(name);
  return printed(*mir, function);
}

MirProgram::MirProgram(InputFile input, LlcFlags flags, Compiler compiler)
    : input_(std::move(input)), flags_(withProcessorOf(input_, std::move(flags))),
      compiler_(std::move(compiler)), file_(parseInput(input_, flags_, compiler_.release())) {}

bool MirProgram::endsInCode() const {
  return llvm::none_of(std::array{"run-pass", "passes", "p", "stop-after", "stop-before"},
                       [&](const char* name) { return flags_.has(name); });
}

bool MirProgram::choosesPasses() const {
  return !endsInCode() || flags_.has("start-before") || flags_.has("start-after");
}

bool MirProgram::hasRun(std::string_view pass, const MirOutput& output) const {
  size_t position = positionOf(pass);
  return output.assembly || listsPass(flags_, pass) || positionOf(flags_.value("stop-before")) > position ||
         positionOf(flags_.value("stop-after")) >= position;
}

Target MirProgram::targetOf(const llvm::MachineFunction& function) const {
  return wavecheck::targetOf(irFunctionOf(function), flags_, compiler_.release());
}

std::shared_ptr<const Assembly> MirProgram::codeOf(const llvm::MachineFunction& function) {
  return printed(file_, function);
}

MirOutput MirProgram::run() const { return runOn(withFinalNewline(input_.bytes)); }

MirOutput MirProgram::take(const InputFile& given) const {
  MirOutput output{{.output = given.bytes}};
  try {
    if (looksLikeMir(given.bytes))
      output.mir = parse(withFinalNewline(given.bytes), given.path, flags_, compiler_.release());
    else
      output.assembly = std::make_shared<Assembly>(readCode(given.bytes, given.path));
  } catch (const Unsupported& error) {
    output.unreadable = error.what();
  }
  return output;
}

MirOutput MirProgram::runAlone(const llvm::MachineFunction& function) {
  std::string alone =
      guarded<InputError>(input_.path + ": ", [&] { return std::move(file_).extract(function); });
  return runOn(spellMirForRelease(alone, compiler_.release()));
}

MirOutput MirProgram::runOn(const std::string& text) const {
  LlcFlags flags = flags_;
  flags.set("x", "mir");
  // Releases differ in their YAML fields. This leaves out those that have their default value.
  if (compiler_.release() != linkedRelease)
    flags.set("simplify-mir");
  if (flags.value("filetype") == "null")
    flags.erase("filetype");
  if (!flags.has("march"))
    flags.set("mtriple", file_.module().getTargetTriple().str());
  MirOutput output{compiler_.runLlc({input_.path, text}, flags)};
  try {
    if (output.compilation.succeeded() && endsInCode())
      output.assembly =
          std::make_shared<Assembly>(readCode(output.compilation.output, "the compiler's output"));
    else if (output.compilation.succeeded())
      output.mir = parse(output.compilation.output, "the compiler's output", flags, compiler_.release());
  } catch (const std::runtime_error& error) {
    output.unreadable = error.what();
  }
  return output;
}

} // namespace wavecheck
