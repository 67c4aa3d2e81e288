#include "verify/groups/group_input.h"

#include "semantics/state/sampler.h"
#include "semantics/term/float_math.h"
#include "support/errors.h"

#include <cmath>

namespace wavecheck {
namespace {

using Kind = MemoryRecipe::Kind;

/// Buffers are so far apart that no 32-bit index leads from one to another. Each starts a little before a
/// multiple of 4 GiB, so that some of its addresses need a carry.
constexpr unsigned bufferBits = 37;
constexpr uint64_t bufferStart = (uint64_t{1} << (bufferBits - 1)) - 256;
constexpr unsigned buffersForArguments = 500, buffersInMemory = 500;

constexpr const char *sizeName = "group-size.", *idName = "work-group.", *groupsName = "groups.",
                     *orderName = "last-wave-first", *seedName = "contents.seed";

double drawReal(const MemoryRecipe& filling, Random& random) {
  const double sign = random.oneIn(2) ? 1 : -1;
  const auto fraction = [&] { return double(random() >> 11) * 0x1p-53; };
  switch (filling.kind) {
  case Kind::Whole: return sign * (1 + random.below(filling.limit));
  case Kind::Fractions: return sign * (1 + random.below(filling.limit)) / 8;
  case Kind::Positive: return (1 + random.below(filling.limit)) / 8.0;
  case Kind::SomeNaNs: return random.oneIn(filling.limit) ? NAN : sign * (1 + random.below(8)) / 8;
  case Kind::Inexact: return sign * fraction() * filling.limit;
  case Kind::Shifted: return std::ldexp(sign * (1 + fraction()), int(filling.limit + random.below(4)));
  default:
    return std::ldexp(sign * (1 + fraction()), int(random.below(2 * filling.limit + 1) - filling.limit));
  }
}

} // namespace

uint64_t MemoryRecipe::draw(unsigned width, uint64_t index, uint64_t seed,
                            llvm::ArrayRef<uint64_t> constants) const {
  Random random(seed);
  uint64_t bits = 0;
  switch (kind) {
  case Kind::Bits: return random();
  case Kind::Below: return random.below(limit);
  case Kind::Signed: return random.oneIn(2) ? random.below(limit) : ~uint64_t{random.below(limit)};
  case Kind::Bytes:
    for (unsigned low = 0; low < width; low += 8)
      bits |= uint64_t{uint8_t(random.below(limit))} << low;
    return bits;
  case Kind::Sparse: return random.oneIn(limit) ? 1 + random.below(3) : 0;
  case Kind::Ramp: return index * limit;
  case Kind::LastGroup:
  case Kind::Same: return limit;
  case Kind::Constants:
    bits = constants[random.below(constants.size())];
    return random.oneIn(4) ? bits + random.below(3) - 1 : bits;
  case Kind::Edges:
    bits = uint64_t{1} << (random.oneIn(2) ? random.below(width) : random.oneIn(2) ? width - 1 : 0);
    bits += uint64_t{random.below(3)} - 1;
    return random.oneIn(4) ? ~bits : bits;
  default:
    for (unsigned low = 0; low < width; low += widthOf(format))
      bits |= roundedBits(format, drawReal(*this, random)) << low;
    return bits;
  }
}

uint64_t bufferAddress(unsigned number) {
  return uint64_t{1 + number % buffersForArguments} << bufferBits | bufferStart;
}

uint64_t drawElement(const GroupInput& input, const KernelUses& uses, unsigned reader, uint64_t address) {
  const NumberUse& use = uses.readers[reader].use;
  const uint64_t seed = Random(input.seed ^ address * 0x9e3779b97f4a7c15)();
  const MemoryRecipe& filling = input.fillings[reader];
  const bool isNull = filling.kind == Kind::Same && filling.limit == 0;
  if (!isNull && use.isBuffer())
    return bufferAddress(0) + ((buffersForArguments + seed % buffersInMemory) << bufferBits) +
           filling.limit * (seed >> 61);
  if (filling.kind == Kind::LastGroup)
    return volumeOf(input.groups) - 1;
  const int64_t offset = int64_t(address % (uint64_t{1} << bufferBits) - bufferStart);
  return filling.draw(use.width, offset / (use.width / 8), seed, uses.constants);
}

bool isOfGroup(const Witness& witness) {
  return witness.inputs.contains(groupsName + std::string(axisNames[0]));
}

void markAsOfGroup(Witness& witness) {
  witness.inputs.try_emplace(groupsName + std::string(axisNames[0]), std::vector{llvm::APInt(32, 1)});
}

Witness witnessOf(const GroupInput& input, const KernelUses& uses) {
  Witness witness{.memory = input.memory};
  const auto add = [&](const std::string& name, unsigned width, uint64_t value, uint64_t usual) {
    if (value != usual)
      witness.inputs[name] = {llvm::APInt(width, value)};
  };
  for (unsigned axis = 0; axis < 3; ++axis) {
    add(sizeName + std::string(axisNames[axis]), 16, input.size[axis], 1);
    add(idName + std::string(axisNames[axis]), 32, input.id[axis], 0);
    add(groupsName + std::string(axisNames[axis]), 32, input.groups[axis], axis == 0 ? 0 : 1);
  }
  add(orderName, 4, input.lastWaveFirst, 0);
  add(seedName, 16, input.seed, 0);
  for (const auto [scalar, value] : llvm::zip(uses.scalars, input.scalars))
    witness.inputs[scalar.input->variable.name] = {value};
  for (const auto [reader, filling] : llvm::zip(uses.readers, input.fillings))
    add(reader.name, 44, uint64_t(filling.kind) << 36 | uint64_t(filling.format) << 32 | filling.limit,
        UINT64_MAX);
  return witness;
}

GroupInput inputOf(const Witness& witness, const KernelUses& uses, const GroupLaunch& launch) {
  const auto find = [&](const std::string& name) -> const llvm::APInt* {
    const auto found = witness.inputs.find(name);
    return found == witness.inputs.end() || found->second.empty() ? nullptr : &found->second.front();
  };
  const auto number = [&](const std::string& name, uint64_t usual) {
    return find(name) ? find(name)->getLimitedValue() : usual;
  };
  GroupInput input{
      .lastWaveFirst = number(orderName, 0) != 0, .seed = number(seedName, 0), .memory = witness.memory};
  for (unsigned axis = 0; axis < 3; ++axis) {
    const std::string name = axisNames[axis];
    input.size[axis] = launch.size ? (*launch.size)[axis] : uint16_t(number(sizeName + name, 1));
    input.id[axis] = number(idName + name, 0);
    input.groups[axis] = launch.groups ? (*launch.groups)[axis]
                                       : std::max<uint32_t>(number(groupsName + name, 1), input.id[axis] + 1);
  }
  if (!std::ranges::equal(input.id, launch.mostGroups, std::less()))
    throw InputError("the launch has no work-group with that id");
  if (volumeOf(input.size) < launch.leastItems || volumeOf(input.size) > launch.mostItems)
    throw InputError("the kernel cannot be launched with " + std::to_string(volumeOf(input.size)) +
                     " work-items in a group");
  for (const KernelUses::Scalar& scalar : uses.scalars) {
    const llvm::APInt* value = find(scalar.input->variable.name);
    input.scalars.push_back(value ? value->zextOrTrunc(scalar.use.width) : llvm::APInt(scalar.use.width, 0));
  }
  for (const KernelUses::Reader& reader : uses.readers) {
    const uint64_t bits = number(reader.name, uint64_t(Kind::Same) << 36);
    input.fillings.push_back({Kind(bits >> 36 & 31), Format(bits >> 32 & 3), uint32_t(bits)});
  }
  return input;
}

} // namespace wavecheck
