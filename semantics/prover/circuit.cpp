#include "semantics/prover/circuit.h"

#include "semantics/term/operators.h"
#include "semantics/term/scalar_float.h"

namespace wavecheck {
namespace {

using Word = Circuit::Word;
using Kind = Circuit::Gate::Kind;

Word constantWord(const llvm::APInt& value) {
  Word word(value.getBitWidth());
  for (unsigned i = 0; i < word.size(); ++i)
    word[i] = value[i];
  return word;
}

Word negated(Word word) {
  for (Literal& bit : word)
    bit ^= 1;
  return word;
}

Word withoutTop(Word word) {
  word.pop_back();
  return word;
}

} // namespace

bool Circuit::hasCircuit(Term term) {
  if (term.is(Op::Mul))
    return term[1].isConstant() && std::min(term[1].value().popcount(), (-term[1].value()).popcount()) <= 4;
  if (hasTrait(term, OpTraits::Float))
    return hasTrait(term, OpTraits::Inspects);
  return !isOpaque(term) && !term.is(Op::UDiv);
}

Circuit::Circuit(Term condition, const Cone& cone) : Circuit() {
  extend(cone);
  output_ = bitsOf(condition)[0];
}

void Circuit::extend(const Cone& cone) {
  for (const Term leaf : cone.leaves) {
    if (holds(leaf))
      continue;
    Word& word = words_[leaf.id()];
    for (unsigned i = 0; i < leaf.width(); ++i) {
      const bool known = i < 64 && ((leaf.node().knownZeros | leaf.node().knownOnes) >> i & 1) != 0;
      word.push_back(known ? leaf.node().knownOnes >> i & 1 : 2 * gates_.size());
      if (!known)
        gates_.emplace_back();
    }
  }
  for (const Term term : cone.inner) {
    Word word = encode(term);
    words_[term.id()] = std::move(word);
  }
}

Literal Circuit::gate(Kind kind, Literal a, Literal b) {
  const auto [entry, isNew] =
      known_.try_emplace(uint64_t(kind) << 61 | uint64_t{a} << 30 | b, 2 * gates_.size());
  if (isNew)
    gates_.push_back({kind, a, b});
  return entry->second;
}

Literal Circuit::both(Literal a, Literal b) {
  if (a > b)
    std::swap(a, b);
  return a == 0 || a == (b ^ 1) ? 0 : a == 1 || a == b ? b : gate(Kind::And, a, b);
}

Literal Circuit::differ(Literal a, Literal b) {
  const Literal flip = (a ^ b) & 1, low = std::min(a, b) & ~1U, high = std::max(a, b) & ~1U;
  return (low == high ? 0 : low == 0 ? high : gate(Kind::Xor, low, high)) ^ flip;
}

Literal Circuit::select(Literal condition, Literal then, Literal otherwise) {
  return then == otherwise ? then : either(both(condition, then), both(condition ^ 1, otherwise));
}

Word Circuit::select(Literal condition, const Word& then, const Word& otherwise) {
  Word word(then.size());
  for (size_t i = 0; i < word.size(); ++i)
    word[i] = select(condition, then[i], otherwise[i]);
  return word;
}

Word Circuit::add(const Word& a, const Word& b, Literal carry) {
  Word sum;
  for (size_t i = 0; i < a.size(); ++i) {
    const Literal half = differ(a[i], b[i]);
    sum.push_back(differ(half, carry));
    carry = either(both(a[i], b[i]), both(half, carry));
  }
  sum.push_back(carry);
  return sum;
}

Word Circuit::multiply(const Word& a, const llvm::APInt& factor) {
  const bool subtract = (-factor).popcount() < factor.popcount();
  const llvm::APInt times = subtract ? -factor : factor;
  Word product(a.size()), shifted = a;
  for (unsigned i = 0; i < times.getActiveBits(); ++i) {
    if (times[i])
      product = withoutTop(add(product, subtract ? negated(shifted) : shifted, subtract));
    shifted.insert(shifted.begin(), 0);
    shifted.pop_back();
  }
  return product;
}

Word Circuit::shift(Op op, Word value, const Word& amount) {
  const Literal fill = op == Op::AShr ? value.back() : 0;
  if (op == Op::Shl)
    std::ranges::reverse(value);
  const unsigned stages = llvm::Log2_64_Ceil(value.size());
  for (unsigned stage = 0; stage < stages; ++stage) {
    Word moved(value.begin() + (1 << stage), value.end());
    moved.resize(value.size(), fill);
    value = select(amount[stage], moved, value);
  }
  if (op == Op::Shl)
    std::ranges::reverse(value);
  return select(any(llvm::ArrayRef(amount).drop_front(stages)), Word(value.size(), fill), value);
}

Word Circuit::count(Op op, const Word& value) {
  const unsigned width = value.size();
  Word result = constantWord({width, op == Op::Popcount ? 0 : width});
  for (unsigned i = 0; i < width; ++i) {
    if (op == Op::Popcount) {
      result = withoutTop(add(result, Word(width), value[i]));
      std::fill(result.begin() + llvm::bit_width(i + 1), result.end(), 0);
    } else {
      result = select(value[op == Op::LeadingZeros ? i : width - 1 - i], constantWord({width, width - 1 - i}),
                      result);
    }
  }
  return result;
}

Literal Circuit::less(const Word& a, const Word& b) { return add(a, negated(b), 1).back() ^ 1; }

Literal Circuit::any(llvm::ArrayRef<Literal> bits) {
  Literal result = 0;
  for (const Literal bit : bits)
    result = either(result, bit);
  return result;
}

Literal Circuit::equal(const Word& a, const Word& b) {
  Literal differs = 0;
  for (size_t i = 0; i < a.size(); ++i)
    differs = either(differs, differ(a[i], b[i]));
  return differs ^ 1;
}

Literal Circuit::isNaN(const Word& value, Format format) {
  const llvm::ArrayRef<Literal> bits = value;
  const Literal fraction = any(bits.take_front(fractionBits(format)));
  return both(fraction, any(negated(bits.drop_front(fractionBits(format)).drop_back())) ^ 1);
}

/// The order of floats in which -0 is below +0.
Literal Circuit::below(const Word& a, const Word& b) {
  const Word x = withoutTop(a), y = withoutTop(b);
  return select(differ(a.back(), b.back()), a.back(), select(a.back(), less(y, x), less(x, y)));
}

Word Circuit::encodeFloat(Term term, const Word& a, const Word& b) {
  const Format format = FloatDetail::unpack(term.detail()).format;
  const unsigned fraction = fractionBits(format);
  const auto bothZero = [&] { return either(any(withoutTop(a)), any(withoutTop(b))) ^ 1; };
  switch (term.op()) {
  case Op::IsNaN: return {isNaN(a, format)};
  case Op::FEqual: return {both(isNaN(a, format) ^ 1, either(equal(a, b), bothZero()))};
  case Op::FLess: return {both(below(a, b), any({isNaN(a, format), isNaN(b, format), bothZero()}) ^ 1)};
  case Op::Flush: {
    Word zero(a.size());
    zero.back() = a.back();
    return select(any(llvm::ArrayRef(a).drop_front(fraction).drop_back()), a, zero);
  }
  case Op::WithNaN: {
    Word nan = b;
    nan[0] = either(b[0], any(llvm::ArrayRef(b).take_front(fraction)) ^ 1);
    std::fill(nan.begin() + fraction, nan.end() - 1, 1);
    return select(isNaN(a, format), nan, a);
  }
  default: {
    const Literal better = term.is(Op::FMin) ? below(b, a) : below(a, b);
    const Word chosen = select(either(isNaN(a, format), both(isNaN(b, format) ^ 1, better)), b, a);
    return select(both(isNaN(a, format), isNaN(b, format)),
                  constantWord({widthOf(format), canonicalNaNBits(format)}), chosen);
  }
  }
}

Word Circuit::encode(Term term) {
  if (term.isConstant())
    return constantWord(term.value());
  Word a = bitsOf(term[0]), b = term.operands().size() > 1 ? bitsOf(term[1]) : Word();
  switch (term.op()) {
  case Op::Not: return negated(a);
  case Op::And:
  case Op::Or:
  case Op::Xor:
    for (size_t i = 0; i < a.size(); ++i)
      a[i] = term.is(Op::And) ? both(a[i], b[i]) : term.is(Op::Or) ? either(a[i], b[i]) : differ(a[i], b[i]);
    return a;
  case Op::Add: return withoutTop(add(a, b, 0));
  case Op::Sub: return withoutTop(add(a, negated(b), 1));
  case Op::Mul: return multiply(a, term[1].value());
  case Op::Carry: return {add(a, b, bitsOf(term[2])[0]).back()};
  case Op::Shl:
  case Op::LShr:
  case Op::AShr: return shift(term.op(), a, b);
  case Op::Concat: b.insert(b.end(), a.begin(), a.end()); return b;
  case Op::Extract: return llvm::ArrayRef(a).slice(term.detail(), term.width());
  case Op::SExt: a.resize(term.width(), Literal{a.back()}); return a;
  case Op::Ite: return select(a[0], b, bitsOf(term[2]));
  case Op::Eq: return {equal(a, b)};
  case Op::Ult: return {less(a, b)};
  case Op::Slt: return {differ(less(a, b), differ(a.back(), b.back()))};
  case Op::Popcount:
  case Op::LeadingZeros:
  case Op::TrailingZeros: return count(term.op(), a);
  case Op::Reverse: std::ranges::reverse(a); return a;
  default: return encodeFloat(term, a, b);
  }
}

} // namespace wavecheck
