#pragma once

#include "semantics/state/buffer.h"
#include "semantics/state/fixed_function.h"

#include <llvm/ADT/StringRef.h>

namespace wavecheck {

/// An access to a buffer in a format that the instruction states. Only its operands are checked, as
/// fixed_function.h describes. Where a format's components are whole bytes, each is an access of its own, so
/// that neighbours may be merged.
class TypedAccess {
public:
  TypedAccess(Effects& effects, const BufferAccess& access, unsigned format);

  Term read(unsigned channel, unsigned width) const;
  /// A channel that the format lacks is not written.
  void write(unsigned channel, Term bits, Term poison = {}) const;

private:
  UnitRequest requestFor(unsigned channel, bool isApart) const;

  Effects& effects_;
  BufferAccess access_;
  unsigned format_;
  unsigned components_ = 0; ///< 0 unless they are whole bytes.
  unsigned componentBytes_ = 0;
  unsigned numbers_ = 0; ///< How a component's bits are read, as GFX9 numbers that.
};

/// The format that assembly names, as `[BUF_FMT_32_FLOAT]` or `[BUF_DATA_FORMAT_32,BUF_NUM_FORMAT_FLOAT]`.
/// With no text it is the default. Throws Unsupported.
unsigned bufferFormatNamed(llvm::StringRef text, unsigned generation);

} // namespace wavecheck
