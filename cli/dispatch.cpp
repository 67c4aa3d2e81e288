#include "cli/arguments.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/InterleavedRange.h>
#include <llvm/Support/raw_ostream.h>

namespace wavecheck {
namespace {

constexpr const char* exitStatusHelp =
    "Exit status: 0 nothing wrong found, 1 a miscompile or a crash, 2 bad usage or unreadable input.\n";

std::vector<Command> allCommands() {
  return {
#define COMMAND(function) function(),
#include "cli/commands.def"
#undef COMMAND
  };
}

void printOverview() {
  llvm::outs() << "wavecheck finds, and proves the absence of, wrong code from LLVM's AMDGPU backend.\n\n"
               << "Usage: wavecheck COMMAND [ARGUMENT...]\n\nCommands:\n";
  for (const Command& command : allCommands())
    llvm::outs() << "  " << llvm::left_justify(command.name, 10) << command.summary << '\n';
  llvm::outs()
      << "\nTo start, replace `llc` by `wavecheck verify` in a command line:\n"
      << "  wavecheck verify -mcpu=gfx900 -global-isel test.ll\n\n"
      << "`wavecheck COMMAND --help` describes a command; `wavecheck --version` names the linked LLVM.\n"
      << exitStatusHelp;
}

void printOptions(const char* heading, std::span<const Option> options) {
  if (!options.empty())
    llvm::outs() << heading << ":\n";
  for (const Option& option : options) {
    std::string spelling =
        "--" + std::string(option.name) + (option.value.empty() ? "" : "=") + std::string(option.value);
    llvm::outs() << "  " << llvm::left_justify(spelling, 26) << ' ' << option.help << '\n';
  }
  llvm::outs() << (options.empty() ? "" : "\n");
}

void printHelp(const Command& command) {
  llvm::outs() << "Usage: wavecheck " << command.name << ' ' << command.usage << "\n\n"
               << command.summary << ".\n\n";
  if (!command.details.empty())
    llvm::outs() << llvm::StringRef(command.details).trim('\n') << "\n\n";
  printOptions("Options", command.options);
  printOptions("Common options", commonOptions());
  if (command.takesLlcFlags)
    llvm::outs() << "Any other flag is llc's, such as -mtriple, -mcpu, -mattr, -O0 or -global-isel.\n";
  llvm::outs() << exitStatusHelp;
}

Command findCommand(const std::string& name) {
  std::vector<std::string_view> names;
  for (Command& command : allCommands()) {
    if (command.name == name)
      return std::move(command);
    names.push_back(command.name);
  }
  std::string list;
  llvm::raw_string_ostream(list) << llvm::interleaved(names);
  throw InputError("unknown command '" + name + "'; the commands are " + list);
}

/// Replaces `@FILE` by the words in that file, as llc does.
std::vector<std::string> withResponseFiles(const std::vector<std::string>& words) {
  llvm::SmallVector<const char*> pointers;
  for (const std::string& word : words)
    pointers.push_back(word.c_str());
  llvm::BumpPtrAllocator storage;
  if (llvm::Error error =
          llvm::cl::ExpansionContext(storage, llvm::cl::TokenizeGNUCommandLine).expandResponseFiles(pointers))
    throw InputError(llvm::toString(std::move(error)));
  return {pointers.begin(), pointers.end()};
}

int runWords(const std::vector<std::string>& words) {
  if (words.empty())
    throw InputError("no command given; try wavecheck --help");
  if (llvm::is_contained(words, "--version") || words[0] == "-version") {
    llvm::outs() << "wavecheck " WAVECHECK_VERSION " (LLVM " << Compiler().version() << ")\n";
    return exitNothingWrong;
  }
  if (llvm::is_contained({"--help", "-help", "-h", "help"}, words[0])) {
    words.size() > 1 ? printHelp(findCommand(words[1])) : printOverview();
    return exitNothingWrong;
  }

  Command command = findCommand(words[0]);
  Arguments arguments(command, {words.begin() + 1, words.end()});
  if (!arguments.has("help"))
    return command.run(arguments);
  printHelp(command);
  return exitNothingWrong;
}

} // namespace

int dispatch(const std::vector<std::string>& words) {
  int status = exitBadInput;
  std::string complaint;
  try {
    status = runWords(withResponseFiles(words));
  } catch (const Unsupported& error) {
    complaint = std::string("unsupported: ") + error.what();
  } catch (const std::exception& error) {
    complaint = error.what();
  }
  llvm::outs().flush();
  if (llvm::outs().has_error()) {
    complaint = "standard output: " + llvm::outs().error().message();
    llvm::outs().clear_error();
  }
  if (complaint.empty())
    return status;
  note(complaint);
  return exitBadInput;
}

} // namespace wavecheck
