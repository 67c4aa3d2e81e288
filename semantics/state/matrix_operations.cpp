#include "semantics/state/matrix_operations.h"

#include <algorithm>

namespace wavecheck {
namespace {

using enum ElementType;
using enum MatrixUnit;

struct Row {
  ElementType type; ///< Fp8 stands for the four pairs of fp8 and bf8.
  unsigned size;
  unsigned depth;
  unsigned blocks;
  MatrixUnit first;
  MatrixUnit last = Cdna4;
};

// clang-format off
constexpr Row denseRows[] = {
    {F32, 32, 1, 2, Cdna1},   {F32, 16, 1, 4, Cdna1},   {F32, 4, 1, 16, Cdna1},
    {F32, 32, 2, 1, Cdna1},   {F32, 16, 4, 1, Cdna1},
    {XF32, 32, 4, 1, Cdna3, Cdna3}, {XF32, 16, 8, 1, Cdna3, Cdna3},
    {F64, 16, 4, 1, Cdna2},   {F64, 4, 4, 4, Cdna2},
    {F16, 32, 4, 2, Cdna1},   {F16, 16, 4, 4, Cdna1},   {F16, 4, 4, 16, Cdna1},
    {F16, 32, 8, 1, Cdna1},   {F16, 16, 16, 1, Cdna1},  {F16, 32, 16, 1, Cdna4},  {F16, 16, 32, 1, Cdna4},
    {BF16, 32, 2, 2, Cdna1, Cdna2}, {BF16, 16, 2, 4, Cdna1, Cdna2}, {BF16, 4, 2, 16, Cdna1, Cdna2},
    {BF16, 32, 4, 1, Cdna1, Cdna2}, {BF16, 16, 8, 1, Cdna1, Cdna2},
    {BF16, 32, 4, 2, Cdna2},  {BF16, 16, 4, 4, Cdna2},  {BF16, 4, 4, 16, Cdna2},
    {BF16, 32, 8, 1, Cdna2},  {BF16, 16, 16, 1, Cdna2}, {BF16, 32, 16, 1, Cdna4}, {BF16, 16, 32, 1, Cdna4},
    {I8, 32, 4, 2, Cdna1},    {I8, 16, 4, 4, Cdna1},    {I8, 4, 4, 16, Cdna1},
    {I8, 32, 8, 1, Cdna1, Cdna2}, {I8, 16, 16, 1, Cdna1, Cdna2},
    {I8, 32, 16, 1, Cdna3},   {I8, 16, 32, 1, Cdna3},   {I8, 32, 32, 1, Cdna4},   {I8, 16, 64, 1, Cdna4},
    {Fp8, 32, 16, 1, Cdna3},  {Fp8, 16, 32, 1, Cdna3},

    {F16, 16, 16, 1, Rdna3, Rdna4}, {BF16, 16, 16, 1, Rdna3, Rdna4}, {Fp8, 16, 16, 1, Rdna4, Rdna4},
    {I8, 16, 16, 1, Rdna3, Rdna4},  {I4, 16, 16, 1, Rdna3, Rdna4},   {I4, 16, 32, 1, Rdna4, Rdna4},
};

constexpr Row sparseRows[] = {
    {F16, 32, 16, 1, Cdna3},  {F16, 16, 32, 1, Cdna3},  {F16, 32, 32, 1, Cdna4},  {F16, 16, 64, 1, Cdna4},
    {BF16, 32, 16, 1, Cdna3}, {BF16, 16, 32, 1, Cdna3}, {BF16, 32, 32, 1, Cdna4}, {BF16, 16, 64, 1, Cdna4},
    {I8, 32, 32, 1, Cdna3},   {I8, 16, 64, 1, Cdna3},   {I8, 32, 64, 1, Cdna4},   {I8, 16, 128, 1, Cdna4},
    {Fp8, 32, 32, 1, Cdna3},  {Fp8, 16, 64, 1, Cdna3},  {Fp8, 32, 64, 1, Cdna4},  {Fp8, 16, 128, 1, Cdna4},

    {F16, 16, 32, 1, Rdna4, Rdna4}, {BF16, 16, 32, 1, Rdna4, Rdna4}, {Fp8, 16, 32, 1, Rdna4, Rdna4},
    {I8, 16, 32, 1, Rdna4, Rdna4},  {I4, 16, 32, 1, Rdna4, Rdna4},   {I4, 16, 64, 1, Rdna4, Rdna4},
};
// clang-format on

std::string nameOf(ElementType type) { return std::string(infoOf(type).name); }

std::string inputNameOf(const MatrixOperation& operation) {
  if (operation.picksTypes)
    return "f8f6f4";
  if (operation.a == Fp8 || operation.a == Bf8)
    return nameOf(operation.a) + "_" + nameOf(operation.b);
  return operation.isWmma() && operation.d == I32 ? "iu" + std::to_string(widthOf(operation.a))
                                                  : nameOf(operation.a);
}

MatrixOperation named(MatrixOperation operation) {
  const std::string kind = operation.isWmma() ? (operation.sparse ? "swmmac" : "wmma")
                           : operation.sparse ? "smfmac"
                           : operation.scaled ? "mfma_scale"
                                              : "mfma";
  const std::string side = std::to_string(operation.size) + "x";
  const std::string start =
      kind + "_" + nameOf(operation.d) + "_" + side + side + std::to_string(operation.depth);
  const std::string blocks = operation.blocks > 1 ? "_" + std::to_string(operation.blocks) + "b" : "";
  operation.name = start + blocks + "_" + inputNameOf(operation);
  if (operation.first <= Cdna2)
    operation.olderName =
        start + inputNameOf(operation) + (operation.a == BF16 && operation.first == Cdna2 ? "_1k" : "");
  if (!operation.picksTypes || operation.scaled)
    operation.intrinsic = operation.olderName.empty() ? operation.name : operation.olderName;
  std::ranges::replace(operation.intrinsic, '_', '.');
  return operation;
}

void addRow(std::vector<MatrixOperation>& operations, const Row& row, bool sparse) {
  const auto add = [&](ElementType a, ElementType b, ElementType d) {
    operations.push_back(named({.first = row.first,
                                .last = row.last,
                                .size = row.size,
                                .depth = row.depth,
                                .blocks = row.blocks,
                                .a = a,
                                .b = b,
                                .d = d,
                                .sparse = sparse}));
  };
  if (row.type == Fp8) {
    for (const ElementType a : {Fp8, Bf8})
      for (const ElementType b : {Fp8, Bf8})
        add(a, b, F32);
    return;
  }
  add(row.type, row.type, row.type == F64 ? F64 : infoOf(row.type).isFloat() ? F32 : I32);
  if (row.first >= Rdna3 && widthOf(row.type) == 16)
    add(row.type, row.type, row.type);
}

} // namespace

const std::vector<MatrixOperation>& matrixOperations() {
  static const std::vector<MatrixOperation> all = [] {
    std::vector<MatrixOperation> operations;
    for (const Row& row : denseRows)
      addRow(operations, row, false);
    for (const Row& row : sparseRows)
      addRow(operations, row, true);
    for (const unsigned size : {16, 32})
      for (const bool scaled : {false, true})
        operations.push_back(named({.first = Cdna4,
                                    .last = Cdna4,
                                    .size = size,
                                    .depth = 2048 / size,
                                    .picksTypes = true,
                                    .scaled = scaled}));
    return operations;
  }();
  return all;
}

} // namespace wavecheck
