#include "codegen/compile/source_module.h"

#include "codegen/spelling/for_release.h"
#include "codegen/spelling/unknown_ir.h"
#include "codegen/target/llvm_setup.h"
#include "codegen/target/release.h"
#include "codegen/target/release_marks.h"
#include "codegen/target/subarchitecture.h"
#include "process/descriptor.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/CodeGen/CommandFlags.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace wavecheck {
namespace {

/// The flags that llc turns into function attributes.
constexpr std::string_view attributeFlags[] = {
    "denormal-fp-math",       "denormal-fp-math-f32",   "disable-tail-calls",
    "enable-no-infs-fp-math", "enable-no-nans-fp-math", "enable-no-signed-zeros-fp-math",
    "frame-pointer",          "stackrealign",           "trap-func"};
/// Those that only older releases have, and their attributes.
constexpr std::pair<const char*, const char*> formerAttributeFlags[] = {
    {"enable-unsafe-fp-math", "unsafe-fp-math"}, {"enable-approx-func-fp-math", "approx-func-fp-math"}};

/// LLVM's parser recurses, and would run out of stack.
void checkNesting(const InputFile& input) {
  llvm::StringRef text = input.bytes;
  size_t depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    switch (text[at]) {
    case ';': at = std::min(text.find('\n', at), text.size()); break;
    case '"': at = std::min(text.find('"', at + 1), text.size()); break;
    case '(':
    case '[':
    case '{':
    case '<': ++depth; break;
    case ')':
    case ']':
    case '}':
    case '>': depth -= depth > 0; break;
    default: break;
    }
    if (depth > maxNesting)
      throw InputError(input.path + ":" + std::to_string(text.take_front(at).count('\n') + 1) +
                       ": nested deeper than the limit of " + std::to_string(maxNesting));
  }
}

void checkLengths(const llvm::Module& module, const std::string& path) {
  for (const llvm::Function& function : module)
    if (function.getInstructionCount() > maxFunctionInstructions)
      throw InputError(path + ": @" + displayName(function) + " is longer than the limit of " +
                       std::to_string(maxFunctionInstructions) + " instructions");
}

void checkValidity(const llvm::Module& module, const std::string& path) {
  std::string complaint;
  llvm::raw_string_ostream out(complaint);
  if (!llvm::verifyModule(module, &out))
    return;
  auto [cause, rest] = llvm::StringRef(complaint).split('\n');
  throw InputError((path + ": invalid IR: " + cause + " " + rest.split('\n').first.trim()).str());
}

unsigned codeObjectVersionOf(const llvm::Module& module, const LlcFlags& flags, unsigned release) {
  const auto* stated =
      llvm::mdconst::extract_or_null<llvm::ConstantInt>(module.getModuleFlag("amdhsa_code_object_version"));
  if (stated && hasChange(release, Change::ModuleStatesCodeObjectVersion))
    return stated->getZExtValue() / 100;
  if (unsigned version = 0; llvm::to_integer(flags.value("amdhsa-code-object-version"), version))
    return version;
  return hasChange(release, Change::CodeObject6IsDefault)   ? 6
         : hasChange(release, Change::CodeObject5IsDefault) ? 5
                                                            : 4;
}

/// Leaves out what LLVM 22 does not know, as the backend does with a function's features.
Target describeLeniently(const std::string& triple, llvm::StringRef processor, llvm::StringRef features) {
  auto attempt = [&](llvm::StringRef list) -> std::optional<Target> {
    try {
      return describeTarget(triple, processor, list);
    } catch (const InputError&) {
      return std::nullopt;
    }
  };
  if (std::optional<Target> target = attempt(features))
    return *target;
  if (!attempt(""))
    throw Unsupported("processor " + processor.str());
  std::string known;
  for (llvm::StringRef feature : llvm::split(features, ','))
    if (attempt(feature))
      known += feature.str() + ",";
  return describeTarget(triple, processor, known);
}

/// The functions, and every global that they, or an alias, can reach.
llvm::SetVector<const llvm::Constant*> neededBy(llvm::ArrayRef<const llvm::Function*> roots) {
  llvm::SetVector<const llvm::Constant*> needed;
  auto addOperands = [&](const llvm::User& user) {
    for (const llvm::Value* operand : user.operand_values())
      if (const auto* constant = llvm::dyn_cast_or_null<llvm::Constant>(operand))
        if (!llvm::isa<llvm::ConstantData>(constant))
          needed.insert(constant);
  };
  needed.insert_range(roots);
  for (const llvm::GlobalAlias& alias : roots[0]->getParent()->aliases())
    needed.insert(&alias);
  for (size_t next = 0; next < needed.size(); ++next) {
    addOperands(*needed[next]);
    if (const auto* function = llvm::dyn_cast<llvm::Function>(needed[next]))
      for (const llvm::Instruction& instruction : llvm::instructions(*function))
        addOperands(instruction);
  }
  return needed;
}

