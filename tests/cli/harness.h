#pragma once

#include "process/isolate.h"
#include "support/files.h"
#include "support/json.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

#include <gmock/gmock.h>

namespace wavecheck {

using Words = std::vector<std::string>;

inline Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// The path of a program, or nothing if it is not installed.
inline std::string findTool(const std::string& name) {
  llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name);
  return path ? *path : "";
}

inline std::string casePath(const std::string& name) {
  return WAVECHECK_SOURCE_DIR "/tests/cases/" + name + ".ll";
}

struct Finished : ChildResult {
  /// One field of each JSON line of the output.
  Words column(llvm::StringRef field) const {
    Words values;
    for (llvm::StringRef rest = output; !rest.empty(); rest = rest.split('\n').second) {
      llvm::json::Value row = llvm::cantFail(llvm::json::parse(rest.split('\n').first));
      const llvm::json::Value* value = row.getAsObject()->get(field);
      values.push_back(!value ? "" : value->getAsString() ? value->getAsString()->str() : printJson(*value));
    }
    return values;
  }
};

/// Runs the built program as a user would, with a scratch folder that also holds its cache.
class EndToEnd : public testing::Test {
protected:
  void SetUp() override {
    ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("wavecheck test", folder_));
    setenv("XDG_CACHE_HOME", path("cache").c_str(), 1);
  }
  void TearDown() override { std::ignore = llvm::sys::fs::remove_directories(folder_); }

  std::string path(const std::string& name) const { return (folder_ + "/" + name).str(); }
  std::string write(const std::string& name, const std::string& text) const {
    writeFile(path(name), text);
    return path(name);
  }

  static Finished execute(const Words& command, const std::string& input = "") {
    return {runProgram(command, input, {.seconds = 300, .memoryBytes = 0})};
  }
  static Finished wavecheck(const Words& words, const std::string& input = "") {
    return execute(Words{WAVECHECK_BINARY_DIR "/wavecheck"} + words, input);
  }
  /// As if the command were pasted into a terminal.
  static Finished paste(const std::string& command) {
    return execute({"/bin/sh", "-c", "PATH=\"$1:$PATH\"\n" + command, "sh", WAVECHECK_BINARY_DIR});
  }

private:
  llvm::SmallString<128> folder_;
};

} // namespace wavecheck
