#pragma once

#include "codegen/spelling/newer_ir.h"

namespace llvm {
class SMDiagnostic;
} // namespace llvm

// What LLVM 22 cannot read even in translation costs the functions that use it, and not the file.
namespace wavecheck {

/// Whether a word of IR or MIR is known to be a later release's.
bool isUnmatchedNewerWord(std::string_view word);

/// Takes out of the text what the parser stopped at, and notes the functions that are lost by that. False if
/// the error must stand, as it does if nothing shows that `release` would read the text.
bool leaveOutUnknown(TranslatedIr& ir, const llvm::SMDiagnostic& error, unsigned release);

/// Parses the text and does that, until it is read or an error stands.
void leaveOutAllUnknown(TranslatedIr& ir, unsigned release);

/// The same for functions that LLVM 22 parses but holds to be invalid. Their bodies are taken out.
void leaveOutInvalid(llvm::Module& module, unsigned release);

} // namespace wavecheck