/// The features as the release takes them from a function and its module.
std::string featuresOf(const llvm::Function& function, unsigned release) {
  llvm::SmallVector<std::string> features(
      llvm::split(function.getFnAttribute("target-features").getValueAsString(), ','));
  auto settle = [&](const std::string& name, std::optional<bool> isOn) {
    llvm::erase_if(features, [&](llvm::StringRef feature) { return feature.ltrim("+-") == name; });
    if (isOn)
      features.push_back((*isOn ? "+" : "-") + name);
  };
  if (hasChange(release, Change::SplitGroupsByAttribute))
    settle("tgsplit", function.hasFnAttribute("amdgpu-tg-split"));
  if (hasChange(release, Change::SettingsByModuleFlags))
    for (const std::string name : {"xnack", "sramecc"}) {
      const auto* flag = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(
          function.getParent()->getModuleFlag("amdgpu." + name));
      settle(name, flag ? std::optional(!flag->isZero()) : std::nullopt);
    }
  return llvm::join(features, ",");
}

} // namespace

bool isBitcode(std::string_view bytes) {
  return bytes.starts_with("BC\xc0\xde") || bytes.starts_with("\xde\xc0\x17\x0b");
}

std::unique_ptr<llvm::Module> parseModule(const InputFile& input, const LlcFlags& flags,
                                          llvm::LLVMContext& context, unsigned release) {
  bool isText = !isBitcode(input.bytes);
  if (isText)
    checkNesting(input);
  TranslatedIr ir = isText ? translateIr(input.bytes, release) : TranslatedIr{input.bytes};
  auto layout = [&](llvm::StringRef triple, llvm::StringRef) -> std::optional<std::string> {
    llvm::Triple chosen(tripleOf(flags, triple));
    return chosen.isAMDGPU() ? std::optional(chosen.computeDataLayout()) : std::nullopt;
  };
  llvm::SMDiagnostic error;
  std::unique_ptr<llvm::Module> module;
  do {
    CapturedErrors warnings;
    module = llvm::parseIR({ir.text, input.path}, error, context, llvm::ParserCallbacks(layout));
  } while (!module && isText && leaveOutUnknown(ir, error, release));
  if (!module) {
    std::string line = error.getLineNo() > 0 ? ":" + std::to_string(error.getLineNo()) : "";
    throw InputError(input.path + line + ": " + error.getMessage().split('\n').first.str());
  }
  markFunctions(*module, ir);
  followRelease(*module, release);
  if (llvm::verifyModule(*module)) {
    leaveOutInvalid(*module, release);
    checkValidity(*module, input.path);
  }
  checkLengths(*module, input.path);
  return module;
}

std::string tripleOf(const LlcFlags& flags, std::string_view moduleTriple) {
  std::string stated = flags.value("mtriple");
  std::string architecture = flags.value("march");
  llvm::Triple triple(stated.empty() ? withoutSubarchitecture(moduleTriple)
                                     : llvm::Triple::normalize(withoutSubarchitecture(stated)));
  if (triple.empty())
    triple = llvm::Triple(architecture.empty() ? "amdgcn-amd-amdhsa" : llvm::sys::getDefaultTargetTriple());
  if (!architecture.empty())
    triple.setArchName(architecture);
  return triple.str();
}

void takeProcessorFromTriple(LlcFlags& flags, std::string_view moduleTriple) {
  if (std::string processor = processorOfTriple(moduleTriple);
      !processor.empty() && !flags.has("mcpu") && !flags.has("mtriple"))
    flags.set("mcpu", processor);
}

void applyFlags(llvm::Module& module, const LlcFlags& flags) {
  llvm::Triple triple(tripleOf(flags, module.getTargetTriple().str()));
  findLlvmTarget(triple);
  module.setDataLayout(triple.computeDataLayout());
  module.setTargetTriple(triple);

  LlcFlags relevant;
  for (const LlcFlags::Flag& flag : flags.all())
    if (flag.name == "mattr" || llvm::is_contained(attributeFlags, flag.name))
      relevant.add(flag);
  setLlvmOptions(relevant);
  llvm::codegen::setFunctionAttributes(flags.value("mcpu"), llvm::codegen::getFeaturesStr(), module);
  for (const auto& [flag, attribute] : formerAttributeFlags)
    for (llvm::Function& function : module)
      if (flags.enabled(flag) && !function.hasFnAttribute(attribute))
        function.addFnAttr(attribute, "true");
}

