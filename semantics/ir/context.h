#pragma once

#include "semantics/ir/source.h"
#include "semantics/ir/undef.h"
#include "semantics/term/floats.h"

#include <deque>
#include <optional>

namespace wavecheck::ir {

/// AMDGPU's address spaces. Those above the last are global memory.
namespace address_space {
constexpr unsigned flat = 0;
constexpr unsigned global = 1;
constexpr unsigned region = 2;
constexpr unsigned local = 3;
constexpr unsigned constant = 4;
constexpr unsigned scratch = 5;
constexpr unsigned constant32 = 6;
constexpr unsigned bufferFatPointer = 7;
constexpr unsigned bufferResource = 8;
constexpr unsigned bufferStridedPointer = 9;
} // namespace address_space

/// The type of an Element.
struct ScalarType {
  unsigned width = 0;
  std::optional<Format> format;
  std::optional<unsigned> addressSpace;
};

/// An instruction's flags, with those that its function's attributes imply.
struct Flags {
  bool noUnsignedWrap = false;
  bool noSignedWrap = false;
  bool inBounds = false;
  bool exact = false;
  bool disjoint = false;
  bool nonNegative = false;
  bool sameSign = false;
  bool noNaNs = false;
  bool noInfinities = false;
  bool noSignedZeros = false;
  bool contract = false;
  bool reassociate = false;
  bool reciprocal = false;
  bool approximate = false;
  float ulps = 0; ///< From !fpmath.
};

/// A float operation whose rounding a later one may skip.
struct Origin {
  enum class Kind : uint8_t {
    Product,   ///< a * b
    Increment, ///< a + b, where b is 1 or -1
    Root,      ///< sqrt(a)
    Narrowing, ///< a, which has a wider format
  };
  Kind kind = Kind::Product;
  Float a;
  Float b;
  bool usuallyFused = true;
};

/// Whether denormals count as zero, as one bit each: constants, unless the mode is dynamic.
struct Flushing {
  Term inputs;
  Term outputs;

  bool operator==(const Flushing&) const = default;
};

/// What a function's attributes say about the operations in it.
struct FunctionRules {
  Flushing single;
  Flushing others;
  std::string floatObstacle; ///< If set, float arithmetic is unsupported for this reason.
  Flags floatFlags;          ///< Implied on every float operation.
  uint32_t highAddressBits = 0;
  uint32_t gdsBytes = 0;
  bool nullIsValid = false;
};

/// The surroundings of the operation being run, for IR and generic MIR alike.
struct Context {
  Context(const Target& target, const Launch& launch, Effects& effects)
      : graph(*launch.graph), target(target), launch(launch), effects(effects), undefs(graph),
        guard(launch.active()) {}

  Element defined(Term bits) const { return {bits, graph.boolean(false)}; }
  Element poison(unsigned width) const { return {graph.constant(width, 0), graph.boolean(true)}; }
  Element undef(unsigned width) { return defined(undefs.make(width)); }
  Term freeze(const Element& element);

  /// Undefined behaviour, in the lanes that run this operation.
  void undefinedIf(Term condition);
  /// For an operation that needs every lane of the wave: it is undefined if some do not run it.
  void requireWholeWave();
  /// The bits of an element that must be neither poison nor undef.
  Term require(const Element& element);
  const Origin* remember(const Origin& origin) { return &origins.emplace_back(origin); }

  Graph& graph;
  const Target& target;
  const Launch& launch;
  Effects& effects;
  Undefs undefs;
  Term demoted;           ///< The lanes that have become helpers so far, if any may have.
  bool mayKill = false;   ///< The function kills or demotes lanes somewhere.
  Term guard;             ///< The lanes that run this operation.
  bool wholeWave = false; ///< The operation feeds llvm.amdgcn.strict.wwm, and so sees every lane.
  Term changedMode;       ///< MODE, once an intrinsic has written it.
  /// Missing unless the caller compares traps. Afterwards, whether the wave has trapped.
  Term trapped;
  bool hasFrozenChoice = false; ///< Some `freeze` had a value to choose.
  /// If set, it runs a wait, a cache operation or a hint. Any operand that the text lacks is given apart.
  std::function<void(const std::string& text, Term operand)> runInstruction;
  FunctionRules rules;
  std::deque<Origin> origins;
};

} // namespace wavecheck::ir
