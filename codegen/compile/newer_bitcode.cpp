#include "codegen/compile/newer_bitcode.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

namespace wavecheck {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

/// The llvm-dis-23 of an llc-23, and the llvm-dis in the folder that llc really lies in.
std::vector<std::string> disassemblersBeside(llvm::StringRef llc) {
  llvm::SmallString<128> real;
  if (llc.empty() || fs::real_path(llc, real))
    return {};
  llvm::StringRef suffix = path::filename(llc).split("llc").second;
  return {(llc.drop_back(path::filename(llc).size()) + "llvm-dis" + suffix).str(),
          (path::parent_path(real) + "/llvm-dis").str()};
}

bool isOlderThan(unsigned release, const std::string& program, const Limits& limits) {
  ChildResult banner = runProgram({program, "--version"}, "", limits);
  unsigned own = 0;
  return !llvm::StringRef(banner.output).split("LLVM version ").second.consumeInteger(10, own) &&
         own < release;
}

} // namespace

std::optional<unsigned> laterProducerOf(std::string_view bytes) {
  if (!isBitcode(bytes))
    return std::nullopt;
  std::string producer = llvm::expectedToOptional(llvm::getBitcodeProducerString({bytes, ""})).value_or("");
  llvm::StringRef version = producer;
  unsigned release = 0;
  if (!version.consume_front("LLVM") || version.consumeInteger(10, release) || release <= linkedRelease)
    return std::nullopt;
  return release;
}

std::string disassemble(const InputFile& bitcode, const std::string& llc, const Limits& limits) {
  unsigned release = laterProducerOf(bitcode.bytes).value_or(linkedRelease);
  std::vector<std::string> programs = disassemblersBeside(llc);
  if (llvm::ErrorOr<std::string> found = llvm::sys::findProgramByName("llvm-dis-" + std::to_string(release)))
    programs.push_back(*found);
  for (const std::string& program : programs) {
    if (!fs::can_execute(program) || isOlderThan(release, program, limits))
      continue;
    ChildResult result = runProgram({program, "-o", "-"}, bitcode.bytes, limits);
    if (result.ending == Ending::Returned)
      return std::move(result.output);
    std::string cause = llvm::StringRef(result.errors).trim().split('\n').first.str();
    throw InputError(bitcode.path + ": " + program +
                     " failed: " + (cause.empty() ? describeEnding(result) : cause));
  }
  throw InputError(
      bitcode.path + ": bitcode of LLVM " + std::to_string(release) +
      " is too new to be read directly; give it as text, or name with --llc an llc that has that "
      "release's llvm-dis beside it");
}

} // namespace wavecheck
