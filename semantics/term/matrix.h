#pragma once

#include "semantics/term/element_type.h"
#include "semantics/term/term.h"

namespace wavecheck {

/// How the lanes of a wave share a matrix's elements.
enum class MatrixLayout : uint8_t { Cdna, Rdna3, Rdna4, Cdna5 };

/// How products are added up and rounded. docs/reference/matrices.md gives each in full.
enum class Summation : uint8_t {
  Wide,          ///< In f64, and rounded once. That is exact for integers.
  Saturating,    ///< The same, for integers that saturate where they would wrap.
  Chained,       ///< One fused multiply-add after another.
  Pairs,         ///< In f32, two products at a time.
  Quads,         ///< In f32, a tree of four products at a time.
  FlushingPairs, ///< The same two, with every denormal flushed.
  FlushingQuads,
  Aligned, ///< In fixed point, at the greatest exponent among a group of products.
};

/// Where an element lies: its lane, and its index among that lane's elements.
struct MatrixPlace {
  unsigned lane = 0;
  unsigned item = 0;

  bool operator==(const MatrixPlace&) const = default;
};

/// What an Op::Matrix keeps in its `detail`. For each block it computes D = A B + C, where A has `size` rows
/// and `depth` columns, and D is square. Rows are counted through all blocks.
struct MatrixForm {
  MatrixLayout layout = MatrixLayout::Cdna;
  unsigned waveSize = 64;
  unsigned size = 16;
  unsigned depth = 16;
  unsigned blocks = 1;
  ElementType a = ElementType::F16;
  ElementType b = ElementType::F16;
  ElementType d = ElementType::F32; ///< Of C too.
  Summation summation = Summation::Wide;
  /// A keeps two of every four columns. Two bits for each of a lane's elements follow them, and say which.
  bool sparse = false;
  /// A byte follows the elements of A and of B: the biased exponent that scales 32 of a row or column.
  /// On CDNA 5 four f32 follow instead, each for 16. Lanes 16 to 31 have those of the second 64.
  bool scaled = false;

  static constexpr unsigned elementsPerScale = 32;

  uint32_t pack() const;
  static MatrixForm unpack(uint32_t bits);

  unsigned scaleWidth() const { return !scaled ? 0 : layout == MatrixLayout::Cdna5 ? 128 : 8; }
  unsigned rows() const { return blocks * size; }
  unsigned storedDepth() const { return sparse ? depth / 2 : depth; }
  /// How many elements each lane holds.
  unsigned itemsOfA() const;
  unsigned itemsOfB() const;
  unsigned itemsOfD() const { return rows() * size / waveSize; }

  /// `column` counts those that are stored.
  MatrixPlace placeOfA(unsigned row, unsigned column) const;
  /// The first element in row `k` of the B that A's `row` is multiplied by. The next lanes hold the rest.
  MatrixPlace placeOfB(unsigned row, unsigned k) const;
  /// The first element of a row of C and D. The next lanes hold the rest.
  MatrixPlace placeOfD(unsigned row) const;
};

/// D, of the matrices that all lanes hold between them. Its only NaN is the canonical one. A proof takes it
/// as an unknown function of every lane's operands.
Term matrixProduct(const MatrixForm& form, Term a, Term b, Term c);

} // namespace wavecheck
