#pragma once

#include "cli/command.h"
#include "codegen/compile/compiler.h"

#include <map>

namespace wavecheck {

struct CheckOptions;

/// The options that every command has.
std::span<const Option> commonOptions();

/// What follows a command's name. Whatever interprets a value throws InputError if it is malformed.
class Arguments {
public:
  Arguments(const Command& command, const std::vector<std::string>& words);

  /// The words that are neither options nor flags.
  const std::vector<std::string>& operands() const { return operands_; }
  /// The one operand of a command that takes one; `what` is its name in the usage line.
  const std::string& soleOperand(std::string_view what) const;
  /// A clang or hipcc command line, if one was given.
  const std::vector<std::string>& compilerCommand() const { return compilerCommand_; }
  /// The flags that are not llc's, if a HIP or OpenCL file is among the operands.
  const std::vector<std::string>& clangFlags() const { return clangFlags_; }
  /// Whether the command takes such files.
  bool takesSources() const { return takesSources_; }
  const LlcFlags& llcFlags() const { return llcFlags_; }
  /// The same for commands that write no code: without -o, carried on to code, and checked for `compiler`.
  LlcFlags compileFlags(const Compiler& compiler) const;

  bool has(std::string_view option) const { return values_.contains(option); }
  /// The last value given, or `otherwise`.
  std::string value(std::string_view option, std::string_view otherwise = "") const;
  std::string required(std::string_view option) const;
  std::vector<std::string> values(std::string_view option) const;
  uint64_t number(std::string_view option, uint64_t otherwise) const;
  double seconds(std::string_view option, double otherwise) const; ///< Above 0.

  bool json() const { return has("json"); }
  unsigned jobs() const;
  /// From --llc and --compile-timeout.
  Compiler compiler() const;
  /// From --asm.
  std::optional<InputFile> givenCode() const;
  /// From --timeout, --no-cache, --no-prove, --inputs, --seed and --dump-smt.
  CheckOptions checkOptions() const;

private:
  void read(const Command& command, std::vector<std::string> words, bool withClangFlags);
  size_t readCompilerCommand(const Command& command, std::span<const std::string> words);
  bool namesSources() const;
  size_t readOption(const Option& option, std::span<const std::string> words);

  std::map<std::string, std::vector<std::string>, std::less<>> values_;
  std::vector<std::string> operands_;
  std::vector<std::string> compilerCommand_;
  std::vector<std::string> clangFlags_;
  LlcFlags llcFlags_;
  bool takesSources_;
};

/// Writes `wavecheck: TEXT` as one line on standard error.
void note(std::string_view text);

} // namespace wavecheck
