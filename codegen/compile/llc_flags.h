#pragma once

#include "support/errors.h"

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wavecheck {

/// A flag, processor or feature that the compiler does not take.
struct FlagError : InputError {
  using InputError::InputError;
};

/// llc's flags, each as one word: `-mcpu=gfx900`, `-global-isel`, `-O2`.
class LlcFlags {
public:
  struct Flag {
    std::string name;
    std::optional<std::string> value;

    std::string word() const;
    bool operator==(const Flag&) const = default;
  };

  LlcFlags() = default;
  /// Reads words that are all flags or their values. Throws FlagError.
  explicit LlcFlags(const std::vector<std::string>& words);

  /// Adds the flag that `words` starts with, in any of llc's spellings, and returns how many words it took.
  size_t read(std::span<const std::string> words);

  bool has(std::string_view name) const;
  /// The last value given, or `otherwise`.
  std::string value(std::string_view name, std::string_view otherwise = "") const;
  bool enabled(std::string_view name) const;

  void add(const Flag& flag) { flags_.push_back(flag); }
  /// Replaces every flag of that name.
  void set(std::string_view name, const std::optional<std::string>& value = std::nullopt);
  void erase(std::string_view name);

  std::string features() const; ///< All -mattr values, joined.
  unsigned optLevel() const;
  bool globalISel() const;

  const std::vector<Flag>& all() const { return flags_; }
  std::vector<std::string> words() const;
  std::string text() const; ///< As a shell would need them.

  bool operator==(const LlcFlags&) const = default;

private:
  std::vector<Flag> flags_;
};

/// Whether llc's own main reads this flag, and libLLVM does not.
bool belongsToLlcMain(std::string_view name);

/// Whether llc-22 has this flag.
bool isKnownToLinkedLlc(std::string_view name);

/// Makes the linked LLVM's global options what these flags say, and all others their defaults. Flags of llc's
/// main are passed over. Throws FlagError.
void setLlvmOptions(const LlcFlags& flags);

/// Removes the flags that stop llc before it has emitted code, and returns them.
LlcFlags carryOnToCode(LlcFlags& flags);

} // namespace wavecheck
