#pragma once

#include "semantics/term/float_format.h"
#include "semantics/term/term.h"

#include <memory>
#include <string_view>
#include <vector>

namespace wavecheck {

enum class Scope : uint8_t { Wave, Lane };

enum class Role : uint8_t {
  Input,     ///< Any value must work: arguments, unwritten registers, and the checked side's choices.
  Option,    ///< The source's choice among a few behaviours. Searches try 0 first.
  Arbitrary, ///< The source's choice of any bits: undef, frozen poison, a NaN's payload.
  Doubt,     ///< One bit, named by an assumption id: 0 for the likely reading of a disputed rule.
  Internal,  ///< A loaded or loop-carried value, which the tester supplies.
};

/// Tells the tester which values are worth trying. Only LaneMask also limits a proof.
struct Hint {
  enum class Kind : uint8_t {
    Junk,           ///< Uniformly random bits.
    Integer,        ///< Edge values, small numbers and the function's constants.
    Float,          ///< The same for `format`. With 32 bits and Half, mostly halves held as f32.
    GlobalPointer,  ///< 64 bits.
    FlatPointer,    ///< 64 bits, at times in an aperture.
    LocalPointer,   ///< 32 bits.
    PrivatePointer, ///< 32 bits, below the stack pointer.
    LaneMask,       ///< Never zero, which rewrites and proofs rely on: only for EXEC on entry.
    WorkItem,       ///< Consecutive across a wave, and below `number`.
    Below,          ///< Below `number`.
    Fixed,          ///< Always `number`: addresses that the loader or runtime picks.
  };
  Kind kind = Kind::Junk;
  Format format = Format::Single;
  bool noAlias = false;
  uint64_t number = 0;
};

struct Variable {
  std::string name;
  Role role = Role::Input;
  Scope scope = Scope::Lane;
  Hint hint;
  Term term;
};

/// How hard new terms are rewritten. Meanings are built with Light; the prover rebuilds them with Full.
enum class Rewriting : uint8_t { None, Light, Full };

/// Owns the terms of one check. Operators on constants fold at once, unless they are opaque (see operators.h)
/// or approximate.
class Graph {
public:
  explicit Graph(unsigned waveSize = 64, Rewriting rewriting = Rewriting::Light);
  ~Graph();
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  unsigned waveSize() const { return waveSize_; }
  Rewriting rewriting() const { return rewriting_; }
  size_t size() const;

  Term constant(const llvm::APInt& value);
  /// Bits beyond `width` are dropped.
  Term constant(unsigned width, uint64_t value);
  Term boolean(bool value) { return constant(1, value); }

  /// The input of that name, made on first use.
  Term input(std::string_view name, unsigned width, Scope scope, Hint hint = {});
  /// A new input that nothing else shares: bits that the hardware leaves unspecified.
  Term junk(unsigned width, Scope scope);
  /// A new choice between 2^width behaviours. Put what the backend usually does at 0.
  Term option(unsigned width);
  /// A new choice of any bits. It is 0 unless a search or a proof finds better.
  Term arbitrary(unsigned width);
  /// `likely`, unless the disputed rule or fact `id` (see assumptions.h) turns out otherwise. A difference
  /// that depends on it is `inconclusive`, and a proof that depends on it lists it.
  Term doubt(std::string_view id, Term likely, Term otherwise);
  /// While set, `option` and `arbitrary` give inputs, so that IR can stand on the checked side.
  void setChoicesAreInputs(bool value) { choicesAreInputs_ = value; }
  /// The terms with an arbitrary value in them that were read across lanes, and so taken to be the same in
  /// all.
  const std::vector<Term>& takenAsUniform() const;

  Term addVariable(Variable variable, unsigned width);
  const Variable& variable(Term term) const;
  const std::vector<Variable>& variables() const;

  /// Builds an operator and rewrites it. Meanings use the functions of term.h and floats.h instead.
  /// Throws Unsupported once the graph passes its size limit.
  Term make(Op op, unsigned width, llvm::ArrayRef<Term> operands, uint32_t detail = 0);
  /// Builds exactly this node.
  Term intern(Op op, unsigned width, llvm::ArrayRef<Term> operands, uint32_t detail = 0);

private:
  struct Storage;
  std::unique_ptr<Storage> storage_;
  unsigned waveSize_;
  Rewriting rewriting_;
  bool choicesAreInputs_ = false;
};

inline bool dependsOn(Term term, Role role) { return (term.node().roles >> unsigned(role) & 1) != 0; }

} // namespace wavecheck
