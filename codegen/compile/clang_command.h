#pragma once

#include "codegen/compile/clang_job.h"

// From what a user gives, a source file or a compiler's command line, to the jobs that make device code.
namespace wavecheck {

/// Whether a file's name says that it is HIP or OpenCL.
bool isKernelSource(llvm::StringRef path);

/// Whether this word of a command line names clang or hipcc, or a launcher for them such as ccache.
bool startsCompilerCommand(llvm::StringRef word);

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
