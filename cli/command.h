#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wavecheck {

class Arguments;

/// The exit statuses. Commands throw InputError for the last.
constexpr int exitNothingWrong = 0;
constexpr int exitFaultFound = 1;
constexpr int exitBadInput = 2;

struct Option {
  std::string_view name;  ///< Without dashes.
  std::string_view value; ///< What --help calls its value; empty for a switch.
  std::string_view help;
};

struct Command {
  std::string_view name;
  std::string_view usage;   ///< What follows the name.
  std::string_view summary; ///< One line, for the list of commands.
  std::string_view details; ///< Paragraphs for its own --help, wrapped at 100 columns.
  /// Beyond --json, -j, --timeout, --no-cache and --help, which all commands have.
  std::vector<Option> options;
  /// Whether other flags are llc's, or mistakes.
  bool takesLlcFlags = true;
  int (*run)(const Arguments&) = nullptr;
};

// Options that several commands have, and that Arguments interprets.
constexpr Option llcOption = {"llc", "PATH", "Use this llc (release 13 or later), not the linked LLVM"};
constexpr Option compileTimeoutOption = {"compile-timeout", "SECONDS",
                                         "Call a longer compilation a hang (default: 60)"};
constexpr Option asmOption = {"asm", "FILE", "Take the code from this assembly, code object or fat binary"};
constexpr Option releaseOption = {"release", "N",
                                  "Judge given code as that of LLVM N (default: 22, or as it shows)"};
/// A command that has this option also takes HIP and OpenCL files, and a compiler's command line.
constexpr Option clangOption = {"clang", "PATH", "Compile HIP and OpenCL with this clang or hipcc"};
constexpr Option runLinesOption = {"run-lines", "", "Take the configurations from each file's RUN lines"};
constexpr Option noProveOption = {"no-prove", "", "Only test"};
constexpr Option inputsOption = {"inputs", "N", "Test N inputs for each function, if the time allows"};
constexpr Option seedOption = {"seed", "N", "Seed the random choices (default: 1)"};
constexpr Option dumpSmtOption = {"dump-smt", "DIR", "Write each solver query there as SMT-LIB"};

#define COMMAND(function) Command function();
#include "cli/commands.def"
#undef COMMAND

/// Runs a command line, given without the program's name, and returns its exit status.
int dispatch(const std::vector<std::string>& words);

} // namespace wavecheck
