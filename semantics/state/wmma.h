#pragma once

#include "semantics/state/matrix_product.h"

// The matrix operations of gfx1250, for instructions and intrinsics alike (CDNA 5 guide, 7.12).
namespace wavecheck {

struct WmmaOperation : MatrixOperation {
  bool isTall = false;        ///< A, C and D have 32 rows, as two matrices of 16.
  bool narrowsResult = false; ///< C is f32, and D is bf16.
  unsigned scaleWidth = 0;    ///< Of a lane's scales: 32 bits for blocks of 32, and 64 for blocks of 16.
};

const std::vector<WmmaOperation>& wmmaOperations();

/// What an instruction's modifiers, or an intrinsic's constants, say of A or of B.
struct WmmaFactor {
  Term bits; ///< As every lane holds them.
  unsigned format = 0;
  bool isUnsigned = false;
  Term scales;
  bool scalesAreInUpperLanes = false;
  unsigned scaleFormat = 0;
};

struct WmmaOperands {
  WmmaFactor factors[2];
  Term c;
  Term indices;
  bool takesMagnitudeOfC = false;
  bool negatesC = false;
  bool clamp = false;
};

/// One use of an operation.
class Wmma {
public:
  /// Reads only the constants among `operands`. Throws Unsupported.
  Wmma(const WmmaOperation& operation, MatrixUnit unit, const WmmaOperands& operands);

  /// Of one matrix of 16 rows.
  const MatrixProduct& product() const { return product_; }
  /// The bits that each lane holds.
  unsigned widthOfFactor(size_t index) const;
  unsigned widthOfC() const { return halves() * product_.widthOfD(); }
  unsigned widthOfD() const { return widthOfC() / (operation_.narrowsResult ? 2 : 1); }
  unsigned widthOfIndices() const { return 2 * product_.form().itemsOfA(); }

  Term compute(const WmmaOperands& operands, const FloatUnit& unit, Effects& effects) const;

private:
  unsigned halves() const { return operation_.isTall ? 2 : 1; }

  const WmmaOperation& operation_;
  MatrixProduct product_;
};

} // namespace wavecheck
