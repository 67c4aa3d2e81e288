#pragma once

#include "codegen/compile/clang_job.h"

// From what a user gives, a source file or a compiler's command line, to the jobs that make device code.
namespace wavecheck {

/// Whether a file's name says that it is HIP or OpenCL, or that it may be HIP.
bool isKernelSource(llvm::StringRef path);

/// Whether it says that it is C++ or CUDA. HIP often has such names, but so has much else.
bool mayBeHip(llvm::StringRef path);

/// Whether this word names clang or hipcc, or a launcher for them such as ccache, or is a whole command of
/// theirs in quotes.
bool startsCompilerCommand(llvm::StringRef word);

/// The command, with a first word that is a command in quotes split as a shell would.
std::vector<std::string> unquoteCommand(const std::vector<std::string>& words);

/// The AMDGPU jobs of a command line, one for each source and processor. The compiler says what they are, and
/// nothing is built. `clang`, if given, takes the place of the command's own compiler. Throws InputError.
std::vector<ClangJob> jobsOfCommand(std::vector<std::string> words, const std::string& clang = "");

/// How to compile a source file that comes without a command line.
struct SourceOptions {
  std::string clang;                   ///< Empty to choose one from PATH.
  LlcFlags backendFlags;               ///< They are respelt for clang.
  std::vector<std::string> clangFlags; ///< They are passed as they are.
};

/// The jobs of such a file, one for each processor. Throws InputError.
std::vector<ClangJob> jobsOfSource(const std::string& path, const SourceOptions& options);

} // namespace wavecheck
