#pragma once

#include "support/files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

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
};

inline std::vector<Expectation> expectationsIn(const std::string& folder) {
  std::map<std::string, std::string> files;
  std::error_code error;
  llvm::sys::fs::directory_iterator entry(WAVECHECK_SOURCE_DIR "/tests/cases/" + folder, error);
  for (; !error && entry != llvm::sys::fs::directory_iterator(); entry.increment(error))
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
