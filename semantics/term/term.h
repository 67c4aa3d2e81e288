#pragma once

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/ArrayRef.h>

#include <cstdint>
#include <string>

namespace wavecheck {

class Graph;

/// Every value is a bit-vector, and a condition is one bit. Integer operators follow SMT-LIB, also for
/// division by zero and long shifts. Float operators are described in floats.h.
enum class Op : uint8_t {
  Const,
  Var,
  Not,
  And,
  Or,
  Xor,
  Add,
  Sub,
  Mul,
  UDiv,
  Carry,
  Shl,
  LShr,
  AShr,
  Concat,
  Extract,
  SExt,
  Ite,
  Eq,
  Ult,
  Slt,
  Popcount,
  LeadingZeros,
  TrailingZeros,
  Reverse,
  FAdd,
  FMul,
  FDiv,
  FRem,
  Fma,
  FSqrt,
  FScale,
  FRoundToIntegral,
  FConvert,
  FMin,
  FMax,
  FromSigned,
  FromUnsigned,
  ToSigned,
  ToUnsigned,
  FLess,
  FEqual,
  IsNaN,
  Flush,
  WithNaN,
  Math,
  Mix,
  LaneId,
  LaneBit,
  Ballot,
  ReadLane,
  Matrix,
  InitialByte,
};

struct Node;

/// A handle to an immutable, hash-consed node. It is valid while its Graph lives. `==` on two terms is
/// identity; the condition that they hold equal values is `eq`.
class Term {
public:
  Term() = default;
  explicit Term(const Node* node) : node_(node) {}
  explicit operator bool() const { return node_ != nullptr; }
  bool operator==(const Term&) const = default;

  inline Op op() const;
  inline unsigned width() const;
  inline unsigned id() const; ///< Dense, and greater than its operands' ids.
  inline unsigned detail() const;
  inline Graph& graph() const;
  inline bool perLane() const; ///< False if all lanes of a wave are known to agree.
  inline llvm::ArrayRef<Term> operands() const;
  Term operator[](unsigned index) const { return operands()[index]; }
  const Node& node() const { return *node_; }

  bool is(Op kind) const { return op() == kind; }
  bool isConstant() const { return is(Op::Const); }
  inline const llvm::APInt& value() const; ///< Of a constant.
  bool isZero() const { return isConstant() && value().isZero(); }
  bool isOnes() const { return isConstant() && value().isAllOnes(); }

