#include "support/shell.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

namespace wavecheck {

std::string shellWord(std::string_view word) {
  auto isPlain = [](char c) { return llvm::isAlnum(c) || llvm::StringRef("%+,-./:=@_").contains(c); };
  if (!word.empty() && llvm::all_of(word, isPlain))
    return std::string(word);
  std::string quoted = "'";
  for (char c : word)
    quoted += c == '\'' ? std::string_view("'\\''") : std::string_view(&c, 1);
  return quoted + "'";
}

std::string shellCommand(const std::vector<std::string>& words) {
  return llvm::join(llvm::map_range(words, shellWord), " ");
}

std::vector<std::string> splitWords(std::string_view line) {
  llvm::BumpPtrAllocator storage;
  llvm::StringSaver saver(storage);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(line, saver, words);
  return {words.begin(), words.end()};
}

std::string pathAsOperand(const std::string& path) {
  return path.size() > 1 && (path[0] == '-' || path[0] == '@') ? "./" + path : path;
}

std::string printable(std::string_view text) {
  std::string shown;
  for (char c : text) {
    if (static_cast<unsigned char>(c) < ' ' || c == '\x7f')
      shown += "\\" + llvm::toHex(llvm::StringRef(&c, 1));
    else
      shown += c;
  }
  return shown;
}

} // namespace wavecheck
