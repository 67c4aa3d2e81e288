#include "codegen/compile/kept_child.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <unistd.h>

namespace wavecheck {
namespace {

constexpr unsigned compilationsPerChild = 500;
constexpr llvm::StringLiteral endOfFlags("\n\n");

/// The outermost one. A forked process must not use its parent's.
KeptChild* current = nullptr;

bool leavesNoState(const LlcFlags::Flag& flag) {
  return (flag.name.starts_with("amdgpu-") || flag.name.starts_with("global-isel") ||
          llvm::is_contained({"mtriple", "mcpu", "mattr", "O"}, flag.name)) &&
         !llvm::StringRef(flag.word()).contains('\n');
}

} // namespace

KeptChild::KeptChild()
    : owner_(getpid()),
      servant_([this](const std::string& request) { return answer(request); }, compilationsPerChild) {
  if (!current || current->owner_ != owner_)
    current = this;
}

KeptChild::~KeptChild() {
  if (current == this)
    current = nullptr;
}

std::optional<ChildResult> KeptChild::compile(const llvm::Module& module, const LlcFlags& flags,
                                              const Limits& limits) {
  if (!current || current->owner_ != getpid() || flags.all().empty() ||
      !llvm::all_of(flags.all(), leavesNoState))
    return std::nullopt;
  std::string request = llvm::join(flags.words(), "\n") + endOfFlags.str();
  llvm::SmallString<0> bitcode;
  llvm::raw_svector_ostream out(bitcode);
  llvm::WriteBitcodeToFile(module, out, /*ShouldPreserveUseListOrder=*/true);
  return current->servant_.ask(request.append(bitcode.str()), limits);
}

double KeptChild::seconds() {
  return processorSeconds() + (current && current->owner_ == getpid() ? current->servant_.seconds() : 0);
}

std::string KeptChild::answer(const std::string& request) {
  const auto [words, rest] = llvm::StringRef(request).split(endOfFlags);
  std::vector<std::string> each;
  for (const llvm::StringRef word : llvm::split(words, '\n'))
    each.push_back(word.str());
  const LlcFlags flags(each);
  const std::string bitcode = rest.str();
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module =
      llvm::cantFail(llvm::parseBitcodeFile(llvm::MemoryBufferRef(bitcode, "reduced.ll"), context));
  return backend_.compileAsChild(*module, flags);
}

} // namespace wavecheck
