#pragma once

#include "semantics/state/effects.h"
#include "verify/core/group_launch.h"

// What a user says of a function's inputs. Verdicts then speak only of such inputs.
namespace wavecheck {

/// The numbers of a list such as `1,2,4`, or of a range such as `0..63`. What reads them gives their type.
class Values {
public:
  /// Throws InputError.
  explicit Values(llvm::StringRef text);

  bool isRange() const { return isRange_; }
  bool areWhole() const { return fit(std::nullopt, 64); }
  /// Whether each of them is a value of that type.
  bool fit(std::optional<Format> format, unsigned width) const;
  /// The bits of one of them. A list repeats as `index` grows, and a range spreads random ones evenly.
  uint64_t pick(std::optional<Format> format, uint64_t index) const;
  /// The condition that `bits` holds one of them.
  Term contain(Term bits, std::optional<Format> format) const;

private:
  struct Number {
    double real = 0;
    int64_t whole = 0;
    bool isWhole = false;
  };

  std::vector<Number> numbers_;
  bool isRange_ = false;
};

struct KnownBuffer {
  std::optional<uint64_t> bytes;
  std::optional<Values> values;
  std::optional<std::string> file; ///< Its bytes, in place of `values`.

  /// The element `offset` bytes in, or nothing if that may be anything. Throws InputError.
  std::optional<uint64_t> element(uint64_t offset, unsigned size, std::optional<Format> format,
                                  uint64_t random) const;
};

/// Arguments go by their names without the `%`, or by their positions.
struct Knowledge {
  std::map<std::string, Values> arguments;
  std::map<std::string, KnownBuffer> buffers;
  std::optional<Axes> groupSize;
  std::optional<Axes> groups;
  std::optional<uint32_t> dynamicLds;
  std::vector<std::string> options; ///< All this as the user wrote it, for commands that repeat a check.
};

/// Knowledge, tied to one function's terms.
struct GivenInputs {
  struct Argument {
    Term variable;
    std::optional<Format> format;
    const Values* values = nullptr;
  };
  struct Buffer {
    int argument = 0;
    Term pointer;
    Term flatAddress;
    const KnownBuffer* known = nullptr;
  };

  /// The condition that an access leaves the buffer on which its address is based.
  Term leavesBuffer(const Access& access) const;

  std::vector<Argument> arguments;
  std::vector<Buffer> buffers;
};

} // namespace wavecheck
