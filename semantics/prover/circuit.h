#pragma once

#include "semantics/prover/abstraction.h"

#include <llvm/ADT/DenseMap.h>

namespace wavecheck {

/// A gate's index times two, plus one if its output is negated. Gate 0 is the constant false.
using Literal = uint32_t;

/// A condition as a hash-consed circuit of and-gates and xor-gates.
class Circuit {
public:
  struct Gate {
    enum class Kind : uint8_t { Input, And, Xor };
    Kind kind = Kind::Input;
    Literal a = 0;
    Literal b = 0;
  };
  using Word = std::vector<Literal>; ///< The lowest bit first.

  /// Whether an operator has a small circuit. The others must be leaves of the cone.
  static bool hasCircuit(Term term);

  Circuit() : gates_(1) {}
  Circuit(Term condition, const Cone& cone);

  /// Adds gates for the cone's terms. A leaf that it already holds keeps its bits.
  void extend(const Cone& cone);
  bool holds(Term term) const { return words_.contains(term.id()); }

  const std::vector<Gate>& gates() const { return gates_; }
  Literal output() const { return output_; }
  const Word& bitsOf(Term term) const { return words_.at(term.id()); }

private:
  Literal gate(Gate::Kind kind, Literal a, Literal b);
  Literal both(Literal a, Literal b);
  Literal either(Literal a, Literal b) { return both(a ^ 1, b ^ 1) ^ 1; }
  Literal differ(Literal a, Literal b);
  Literal select(Literal condition, Literal then, Literal otherwise);
  Word select(Literal condition, const Word& then, const Word& otherwise);
  /// The sum, and above it the carry.
  Word add(const Word& a, const Word& b, Literal carry);
  Word multiply(const Word& a, const llvm::APInt& factor);
  Word shift(Op op, Word value, const Word& amount);
  Word count(Op op, const Word& value);
  Literal less(const Word& a, const Word& b);
  Literal any(llvm::ArrayRef<Literal> bits);
  Literal equal(const Word& a, const Word& b);
  Word encode(Term term);
  Literal isNaN(const Word& value, Format format);
  Literal below(const Word& a, const Word& b);
  Word encodeFloat(Term term, const Word& a, const Word& b);

  std::vector<Gate> gates_;
  llvm::DenseMap<uint64_t, Literal> known_;
  llvm::DenseMap<unsigned, Word> words_;
  Literal output_ = 0;
};

} // namespace wavecheck
