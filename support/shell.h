#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wavecheck {

/// One word as a POSIX shell must be given it, quoted only if it needs to be.
std::string shellWord(std::string_view word);

/// A command that people can paste into a shell.
std::string shellCommand(const std::vector<std::string>& words);

/// The words of a command line, with its quotes removed. Nothing is expanded.
std::vector<std::string> splitWords(std::string_view line);

/// A file's path, spelt so that no command takes it for a flag or a response file.
std::string pathAsOperand(const std::string& path);

/// Text with its control characters escaped, so that it cannot drive a terminal or break a line.
std::string printable(std::string_view text);

} // namespace wavecheck
