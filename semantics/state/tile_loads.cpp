#include "semantics/state/tile_loads.h"

#include "semantics/term/graph.h"

namespace wavecheck {

Term ldsDestination(Term start, unsigned bytes) { return start + laneId(start.graph()) * ldsStride(bytes); }

Term Transposition::reads(Graph& graph) const {
  return isShared(graph.waveSize()) ? ult(laneId(graph), 32) : graph.boolean(true);
}

Term Transposition::apply(Term loaded) const {
  const Term lane = laneId(loaded.graph());
  const unsigned width = loaded.width() / elements();
  const int64_t columns = fromLds ? 16 : 8, lanesPerRow = columns / elements();
  const Term column = lane & (columns - 1);
  Term first = lane - column + lshr(column, llvm::Log2_32(elements()));
  unsigned rows = elements();
  if (run != 0)
    first = (lane & -int64_t{2} * rows) + (lshr(lane, llvm::Log2_32(rows)) & 1) * run;
  if (isShared(loaded.graph().waveSize())) {
    rows /= 2;
    first = (first & 31) + lshr(lane, 5) * rows;
  }
  std::vector<Term> pieces;
  for (unsigned row = 0; row < rows; ++row) {
    // Halving the row that was read spares a shift of a wide value.
    Term piece = readLane(loaded, first + (run != 0 ? row + row / run * run : row * lanesPerRow));
    for (unsigned half = elements() / 2; half > 0; half /= 2)
      piece = ite(bit(lane, llvm::Log2_32(half)), extract(piece, half * width, half * width),
                  trunc(piece, half * width));
    pieces.push_back(piece);
  }
  return join(pieces);
}

llvm::ArrayRef<Transposition> transpositions() {
  static constexpr Transposition all[] = {
      {"ds_read_b64_tr_b16", "ds.read.tr16.b64", true, 8, 16},
      {"ds_read_b64_tr_b8", "ds.read.tr8.b64", true, 8, 8},
      {"ds_read_b96_tr_b6", "ds.read.tr6.b96", true, 12, 6},
      {"ds_read_b64_tr_b4", "ds.read.tr4.b64", true, 8, 4},
      {"global_load_tr_b128", "global.load.tr.b128", false, 16, 16},
      {"global_load_tr_b64", "global.load.tr.b64", false, 8, 8},
      {"ds_load_tr16_b128", "ds.load.tr16.b128", true, 16, 16, 8},
      {"ds_load_tr8_b64", "ds.load.tr8.b64", true, 8, 8, 4},
      {"ds_load_tr6_b96", "ds.load.tr6.b96", true, 12, 6, 4},
      {"ds_load_tr4_b64", "ds.load.tr4.b64", true, 8, 4, 8},
      {"global_load_tr6_b96", "global.load.tr6.b96", false, 12, 6, 4},
      {"global_load_tr4_b64", "global.load.tr4.b64", false, 8, 4, 8},
  };
  return all;
}

} // namespace wavecheck
