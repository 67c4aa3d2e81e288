// The layouts are those of the CDNA 4 guide, 7.1.4 and 7.5, the RDNA 3 guide, 7.9, and the RDNA 4 and CDNA 5
// guides, 7.12.

#include "semantics/term/matrix.h"

#include "semantics/term/graph.h"

#include <algorithm>
#include <bit>

namespace wavecheck {
namespace {

/// A row of A, or a column of B, is dealt out in runs to groups of lanes.
struct Dealing {
  unsigned groups = 1;
  unsigned run = 1;
  bool middleSwapped = false; ///< The four groups take their turns in the order 0, 2, 1, 3.

  MatrixPlace place(unsigned firstLane, unsigned groupLanes, unsigned k) const {
    const unsigned turn = k / run % groups;
    const unsigned group = middleSwapped ? turn / 2 + turn % 2 * 2 : turn;
    return {firstLane + group * groupLanes, k / (run * groups) * run + k % run};
  }
};

Dealing dealingOf(const MatrixForm& form, ElementType type, unsigned length) {
  const unsigned width = widthOf(type);
  if (form.layout == MatrixLayout::Rdna3)
    return {1, length};
  if (form.layout == MatrixLayout::Cdna5) {
    const bool isLong = length == 128 || (form.sparse && length == form.depth);
    return {2, width == 32 ? 2U : width < 8 ? 32U : isLong ? 16U : 8U};
  }
  if (form.layout == MatrixLayout::Cdna) {
    constexpr unsigned longestRunBits = 128;
    const unsigned groups = form.waveSize / form.rows();
    return {groups, width < 8 ? length / groups : std::min(length / groups, longestRunBits / width)};
  }
  // No lane holds less than a register, so a small matrix may leave half of a wave unused.
  const unsigned groups = std::min(form.waveSize / form.size, length * width / 32);
  return width == 16 ? Dealing{groups, length / 4} : Dealing{groups, length / groups, groups == 4};
}

/// On RDNA 3 each 16 lanes have a copy of A and B, and make their own rows of D from it.
unsigned firstLaneFor(const MatrixForm& form, unsigned row) {
  return form.size *
         (form.layout == MatrixLayout::Rdna3 ? row % (form.waveSize / form.size) : row / form.size);
}

} // namespace

uint32_t MatrixForm::pack() const {
  const auto log2 = [](unsigned number) { return uint32_t(std::countr_zero(number)); };
  return uint32_t(layout) | uint32_t(waveSize == 64) << 2 | (log2(size) - 2) << 3 | log2(depth) << 5 |
         log2(blocks) << 8 | uint32_t(a) << 11 | uint32_t(b) << 16 | uint32_t(d) << 21 |
         uint32_t(summation) << 26 | uint32_t(sparse) << 29 | uint32_t(scaled) << 30;
}

MatrixForm MatrixForm::unpack(uint32_t bits) {
  const auto field = [bits](unsigned low, unsigned width) { return bits >> low & ((1U << width) - 1); };
  return {MatrixLayout(field(0, 2)), 32U << field(2, 1),        4U << field(3, 2),
          1U << field(5, 3),         1U << field(8, 3),         ElementType(field(11, 5)),
          ElementType(field(16, 5)), ElementType(field(21, 5)), Summation(field(26, 3)),
          field(29, 1) != 0,         field(30, 1) != 0};
}

unsigned MatrixForm::itemsOfA() const { return storedDepth() / dealingOf(*this, a, storedDepth()).groups; }
unsigned MatrixForm::itemsOfB() const { return depth / dealingOf(*this, b, depth).groups; }

MatrixPlace MatrixForm::placeOfA(unsigned row, unsigned column) const {
  return dealingOf(*this, a, storedDepth()).place(firstLaneFor(*this, row) + row % size, rows(), column);
}

MatrixPlace MatrixForm::placeOfB(unsigned row, unsigned k) const {
  return dealingOf(*this, b, depth).place(firstLaneFor(*this, row), rows(), k);
}

MatrixPlace MatrixForm::placeOfD(unsigned row) const {
  const unsigned groups = waveSize / size;
  if (layout == MatrixLayout::Rdna4 || layout == MatrixLayout::Cdna5)
    return Dealing{groups, size / groups, groups == 4}.place(0, size, row);
  if (layout == MatrixLayout::Rdna3)
    return Dealing{groups, 1}.place(0, size, row);
  if (d != ElementType::F64)
    return Dealing{groups, 4}.place(0, size, row);
  // The blocks of an f64 matrix lie side by side, as those of A do.
  return Dealing{groups / blocks, 1}.place(firstLaneFor(*this, row), rows(), row % size);
}

Term matrixProduct(const MatrixForm& form, Term a, Term b, Term c) {
  assert(form.waveSize == c.graph().waveSize() && c.width() == form.itemsOfD() * widthOf(form.d));
  assert(a.width() == form.itemsOfA() * (widthOf(form.a) + 2 * form.sparse) + form.scaleWidth());
  assert(b.width() == form.itemsOfB() * widthOf(form.b) + form.scaleWidth());
  return c.graph().make(Op::Matrix, c.width(), {a, b, c}, form.pack());
}

} // namespace wavecheck