  /// A constant of this term's width. Negative numbers are sign-extended; excess bits are dropped.
  Term like(int64_t number) const;

private:
  const Node* node_ = nullptr;
};

struct Node {
  Op op = Op::Const;
  uint8_t arity = 0;
  bool perLane = false;
  uint8_t roles = 0; ///< A bit for each Role among the variables it depends on.
  uint32_t width = 0;
  uint32_t id = 0;
  uint32_t detail = 0; ///< Extract's lowest bit, a variable's index, a FloatDetail or a MatrixForm.
  Term operands[3];
  Graph* graph = nullptr;
  uint64_t knownZeros = 0; ///< Among the low 64 bits.
  uint64_t knownOnes = 0;
  llvm::APInt value;
};

Op Term::op() const { return node_->op; }
unsigned Term::width() const { return node_->width; }
unsigned Term::id() const { return node_->id; }
unsigned Term::detail() const { return node_->detail; }
Graph& Term::graph() const { return *node_->graph; }
bool Term::perLane() const { return node_->perLane; }
llvm::ArrayRef<Term> Term::operands() const { return {node_->operands, node_->arity}; }
const llvm::APInt& Term::value() const { return node_->value; }

/// The second operand of an operator: a term of the first one's width, or a number.
class TermOrNumber {
public:
  TermOrNumber(Term term) : term_(term) {}
  TermOrNumber(int64_t number) : number_(number) {}
  Term like(Term other) const { return term_ ? term_ : other.like(number_); }
  Term term() const { return term_; }

private:
  Term term_;
  int64_t number_ = 0;
};

Term operator~(Term a);
Term operator-(Term a);
Term operator&(Term a, TermOrNumber b);
Term operator|(Term a, TermOrNumber b);
Term operator^(Term a, TermOrNumber b);
Term operator+(Term a, TermOrNumber b);
Term operator-(Term a, TermOrNumber b);
Term operator*(Term a, TermOrNumber b);
Term udiv(Term a, TermOrNumber b);
Term urem(Term a, TermOrNumber b);
Term sdiv(Term a, TermOrNumber b);
Term srem(Term a, TermOrNumber b);

/// A shift's amount may have any width. One of the value's width or more shifts everything out.
Term shl(Term a, TermOrNumber amount);
Term lshr(Term a, TermOrNumber amount);
Term ashr(Term a, TermOrNumber amount);

Term eq(Term a, TermOrNumber b);
Term ne(Term a, TermOrNumber b);
Term ult(Term a, TermOrNumber b);
Term ule(Term a, TermOrNumber b);
Term ugt(Term a, TermOrNumber b);
Term uge(Term a, TermOrNumber b);
Term slt(Term a, TermOrNumber b);
Term sle(Term a, TermOrNumber b);
Term sgt(Term a, TermOrNumber b);
Term sge(Term a, TermOrNumber b);
/// At least one of the two arms must be a term.
Term ite(Term condition, TermOrNumber then, TermOrNumber otherwise);

Term extract(Term a, unsigned low, unsigned width);
Term bit(Term a, unsigned index);
Term signBit(Term a);
Term trunc(Term a, unsigned width);
Term concat(Term high, Term low);
/// Joins pieces, the lowest first.
Term join(llvm::ArrayRef<Term> pieces);
/// `a` with the bits from `low` up replaced by `field`.
Term insert(Term a, unsigned low, Term field);
/// These two truncate when `width` is the smaller.
Term zext(Term a, unsigned width);
Term sext(Term a, unsigned width);

/// Counts have the operand's width, and give that width for zero.
Term popcount(Term a);
Term leadingZeros(Term a);
Term trailingZeros(Term a);
Term reverseBits(Term a);

/// The carry out of a + b + carryIn, and the borrow out of a - b - borrowIn. With the sum written as
/// `a + b + zext(carryIn)` and the difference as `a - b - zext(borrowIn)`, chains are rejoined.
Term carry(Term a, Term b, Term carryIn);
Term borrow(Term a, Term b, Term borrowIn);

// Both sides must build these through the same functions, so that equal meanings are equal terms.
Term umin(Term a, TermOrNumber b);
Term umax(Term a, TermOrNumber b);
Term smin(Term a, TermOrNumber b);
Term smax(Term a, TermOrNumber b);
Term signedAddOverflows(Term a, Term b);
Term signedSubOverflows(Term a, Term b);
Term uaddSat(Term a, Term b);
Term usubSat(Term a, Term b);
Term saddSat(Term a, Term b);
Term ssubSat(Term a, Term b);

/// A function of two 32-bit words. A proof holds for every such function. Tests use one that is one-to-one
/// in each operand.
Term mix(Term a, Term b);

/// The lane's index in its wave, as 32 bits.
Term laneId(Graph& graph);
/// This lane's bit of a per-wave mask that is as wide as the wave.
Term laneBit(Term mask);
/// The mask of all lanes, active or not, in which `condition` holds.
Term ballot(Term condition);
/// `value` as lane `lane` (modulo the wave size) holds it. With a per-lane index this is a shuffle.
Term readLane(Term value, Term lane);
/// `value` in the lowest lane of `mask`, or in lane 0 if the mask is empty.
Term readFirstLane(Term value, Term mask);

/// A term that equals `value` in the lanes where `condition` holds, without the choices that the
/// condition settles. Reading a register through it under EXEC removes the masking of earlier writes.
Term given(Term condition, Term value);
/// Whether the form of `condition` shows that it implies `consequence`.
bool implies(Term condition, Term consequence);

/// A readable form with shared terms named, for tests, debugging and cache keys.
std::string toString(Term term);

} // namespace wavecheck
