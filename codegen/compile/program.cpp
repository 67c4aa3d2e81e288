#include "codegen/compile/program.h"

#include "codegen/compile/clang_command.h"
#include "codegen/spelling/for_release.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace wavecheck {
namespace {

std::vector<std::string> filesUnder(const std::string& folder, bool orSources) {
  namespace fs = llvm::sys::fs;
  std::vector<std::string> files;
  std::vector<std::string> sources;
  std::error_code error;
  fs::recursive_directory_iterator entry(folder, error, /*follow_symlinks=*/false);
  for (; !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    const std::string& path = entry->path();
    bool isIr = llvm::is_contained({".ll", ".bc", ".mir"}, llvm::sys::path::extension(path).lower());
    // Reading a pipe would wait for ever. A broken link is kept, to be reported.
    if ((isIr || (isKernelSource(path) && !mayBeHip(path))) &&
        (fs::is_regular_file(path) || !fs::exists(path)))
      (isIr ? files : sources).push_back(path);
  }
  if (error)
    throw InputError(folder + ": " + error.message());
  if (files.empty() && orSources)
    files = std::move(sources);
  if (files.empty())
    throw InputError(folder + ": the folder holds no .ll, .bc" +
                     (orSources ? ", .mir, .hip or .cl file" : " or .mir file"));
  llvm::sort(files);
  return files;
}

/// An external llc may have a feature that LLVM 22 lacks, and whose effect is then unknown.
void refuseUnknownFeatures(const LlcFlags& flags) {
  try {
    describeTarget("amdgcn", "gfx1100", flags.features());
  } catch (const InputError& error) {
    throw Unsupported(error.what());
  }
}

} // namespace

Program::Program(InputFile input, LlcFlags flags, Compiler compiler, const std::string& defaultProcessor)
    : input_(std::move(input)), flags_(std::move(flags)), compiler_(std::move(compiler)),
      context_(std::make_shared<llvm::LLVMContext>()),
      module_(parseModule(compiler_.readable(input_), flags_, *context_, compiler_.release())) {
  takeProcessorFromTriple(flags_, module_->getTargetTriple().str());
  if (llvm::Triple triple(tripleOf(flags_, module_->getTargetTriple().str())); !triple.isAMDGPU())
    throw InputError(input_.path + ": '" + triple.str() + "' is not an AMDGPU triple");
  applyFlags(*module_, flags_);
  for (llvm::Function& function : *module_)
    if (!defaultProcessor.empty() && !function.hasFnAttribute("target-cpu"))
      function.addFnAttr("target-cpu", defaultProcessor);
}

Program::Program(const Program& whole, std::unique_ptr<llvm::Module> part, std::string text)
    : input_{whole.input_.path, std::move(text)}, flags_(whole.flags_), compiler_(whole.compiler_),
      context_(whole.context_), module_(std::move(part)) {}

Program::Program(Program&&) noexcept = default;
Program::~Program() = default;

std::vector<const llvm::Function*> Program::functions() const {
  std::vector<const llvm::Function*> defined;
  for (const llvm::Function& function : module_->getFunctionDefs())
    defined.push_back(&function);
  return defined;
}

const llvm::Function* Program::find(std::string_view name) const {
  for (const llvm::Function* function : functions())
    if (displayName(*function) == name)
      return function;
  return nullptr;
}

std::vector<const llvm::Function*> Program::findAll(std::string_view name) const {
  if (const llvm::Function* function = find(name))
    return {function};
  std::vector<const llvm::Function*> found = functions();
  std::erase_if(found, [&](const llvm::Function* function) { return !goesBy(function->getName(), name); });
  return found;
}

Compilation Program::compile() const { return compiler_.compile(*module_, input_, flags_); }

Target Program::targetOf(const llvm::Function& function, const Compilation& compilation) const {
  Target target = wavecheck::targetOf(function, flags_, compiler_.release());
  if (!compiler_.isLinked() && flags_.has("mattr"))
    refuseUnknownFeatures(flags_);
  target.globalISel = target.globalISel && !compilation.fellBack(function.getName());
  return target;
}

Program Program::only(const llvm::Function& function, const llvm::Function*& copy) const {
  llvm::Function* extracted = nullptr;
  std::unique_ptr<llvm::Module> part = extractFunction(function, &extracted);
  copy = extracted;
  std::optional<std::string> text =
      compiler_.isLinked() ? std::nullopt : extractFunctionText(function, input_.bytes);
  std::string bytes = text ? std::move(*text) : spellForRelease(printModule(*part), compiler_.release());
  return {*this, std::move(part), std::move(bytes)};
}

std::vector<std::string> findInputs(const std::vector<std::string>& paths, bool orSources) {
  std::vector<std::string> files;
  for (const std::string& path : paths)
    llvm::append_range(files,
                       llvm::sys::fs::is_directory(path) ? filesUnder(path, orSources) : std::vector{path});
  return files;
}

} // namespace wavecheck
