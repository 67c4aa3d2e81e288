#pragma once

#include "support/files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

#include <map>

namespace wavecheck {

/// One `; KEY-with: COMMAND` line of a file in this folder. README.md says what the keys expect.
struct Expectation {
  std::string path;
  std::string text;
  std::string key;
  std::string llc;
  std::vector<std::string> flags;
  std::string name; ///< Unique, and fit to name a test.

  std::string header(const std::string& wanted) const {
    return llvm::StringRef(text).split("; " + wanted + ": ").second.split('\n').first.str();
  }

  /// The case's own assembly, which the keys that end in `-asm` speak of.
  std::string assemblyPath() const { return llvm::StringRef(path).rsplit('.').first.str() + ".s"; }

  /// The code that is offered for @f: the case's own, that of @twin, or that of @f after any edit.
  std::string offeredCode(llvm::function_ref<std::string(const std::string& ir)> compile) const {
    if (key.ends_with("-asm"))
      return readFile(assemblyPath());
    if (key == "refute-twin")
      return compile(llvm::Regex("@twin\\(").sub("@f(", llvm::Regex("@f\\(").sub("@original(", text)));
    const std::string edit = header("edit");
    const auto [pattern, replacement] = llvm::StringRef(edit).split(" => ");
    return edit.empty() ? compile(text) : llvm::Regex(pattern).sub(replacement, compile(text));
  }

  std::vector<std::string> acceptedVerdicts() const {
    if (key == "right")
      return {"proved", "bounded", "tested"};
    if (key == "allowed" || key == "accept-asm")
      return {"proved", "bounded", "tested", "inconclusive"};
    if (key.starts_with("unproved"))
      return {"miscompile", "inconclusive", "tested", "unsupported"};
    if (key == "prove" || key == "prove-asm")
      return {"proved"};
    return {key == "crash" ? "crash" : "miscompile"};
  }
};

inline std::vector<Expectation> expectationsIn(const std::string& folder) {
  std::map<std::string, std::string> files;
  std::error_code error;
  llvm::sys::fs::directory_iterator entry(WAVECHECK_SOURCE_DIR "/tests/cases/" + folder, error);
  for (; !error && entry != llvm::sys::fs::directory_iterator(); entry.increment(error))
    if (llvm::sys::path::extension(entry->path()) != ".s")
      files[entry->path()] = readFile(entry->path());

  std::vector<Expectation> expectations;
  for (const auto& [path, text] : files) {
    unsigned count = 0;
    for (llvm::StringRef line : llvm::split(text, '\n')) {
      auto [key, command] = line.split("-with: ");
      if (!key.consume_front("; ") || command.empty())
        continue;
      auto words = llvm::to_vector(llvm::split(command, ' '));
      std::string name = llvm::sys::path::stem(path).str() + "_" + std::to_string(++count);
      std::ranges::replace(name, '-', '_');
      expectations.push_back({path, text, key.str(), words[0].str(), {words.begin() + 1, words.end()}, name});
    }
  }
  return expectations;
}

} // namespace wavecheck
