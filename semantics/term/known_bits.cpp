#include "semantics/term/rewrite.h"

#include "support/bits.h"

#include <bit>

namespace wavecheck {
namespace {

uint64_t shiftUp(uint64_t bits, unsigned by) { return by >= 64 ? 0 : bits << by; }
uint64_t shiftDown(uint64_t bits, unsigned by) { return by >= 64 ? 0 : bits >> by; }

struct Known {
  uint64_t zeros = 0;
  uint64_t ones = 0;

  Known operator~() const { return {ones, zeros}; }
};

Known knownOf(Term term) { return term ? Known{term.node().knownZeros, term.node().knownOnes} : Known{}; }
Known atMost(uint64_t greatest) { return {~lowMask(std::bit_width(greatest)), 0}; }

/// A bit of the sum is known where both operands' bits are, and the least and greatest sums carry alike.
Known sum(Known a, Known b, uint64_t carryIn) {
  const uint64_t greatest = ~a.zeros + ~b.zeros + carryIn;
  const uint64_t least = a.ones + b.ones + carryIn;
  const uint64_t carriesAlike = ~((greatest ^ ~a.zeros ^ ~b.zeros) ^ (least ^ a.ones ^ b.ones));
  const uint64_t known = (a.zeros | a.ones) & (b.zeros | b.ones) & carriesAlike;
  return {~least & known, least & known};
}

Known product(const Node& node, Known a, Known b) {
  Known result{lowMask(std::countr_one(a.zeros) + std::countr_one(b.zeros)), 0};
  uint64_t greatest = 0;
  if (node.width <= 64 &&
      !__builtin_mul_overflow(greatestValue(node.operands[0]), greatestValue(node.operands[1]), &greatest))
    result.zeros |= atMost(greatest).zeros;
  return result;
}

/// Whether x - y is what `urem` builds, which is never more than x.
bool isRemainder(Term x, Term y) {
  const auto isQuotient = [&](Term term, Term divisor) {
    return term.is(Op::UDiv) && term[0] == x && term[1] == divisor;
  };
  return x.width() <= 64 && y.is(Op::Mul) && (isQuotient(y[0], y[1]) || isQuotient(y[1], y[0]));
}

Known derive(const Node& node) {
  const Known a = knownOf(node.operands[0]), b = knownOf(node.operands[1]), c = knownOf(node.operands[2]);
  switch (node.op) {
  case Op::Const: return {~node.value.getRawData()[0], node.value.getRawData()[0]};
  case Op::Not: return ~a;
  case Op::And: return {a.zeros | b.zeros, a.ones & b.ones};
  case Op::Or: return {a.zeros & b.zeros, a.ones | b.ones};
  case Op::Xor: return {(a.zeros & b.zeros) | (a.ones & b.ones), (a.zeros & b.ones) | (a.ones & b.zeros)};
  case Op::Add: return sum(a, b, 0);
  case Op::Sub:
    return isRemainder(node.operands[0], node.operands[1]) ? atMost(greatestValue(node.operands[0]))
                                                           : sum(a, ~b, 1);
  case Op::Mul: return product(node, a, b);
  case Op::UDiv:
    return node.width <= 64 && b.ones != 0 ? atMost(greatestValue(node.operands[0]) / b.ones) : Known{};
  case Op::Shl: return {lowMask(std::countr_one(a.zeros)), 0};
  case Op::LShr: return node.width <= 64 ? atMost(greatestValue(node.operands[0])) : Known{};
  case Op::Concat: {
    const unsigned low = node.operands[1].width();
    return {shiftUp(a.zeros, low) | b.zeros, shiftUp(a.ones, low) | b.ones};
  }
  case Op::Extract: return {shiftDown(a.zeros, node.detail), shiftDown(a.ones, node.detail)};
  case Op::SExt: {
    const unsigned from = node.operands[0].width();
    const auto spread = [&](uint64_t bits) {
      return shiftDown(bits, from - 1) != 0 ? bits | ~lowMask(from) : bits;
    };
    return {spread(a.zeros), spread(a.ones)};
  }
  case Op::Ite: return {b.zeros & c.zeros, b.ones & c.ones};
  case Op::Popcount:
  case Op::LeadingZeros:
  case Op::TrailingZeros: return atMost(node.width);
  case Op::FromUnsigned: return {shiftUp(1, node.width - 1), 0};
  case Op::LaneId: return atMost(node.graph->waveSize() - 1);
  case Op::ReadLane: return a;
  default: return {};
  }
}

} // namespace

void deriveKnownBits(Node& node) {
  const Known known = derive(node);
  node.knownZeros = known.zeros & lowMask(node.width);
  node.knownOnes = known.ones & lowMask(node.width);
}

uint64_t leastValue(Term term) { return term.node().knownOnes; }
uint64_t greatestValue(Term term) { return ~term.node().knownZeros & lowMask(term.width()); }

} // namespace wavecheck
