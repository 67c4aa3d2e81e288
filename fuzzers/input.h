#pragma once

#include "codegen/compile/llc_flags.h"
#include "codegen/target/target.h"
#include "fuzzers/dice.h"

#include <map>

namespace wavecheck {

/// One input of the fuzzer: a module and its configuration. As a file it is IR that any tool reads, under
/// comment lines of the form `; KEY: VALUE`, of which `flags` is the first.
struct FuzzInput {
  LlcFlags flags;
  std::string ir;
  std::map<std::string, std::string, std::less<>> notes;

  /// Throws FlagError.
  static FuzzInput read(std::string_view text);
  std::string text() const;
  /// A file name, without a suffix, that depends on the flags and the IR alone.
  std::string name() const;
  /// A note's value, or nothing.
  std::string note(std::string_view key) const;
};

/// Sixteen hexadecimal digits.
std::string digest(std::string_view text);

/// The configurations that a campaign draws from: all that agree with the user's flags.
class Configurations {
public:
  Configurations(LlcFlags fixed, unsigned release) : fixed_(std::move(fixed)), release_(release) {}

  /// `palPercent` is the chance of the triple that has shaders.
  LlcFlags draw(Dice& dice, unsigned palPercent = 10) const;
  /// Whether `draw` and the knobs could have given these flags.
  bool allows(const LlcFlags& flags) const;
  /// Throws InputError or Unsupported.
  Target targetOf(const LlcFlags& flags) const;

private:
  LlcFlags fixed_;
  unsigned release_;
};

} // namespace wavecheck
