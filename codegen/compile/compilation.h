#pragma once

#include "codegen/read/code_object.h"
#include "process/isolate.h"

namespace wavecheck {

/// What one run of a backend gave.
struct Compilation {
  enum class Status {
    Compiled,
    Rejected, ///< It declined with a diagnostic.
    Crashed,  ///< It aborted, crashed or hung.
  };
  Status status = Status::Compiled;
  std::string output;      ///< Assembly, or an object with -filetype=obj.
  std::string message;     ///< If it failed, the cause in one line, without addresses.
  std::string diagnostics; ///< All that llc would write to standard error.
  bool wasKilled = false;  ///< It was ended from outside.

  bool succeeded() const { return status == Status::Compiled; }
  /// Whether GlobalISel gave this function up to SelectionDAG, which has another ABI on old processors.
  bool fellBack(std::string_view function) const;
  /// The pass that was running when it crashed, or nothing.
  std::string crashedPass() const;
  /// The function that it was running on, or nothing.
  std::string crashedFunction() const;
};

/// Classifies the way in which llc, or a child that ran the linked backend, ended.
Compilation compilationFrom(ChildResult ending);

/// Reads a compiler's output, be it assembly or a code object. Throws InputError or Unsupported.
Assembly readCode(std::string_view code, std::string_view path, const WaveSizeOf& waveSizeOf = {});

} // namespace wavecheck
