#pragma once

#include "semantics/ir/context.h"
#include "semantics/state/float_unit.h"

#include <llvm/ADT/STLFunctionalExtras.h>

// The freedoms that IR gives float operations. Each is a choice whose value 0 is the backend's habit.

namespace wavecheck::ir {

/// Arithmetic may take it that the rounding is to nearest. Throws Unsupported once MODE has been changed.
void requireDefaultRounding(Context& context);
/// Throws Unsupported if the function's mode has no meaning here.
Flushing flushingOf(Context& context, Format format);
/// The settings under which an intrinsic that stands for an instruction computes.
FloatUnit floatUnitOf(Context& context);

/// `a` as arithmetic sees it.
Float asInput(Context& context, Float a);
/// An exact result, which may be flushed if the mode allows.
Float asOutput(Context& context, Float result);
/// A rounded result, which may be flushed if the mode allows and it is tiny before or after rounding.
Float rounded(Context& context, Format format, llvm::function_ref<Float(FloatMode)> operation);

/// Either value, at the source's choice.
Float either(Float usual, Float other);
/// Any float up to `ulps` steps from `result`, except where `exact` holds.
Float within(Context& context, Float result, unsigned ulps, Term exact);
/// Whether `a` is zero, infinite or a NaN.
Term isSpecial(Float a);
/// `result`, or, if `rewritable`, whatever a rewrite under fast-math flags may have made of it.
Float unlessRewritten(Context& context, Float result, bool rewritable);
/// `a`, or, where rewrites are estimated, `a` as an approximate instruction flushes it in any mode.
Float orFlushedByRewrite(Context& context, Float a, bool rewritable);
/// `a`, or under `nsz` either zero if it is one.
Float withLooseZero(Float a, const Flags& flags);

/// Whether `nnan` or `ninf` makes `a` poison.
Term breaksFlags(Float a, const Flags& flags);
/// Applies `nnan`, `ninf` and `nsz` to a result, if it is a float.
Element withValueFlags(Element result, const ScalarType& type, const Flags& flags);

/// Whether the backend tends to fuse where it may.
bool prefersFusing(Context& context, Format format);

} // namespace wavecheck::ir
