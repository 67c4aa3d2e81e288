#pragma once

#include "verify/static/launch/declaration.h"
#include "verify/static/launch/usage.h"

// What the parts of the launch check share.
namespace wavecheck::launch {

/// A rule's id, and the section of AMDGPUUsage that states it.
struct Rule {
  const char* id;
  const char* section;
};

struct EntryPoint {
  const StaticSubject& subject;
  const DescribedCode& code;
  const Declaration& declared;
  StaticReport& report;
  Usage usage;

  /// `at` is the instruction that the message cites, if any.
  void fault(const Rule& rule, std::string message, std::string fix, const Peak& at = {},
             Verdict verdict = Verdict::Miscompile) const;
  Peak at(size_t index) const { return {1, &code.instruction(index), &code.function}; }
};

/// As in "`v_nop` (line 3)".
std::string cite(const Peak& peak);

/// Rules about one instruction of the entry point, given what the registers hold before it.
void checkScratchSetUp(const EntryPoint& entry, size_t index, const TracedRegisters& registers,
                       const Usage* callee);
void checkArgumentLoad(const EntryPoint& entry, size_t index, const TracedRegisters& registers);

/// Rules about the whole, once its usage is known.
void checkScratchSize(const EntryPoint& entry);
void checkLdsSize(const EntryPoint& entry);
void checkArguments(const EntryPoint& entry);
void checkPreloadPrologue(const EntryPoint& entry);
void checkFloatMode(const EntryPoint& entry);
void checkAdmission(const EntryPoint& entry);
void checkInputs(const EntryPoint& entry);

/// Whether PAL's registers hold the settings of this function alone. Only the source can tell.
bool hasOwnRegisters(const EntryPoint& entry);

} // namespace wavecheck::launch
