#pragma once

#include "superopt/search/optimizer.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace wavecheck::superopt {

using testing::HasSubstr;
using testing::Not;

/// Assembly with `;` between its lines, as a function that returns v0.
struct Code {
  Code(const char* processor, std::string lines, const std::vector<Register>& results = {registerAt(0)})
      : assembly(readAssembly(asFunction(std::move(lines)), "test")),
        task(taskFromAssembly(assembly, assembly.functions[0], describeTarget("amdgcn-amd-amdhsa", processor),
                              results)),
        machine(task.target, task.mode, Metric::Cycles), listing(machine, *task.code, task.boundary) {}

  static std::string asFunction(std::string lines) {
    std::ranges::replace(lines, ';', '\n');
    return "f:\ns_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)\n" + lines + "\ns_setpc_b64 s[30:31]\n";
  }

  /// The cheaper code, or nothing.
  std::string improved(const std::optional<Options>& options = {}) const {
    static Optimizer shared({.length = 1});
    Improvement improvement = options ? Optimizer(*options).improve(task) : shared.improve(task);
    EXPECT_THAT(improvement.reason, testing::IsEmpty());
    return improvement.after ? improvement.after->assembly : "";
  }

  Assembly assembly;
  Task task;
  Machine machine;
  Listing listing;
};

} // namespace wavecheck::superopt