Target targetOf(const llvm::Function& function, const LlcFlags& flags, unsigned release) {
  refuseIfUnreadable(function);
  const llvm::Module& module = *function.getParent();
  Target target = describeLeniently(module.getTargetTriple().str(),
                                    function.getFnAttribute("target-cpu").getValueAsString(),
                                    featuresOf(function, release));
  target.llvmRelease = release;
  target.codeObjectVersion = codeObjectVersionOf(module, flags, release);
  target.optLevel = flags.optLevel();
  target.globalISel = flags.globalISel();
  target.fuseAnywhere =
      flags.value("fp-contract") == "fast" && !hasChange(release, Change::FpContractFlagIsIgnored);
  return target;
}

std::string displayName(const llvm::Function& function) {
  return function.hasName() ? function.getName().str() : function.getNameOrAsOperand().substr(1);
}

bool goesBy(std::string_view symbol, std::string_view name) {
  if (symbol == name)
    return true;
  std::string text(symbol);
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(text.c_str()))
    return false;
  std::unique_ptr<char, decltype(&std::free)> base(demangler.getFunctionBaseName(nullptr, nullptr),
                                                   &std::free);
  return base && name == base.get();
}

std::vector<const llvm::Function*> kernelsAndCallees(const llvm::Module& module) {
  std::vector<const llvm::Function*> functions;
  for (const llvm::Function& function : module.getFunctionDefs())
    if (function.getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL)
      functions.push_back(&function);
  if (functions.empty())
    return {};
  llvm::SetVector<const llvm::Constant*> needed = neededBy(functions);
  functions.clear();
  for (const llvm::Function& function : module.getFunctionDefs())
    if (needed.contains(&function))
      functions.push_back(&function);
  return functions;
}

bool isUncalledTwin(const llvm::Function& function) {
  return function.use_empty() && function.getName().starts_with(twinPrefix);
}

std::string printModule(const llvm::Module& module) {
  std::string text;
  llvm::raw_string_ostream(text) << module;
  return text;
}

std::string printPortable(llvm::Module& module, unsigned release) {
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    if (function.isIntrinsic() && function.use_empty())
      function.eraseFromParent();
    else if (function.isIntrinsic())
      function.setAttributes({});
    else
      function.removeFnAttr(byteTypesAttribute);
  }
  module.setModuleIdentifier("");
  module.setSourceFileName("");
  std::string text = llvm::StringRef(printModule(module)).ltrim('\n').str();
  return release == linkedRelease ? text : spellForRelease(text, release);
}

std::unique_ptr<llvm::Module> extractFunction(const llvm::Function& function, llvm::Function** copy) {
  llvm::SetVector<const llvm::Constant*> needed = neededBy(&function);
  llvm::ValueToValueMapTy copies;
  std::unique_ptr<llvm::Module> module =
      llvm::CloneModule(*function.getParent(), copies,
                        [&](const llvm::GlobalValue* global) { return needed.contains(global); });
  if (copy)
    *copy = llvm::cast<llvm::Function>(copies[&function]);
  for (llvm::GlobalObject& global : llvm::make_early_inc_range(module->global_objects()))
    if (global.isDeclaration() && global.use_empty())
      global.eraseFromParent();
  return module;
}

std::optional<std::string> extractFunctionText(const llvm::Function& function, std::string_view text) {
  llvm::SetVector<const llvm::Constant*> needed = neededBy(&function);
  auto defined = function.getParent()->getFunctionDefs();
  auto next = defined.begin();
  std::string kept;
  bool skipping = false;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    llvm::StringRef code = line.trim();
    if (code.starts_with("define ")) {
      if (next == defined.end() || skipping)
        return std::nullopt;
      // A function that a variable or another function's text still names would leave a dangling name.
      skipping = !needed.contains(&*next) && llvm::all_of(next->users(), llvm::IsaPred<llvm::Instruction>);
      ++next;
    }
    if (!skipping)
      kept += line;
    kept += '\n';
    skipping = skipping && !code.starts_with('}');
  }
  return next == defined.end() && !skipping ? std::optional(kept) : std::nullopt;
}

} // namespace wavecheck
