#pragma once

#include "support/errors.h"

#include <string>
#include <string_view>

namespace wavecheck {

/// Trouble with one file or folder.
struct FileError : InputError {
  FileError(const std::string& where, const std::string& cause)
      : InputError(where + ": " + cause), path(where) {}

  std::string path;
};

/// Larger files are refused before they are read.
constexpr size_t maxFileBytes = size_t{256} << 20;

/// The bytes of a file, or of standard input for `-`, without a byte-order mark. Throws InputError.
std::string readFile(const std::string& path);

/// Replaces a file in one step, so that no reader sees half of it. Throws InputError.
void writeFile(const std::string& path, std::string_view bytes);

/// Makes a folder and those above it. Throws InputError.
void makeFolder(const std::string& path);

} // namespace wavecheck
