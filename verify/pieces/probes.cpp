#include "verify/pieces/probes.h"

#include "semantics/state/sampler.h"
#include "semantics/term/scalar.h"
#include "semantics/term/traverse.h"
#include "semantics/term/walk.h"

#include <llvm/ADT/Hashing.h>
#include <llvm/Support/xxhash.h>

namespace wavecheck::pieces {
namespace {

/// As the top byte of a float of any format, this gives a number near 1.
constexpr int nearOne = 0x3c, keptOfFloat = 0x83, keptOfWord = 0x1f;

uint64_t smallNumber(Random& random, unsigned mostBits) {
  return random() & llvm::maskTrailingOnes<uint64_t>(random.below(mostBits + 1));
}

uint64_t tameInteger(const Variable& variable, uint64_t sample, Random& random) {
  constexpr unsigned mostBits[] = {4, 8, 12, 20};
  if (sample % 5 >= 3)
    return smallNumber(random, mostBits[sample / 5 % 4]) + sample % 2;
  // In most samples sizes are larger than indices, so that bounds checks pass.
  if (variable.name.starts_with("work-group."))
    return random.below(3);
  return variable.role == Role::Internal ? smallNumber(random, 8)
                                         : 1 + random.below(1 << (9 + 2 * (sample % 5)));
}

uint64_t tameBits(const Variable& variable, unsigned width, uint64_t sample, Random& random) {
  const Hint& hint = variable.hint;
  switch (hint.kind) {
  case Hint::Kind::Fixed: return width == 16 ? hint.number + sample % 3 : hint.number; // A group's size.
  case Hint::Kind::GlobalPointer:
  case Hint::Kind::FlatPointer: return random() >> 32 << 12;
  case Hint::Kind::LocalPointer:
  case Hint::Kind::PrivatePointer: return random.below(32) << 8;
  case Hint::Kind::WorkItem:
  case Hint::Kind::Below:
    return (sample % 3 == 0 ? random() : smallNumber(random, 10)) % std::max<uint64_t>(hint.number, 1);
  case Hint::Kind::Float:
    if (width >= 16 && width <= 64)
      return (random() & ~(uint64_t{0xff & ~keptOfFloat} << (width - 8))) | uint64_t{nearOne} << (width - 8);
    [[fallthrough]];
  default: return width == 1 ? !random.oneIn(4) : tameInteger(variable, sample, random);
  }
}

} // namespace

llvm::APInt tameValue(Term leaf, uint64_t sample) {
  if (leaf.is(Op::LaneId)) {
    Random random(sample);
    return {leaf.width(), smallNumber(random, llvm::Log2_32(leaf.graph().waveSize()))};
  }
  const Variable& variable = leaf.graph().variable(leaf);
  if (variable.role != Role::Input && variable.role != Role::Internal)
    return llvm::APInt::getZero(leaf.width());
  if (variable.hint.kind == Hint::Kind::LaneMask)
    return llvm::APInt::getAllOnes(leaf.width());
  Random random(llvm::xxh3_64bits(variable.name) + (sample << 32));
  return {leaf.width(), tameBits(variable, leaf.width(), sample, random), /*isSigned=*/false,
          /*implicitTrunc=*/true};
}

Term tameByte(Term random, Term address, Term style) {
  const Term ofFloat = ite(bit(address, 0), (random & keptOfFloat) | nearOne, random);
  const Term ofWord = ite(eq(trunc(address, 2), 0), random & keptOfWord, 0);
  return ite(bit(style, 1), ite(bit(style, 0), random, ofWord), ofFloat);
}

llvm::APInt Probes::compute(Term term, llvm::ArrayRef<llvm::APInt> operands, unsigned sample) {
  switch (term.op()) {
  case Op::Const: return term.value();
  case Op::Var:
  case Op::LaneId: return tameValue(term, sample);
  case Op::InitialByte: {
    const uint64_t address = operands[0].getZExtValue();
    return tameByte(constants_.constant(8, seededByte(sample, address)), constants_.constant(2, address),
                    constants_.constant(2, sample))
        .value();
  }
  case Op::LaneBit: return operands[0].extractBits(1, tameValue(laneId(term.graph()), sample).getZExtValue());
  case Op::Ballot: return operands[0].sext(term.width());
  case Op::ReadLane:
    return term.width() >= 16 && term[1].perLane() ? operands[0] + (operands[1].getZExtValue() + 1)
                                                   : operands[0];
  default: return applyOperator(term.op(), term.width(), term.detail(), operands);
  }
}

void Probes::tie(Term variable, Term value) {
  const auto isTied = [&](Term each) { return ties_.contains(each.id()); };
  if (isTied(variable) || llvm::any_of(variablesOf(value), isTied))
    return;
  ties_[variable.id()] = value;
  values_.clear();
}

const Probes::Values& Probes::operator()(Term term) {
  visitOperandsFirst(
      term, [&](Term each) { return values_.contains(each.id()); },
      [&](Term each) {
        if (const Term tied = ties_.lookup(each.id())) {
          (*this)(tied);
          values_[each.id()] = values_.lookup(tied.id());
          return;
        }
        Known& known = known_.emplace_back();
        llvm::SmallVector<const Known*, 3> inputs;
        for (const Term operand : each.operands())
          inputs.push_back(values_.lookup(operand.id()));
        for (unsigned sample = 0; sample < count; ++sample) {
          llvm::SmallVector<llvm::APInt, 3> operands;
          for (const Known* input : inputs)
            operands.push_back(input->exact[sample]);
          const llvm::APInt& value = known.exact[sample] = compute(each, operands, sample);
          known.hashed[sample] =
              each.width() <= 64 ? value.getZExtValue() : uint64_t(llvm::hash_value(value));
        }
        values_[each.id()] = &known;
      });
  return values_.lookup(term.id())->hashed;
}

unsigned Probes::agreement(Term a, Term b) {
  const Values &first = (*this)(a), &second = (*this)(b);
  unsigned equal = 0;
  for (unsigned sample = 0; sample < count; ++sample)
    equal += first[sample] == second[sample] ? 1 : 0;
  return equal;
}

bool Probes::varies(Term term) { return !llvm::all_equal((*this)(term)); }

uint64_t Probes::inputsOf(Term term) {
  visitOperandsFirst(
      term, [&](Term each) { return inputs_.contains(each.id()); },
      [&](Term each) {
        uint64_t inputs = each.is(Op::Var) ? uint64_t{2} << each.detail() % 63 : each.is(Op::LaneId);
        const bool isLeaf = each.is(Op::InitialByte) || each.is(Op::ReadLane);
        inputs |= isLeaf ? uint64_t{2} << each.id() % 63 : 0;
        for (const Term operand : isLeaf ? llvm::ArrayRef<Term>() : each.operands())
          inputs |= inputs_.lookup(operand.id());
        inputs_[each.id()] = inputs;
      });
  return inputs_.lookup(term.id());
}

} // namespace wavecheck::pieces
