#pragma once

#include "semantics/state/effects.h"
#include "semantics/state/float_unit.h"
#include "semantics/state/matrix_operations.h"
#include "semantics/term/matrix.h"

namespace wavecheck {

/// What an instruction's modifiers, or an intrinsic's constants, say.
struct MatrixFields {
  unsigned cbsz = 0;
  unsigned abid = 0; ///< Also SWMMAC's index_key.
  unsigned blgp = 0;
  bool unsignedA = false;
  bool unsignedB = false;
  bool clamp = false;
};

/// As every lane holds them. Bits beyond what the operation reads are ignored.
struct MatrixOperands {
  Term a;
  Term b;
  Term c;
  Term indices;  ///< Of a sparse A: 32 bits, with all their sets.
  Term scaleOfA; ///< A byte each. Missing means no scaling.
  Term scaleOfB;
};

/// One use of a matrix operation, by an instruction or an intrinsic.
class MatrixProduct {
public:
  /// Throws Unsupported if the unit lacks the operation, or a field names no type.
  MatrixProduct(const MatrixOperation& operation, MatrixUnit unit, unsigned waveSize,
                const MatrixFields& fields);

  const MatrixForm& form() const { return form_; }
  /// The bits that each lane holds.
  unsigned widthOfA() const { return form_.itemsOfA() * widthOf(form_.a); }
  unsigned widthOfB() const { return form_.itemsOfB() * widthOf(form_.b); }
  unsigned widthOfD() const { return form_.itemsOfD() * widthOf(form_.d); }
  /// Whether each element of C and D has half of a register to itself, which op_sel picks.
  bool spreadsHalves() const { return form_.layout == MatrixLayout::Rdna3 && widthOf(form_.d) == 16; }

  Term compute(MatrixOperands operands, const FloatUnit& unit, Effects& effects) const;
  /// For each of a lane's elements of D, whether it rests on a lane's A where `inA` holds, or on one's B
  /// where `inB` does.
  std::vector<Term> reach(Term inA, Term inB) const;

private:
  bool hasLegalFields() const;
  bool movesLanes() const;
  Term broadcastA(Term a) const;
  Term permuteB(Term b) const;
  Term chosenIndices(Term indices) const;

  MatrixUnit unit_;
  MatrixFields fields_;
  MatrixForm form_;
};

/// `bits`, with `change` applied to each element of `width` bits and its index.
Term mapElements(Term bits, unsigned width, llvm::function_ref<Term(Term, unsigned)> change);

/// The biased exponent of a scale that changes nothing.
constexpr int64_t unitScale = 127;

} // namespace wavecheck
