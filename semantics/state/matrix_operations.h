#pragma once

#include "semantics/term/element_type.h"
#include "support/matrix_unit.h"

#include <string>
#include <vector>

namespace wavecheck {

/// A matrix instruction, which is also the meaning of its intrinsic.
struct MatrixOperation {
  std::string name;      ///< The mnemonic without `v_`.
  std::string olderName; ///< Before CDNA 3, if that differs.
  std::string intrinsic; ///< Without `llvm.amdgcn.`; empty if it has none of its own.
  MatrixUnit first = MatrixUnit::None;
  MatrixUnit last = MatrixUnit::None;
  unsigned size = 16; ///< These three are as in MatrixForm.
  unsigned depth = 16;
  unsigned blocks = 1;
  ElementType a = ElementType::F16;
  ElementType b = ElementType::F16;
  ElementType d = ElementType::F32;
  bool sparse = false;
  bool picksTypes = false; ///< cbsz and blgp give the types of A and B.
  bool scaled = false;     ///< It has operands for scales.

  bool isWmma() const { return first >= MatrixUnit::Rdna3; }
};

const std::vector<MatrixOperation>& matrixOperations();

} // namespace wavecheck
