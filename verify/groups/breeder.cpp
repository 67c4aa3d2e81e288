#include "verify/groups/breeder.h"

#include "verify/core/knowledge.h"

namespace wavecheck {
namespace {

using Kind = MemoryRecipe::Kind;

constexpr unsigned featuresPerStep = 18;

/// What a run shows of one stretch of code that it reached.
std::array<bool, featuresPerStep> featuresOf(const GroupInput& input, const GroupRun::Reach& reach) {
  // The vectoriser makes a copy of a loop for when its stride, often the launch's size, is 1.
  const bool loopsAlone = input.items() == 1 && reach.times >= 3;
  return {true,
          reach.times >= 2,
          reach.times >= 3,
          reach.times >= 6,
          reach.fully,
          reach.partly,
          reach.lanes > 64,
          reach.lanes > 200,
          reach.lanes > 400,
          reach.lanes > 600,
          input.id[0] != 0,
          input.id[1] != 0,
          input.id[2] != 0,
          std::ranges::max(input.id) > 255,
          input.id[0] > UINT16_MAX,
          loopsAlone,
          loopsAlone && reach.times >= 20,
          loopsAlone && input.groups[0] == 1};
}

void assign(llvm::APInt& scalar, uint64_t bits) {
  scalar = llvm::APInt(64, bits).sextOrTrunc(scalar.getBitWidth());
}

} // namespace

uint32_t Breeder::smallConstant() {
  const auto constant = int64_t(uses_.constants[random_.below(uses_.constants.size())]);
  return constant != 0 && constant >= -4096 && constant <= 4096 ? std::abs(constant) : 16;
}

std::optional<size_t> Breeder::anyCount() {
  std::optional<size_t> chosen;
  for (size_t index = 0, seen = 0; index < uses_.scalars.size(); ++index)
    if (isCount(index) && random_.oneIn(++seen))
      chosen = index;
  return chosen;
}

void Breeder::drawSize(GroupInput& input) {
  const GroupLaunch& group = *launch_.group;
  if (group.size) {
    input.size = *group.size;
    return;
  }
  // Two waves show most faults, and cost least.
  const uint32_t lanes = launch_.exec.width();
  const uint32_t wanted =
      random_.oneIn(48)
          ? largestGroup
          : oneOf({2 * lanes, 2 * lanes, 2 * lanes, 2 * lanes, 128U, 64U, lanes, 256U, 256U, 16U, 32U,
                   1 + random_.below(3 * lanes), 1 + random_.below(4), smallConstant()});
  uint32_t rest = std::clamp(wanted, group.leastItems, group.mostItems);
  for (const unsigned axis : {2, 1}) {
    const uint32_t square = 1U << llvm::Log2_32(rest) / (axis + 1);
    const uint32_t length = uses_.readsItemId[axis] ? oneOf({square, square, square, 1U, 2U, 4U, 8U, 3U}) : 1;
    input.size[axis] = rest % length == 0 ? length : 1;
    rest /= input.size[axis];
  }
  input.size[0] = rest;
}

void Breeder::drawPlace(GroupInput& input, unsigned axis) {
  const GroupLaunch& group = *launch_.group;
  const uint32_t id = uses_.readsGroupId[axis] ? oneOf({0, 0, 0, 0, 1, 1, 1, 2, 3}) : 0;
  const bool isFlat = axis > 0 && !uses_.readsGroupId[axis];
  const uint32_t more =
      axis == 0 && random_.oneIn(5) ? 1 + random_.below(oneOf({40, 700})) : oneOf({1, 1, 2, 3});
  input.groups[axis] =
      group.groups ? (*group.groups)[axis] : std::min(id + (isFlat ? 1 : more), group.mostGroups[axis]);
  input.id[axis] = group.groups && random_.oneIn(3)
                       ? input.groups[axis] - 1 - random_.below(std::min(input.groups[axis], 2U))
                       : std::min(id, input.groups[axis] - 1);
}

uint64_t Breeder::drawCount(const GroupInput& input) {
  const unsigned axis = oneOf({0, 0, 0, 1, 1, 2});
  const uint32_t span = input.size[axis] > 1 ? input.size[axis] : input.size[0];
  const auto another = [&]() -> uint64_t {
    const size_t index = random_.below(input.scalars.size());
    return isCount(index) ? std::clamp<uint64_t>(input.scalars[index].getLimitedValue(), 1, 4096) : 1;
  };
  switch (random_.below(20)) {
  case 0: return random_.oneIn(4) ? ~uint64_t{random_.below(4)} : 0;
  case 1:
  case 2:
  case 3: return 1 + random_.below(3);
  case 4:
  case 5:
  case 6: return 1 + random_.below(12);
  case 7:
  case 8: return 13 + random_.below(60);
  case 9:
  case 10: return span * (input.id[axis] + 1) * oneOf({1, 1, 2, 4});
  case 11:
  case 12:
    return span * (input.id[axis] + oneOf({0, 0, 1, 2})) * oneOf({1, 1, 2, 4}) + 1 + random_.below(span);
  case 13: return smallConstant() * (1 + random_.below(4));
  case 14:
  case 15: return uses_.constants[random_.below(uses_.constants.size())] + oneOf({0, 0, 1, -1});
  case 16: return another() + oneOf({0, 0, 1, 3});
  case 17: return another() * another();
  case 18: return uint64_t{1} << random_.below(13);
  default: return smallConstant() * span * oneOf({1, 2}) + oneOf({0U, random_.below(span)});
  }
}

uint64_t Breeder::usualPointer(size_t index) const {
  const Hint::Kind kind = uses_.scalars[index].use.hint.kind;
  if (kind == Hint::Kind::PrivatePointer)
    return own_memory::frameBytes + 4096 * (index + 1);
  if (kind != Hint::Kind::LocalPointer)
    return bufferAddress(index);
  // The pointers to LDS share what the kernel's own variables leave.
  const auto isLocal = [](const KernelUses::Scalar& each) {
    return each.use.hint.kind == Hint::Kind::LocalPointer;
  };
  constexpr uint32_t alignment = 256;
  const uint32_t start = llvm::alignTo(launch_.staticLdsBytes, alignment),
                 end = std::max(launch_.group->ldsEnd, start);
  return start + llvm::alignDown((end - start) / llvm::count_if(uses_.scalars, isLocal), 16) *
                     llvm::count_if(llvm::ArrayRef(uses_.scalars).take_front(index), isLocal);
}

/// A caller may pass the middle of an array, or one array twice. Null pointers stay.
void Breeder::placePointers(GroupInput& input) {
  const bool moves = random_.oneIn(3);
  for (const auto [index, scalar] : llvm::enumerate(uses_.scalars)) {
    const NumberUse& use = scalar.use;
    if (!use.isPointer() || (use.isBuffer() && input.scalars[index].isZero()))
      continue;
    const uint64_t step = random_.oneIn(4) ? use.leastAlignment : use.mostAlignment;
    assign(input.scalars[index],
           usualPointer(index) + (moves ? step * (1 + random_.below(oneOf({3, 15}))) : 0));
  }
  if (!uses_.mayAlias.empty() && random_.oneIn(16))
    alias(input, random_.below(uses_.mayAlias.size()), oneOf({0, 0, 1, -1}));
}

void Breeder::alias(GroupInput& input, size_t pair, int elements) const {
  const auto [written, other] = uses_.mayAlias[pair];
  assign(input.scalars[other], usualPointer(other));
  assign(input.scalars[written],
         usualPointer(other) + elements * int64_t{uses_.scalars[written].use.mostAlignment});
}

size_t Breeder::corners() const { return 2 * uses_.mayAlias.size() + uses_.scalars.size(); }

std::optional<GroupInput> Breeder::corner(size_t number) {
  GroupInput input = rareInput();
  const size_t pairs = uses_.mayAlias.size();
  if (number < 2 * pairs)
    alias(input, number % pairs, 0);
  else if (const size_t index = number - 2 * pairs; isCount(index))
    input.scalars[index] = llvm::APInt::getSignedMinValue(input.scalars[index].getBitWidth());
  else
    return std::nullopt;
  obeyUser(input);
  return reseeded(std::move(input));
}

const GroupInput& Breeder::rareInput() {
  const auto hits = [&](size_t feature) { return features_[feature].hits; };
  const auto any = [&] { return seen_[random_.below(seen_.size())]; };
  return *features_[std::ranges::min({any(), any(), any(), any(), any(), any()}, {}, hits)].input;
}

MemoryRecipe Breeder::drawFloats(Format format) {
  const Kind kind = random_.oneIn(4) ? oneOf({Kind::Whole, Kind::Fractions, Kind::Positive}) : floats_;
  // An infinity or a denormal meets too many of the source's choices to be judged by sampling them.
  if (kind == Kind::Scaled && !uses_.choosesRounding && random_.oneIn(2))
    return {Kind::Bits};
  // These are denormals, or their products are.
  if (!uses_.choosesRounding && random_.oneIn(8))
    return {Kind::Shifted, format, uint32_t(-4 - exponentBias(format) / (random_.oneIn(2) ? 1 : 2))};
  if (random_.oneIn(40))
    return {Kind::SomeNaNs, format, oneOf({4U, 64U, 1024U})};
  // Products of two of these stay within the format's range.
  const uint32_t widest = std::min(exponentBias(format) / 2 - 3, 100);
  if (kind == Kind::Shifted)
    return {kind, format,
            random_.oneIn(2) ? widest - random_.below(widest / 2) : random_.below(widest / 2) - widest};
  return {kind, format, kind == Kind::Scaled ? oneOf({2U, 4U, widest}) : oneOf({2U, 4U, 8U, 8U, 16U, 32U})};
}

MemoryRecipe Breeder::drawFilling(const NumberUse& use) {
  if (use.hint.kind == Hint::Kind::LocalPointer)
    return {Kind::Same, {}, uint32_t(llvm::alignTo(launch_.staticLdsBytes + 1, 256))};
  if (use.isPointer())
    return random_.oneIn(16) ? MemoryRecipe{Kind::Same, {}, 0}
                             : MemoryRecipe{Kind::Bits, {}, random_.oneIn(3) ? use.mostAlignment : 0};
  if (use.format && (!use.steers || use.hint.kind == Hint::Kind::Float || random_.oneIn(2)))
    return drawFloats(*use.format);
  // Floats are often copied as integers.
  if (const std::optional<Format> format = uses_.commonestFormat;
      !use.steers && format && widthOf(*format) <= use.width && random_.oneIn(2))
    return drawFloats(*format);
  if (use.isAtomic && random_.oneIn(2))
    return {random_.oneIn(2) ? Kind::LastGroup : Kind::Same, {}, 0};
  if (!use.steers && !random_.oneIn(use.cases.empty() ? 3 : 1))
    return {oneOf({Kind::Bits, Kind::Bits, Kind::Bits, Kind::Edges})};
  const Kind kind = !use.cases.empty() && random_.oneIn(2)
                        ? Kind::Sparse
                        : oneOf({Kind::Below, Kind::Below, Kind::Below, Kind::Below, Kind::Below,
                                 Kind::Signed, Kind::Signed, Kind::Bytes, Kind::Sparse, Kind::Ramp,
                                 Kind::Ramp, Kind::Same, Kind::Constants, Kind::Bits});
  if (kind == Kind::Sparse)
    return {kind, {}, oneOf({2U, 8U, 64U, 512U})};
  if (kind == Kind::Ramp || kind == Kind::Same)
    return {kind, {}, oneOf({kind == Kind::Same ? 0U : 1U, 1U, 1U, 2U, 3U, 5U, 256U, smallConstant()})};
  return {kind, {}, oneOf({2U, 2U, 4U, 8U, 16U, 32U, 64U, 256U, 4096U, 1U << 20, smallConstant() + 1})};
}

void Breeder::drawScalar(GroupInput& input, size_t index) {
  const NumberUse& use = uses_.scalars[index].use;
  llvm::APInt& value = input.scalars[index];
  if (use.isPointer()) {
    assign(value, use.isBuffer() && random_.oneIn(8 * uses_.scalars.size()) ? 0 : usualPointer(index));
  } else if (!use.cases.empty() && !use.format && random_.oneIn(4)) {
    assign(value, use.cases[random_.below(use.cases.size())]);
  } else if (isCount(index) || (!use.format && !use.steers && random_.oneIn(2))) {
    assign(value, drawCount(input));
  } else if (use.steers && !use.format && use.fieldWidth != 0) {
    for (unsigned low = 0; low + use.fieldWidth <= use.width; low += use.fieldWidth)
      value.insertBits(oneOf({0, 1, 1, 1, 2, 2, 3}), low, use.fieldWidth);
    if (random_.oneIn(4))
      assign(value, drawCount(input));
  } else {
    const MemoryRecipe filling = use.format ? drawFloats(*use.format) : MemoryRecipe();
    for (unsigned low = 0; low < use.width; low += 64)
      value.insertBits(filling.draw(std::min(64U, use.width - low), 0, random_(), uses_.constants), low,
                       std::min(64U, use.width - low));
  }
}

GroupInput Breeder::fresh() {
  GroupInput input;
  drawSize(input);
  for (unsigned axis = 0; axis < 3; ++axis)
    drawPlace(input, axis);
  for (const KernelUses::Scalar& scalar : uses_.scalars)
    input.scalars.emplace_back(scalar.use.width, 1);
  // Sizes and strides that are all equal describe square arrays, whose rows do not overlap.
  const uint64_t common = input.scalars.empty() ? 0 : drawCount(input);
  const unsigned commonInFour = oneOf({0, 0, 2, 3, 4});
  for (size_t index = 0; index < input.scalars.size(); ++index)
    if (isCount(index) && random_.below(4) < commonInFour)
      assign(input.scalars[index], common);
    else
      drawScalar(input, index);
  for (const KernelUses::Reader& reader : uses_.readers)
    input.fillings.push_back(drawFilling(reader.use));
  return input;
}

/// Moves the group far into a large launch, with sizes to match. Narrow products and rough quotients show
/// only there.
void Breeder::enlarge(GroupInput& input) {
  const unsigned axis = uses_.readsGroupId[1] && random_.oneIn(3) ? 1 : 0;
  const unsigned bits =
      axis == 0 && random_.oneIn(3) ? 18 + random_.below(4) : 4 + random_.below(axis == 0 ? 15 : 10);
  const uint32_t factor = 2 + random_.below(1U << bits);
  const uint64_t id = uint64_t{input.id[axis] + 1} * factor - 1 - random_.below(2);
  const GroupLaunch& group = *launch_.group;
  if (group.groups || id + 1 >= group.mostGroups[axis] ||
      id * input.size[axis] > (axis == 0 ? 1U << 28 : UINT16_MAX - 1))
    return;
  input.id[axis] = id;
  input.groups[axis] = id + oneOf({1, 2});
  // Where the launch's size is a product of sizes, only one of them may grow.
  const std::optional<size_t> only = random_.oneIn(2) ? anyCount() : std::nullopt;
  for (size_t index = 0; index < input.scalars.size(); ++index)
    if (only ? index == *only : isCount(index) && random_.oneIn(2))
      input.scalars[index] *= factor;
}

/// Two negative sizes have a positive product, and so lead into the code for signs.
void Breeder::negateCounts(GroupInput& input) {
  for (unsigned tries = 0, left = oneOf({1, 2, 2}); left > 0 && tries < input.scalars.size() * 2; ++tries)
    if (const size_t index = random_.below(input.scalars.size()); isCount(index)) {
      input.scalars[index].negate();
      --left;
    }
}

/// A queue overflows only when there is much to do.
void Breeder::growCounts(GroupInput& input) {
  for (size_t index = 0; index < input.scalars.size(); ++index)
    if (isCount(index) && random_.oneIn(2))
      input.scalars[index] <<= std::min(1 + random_.below(3), input.scalars[index].getBitWidth());
}

void Breeder::mutate(GroupInput& input) {
  const unsigned choice = random_.below(launch_.group->size || launch_.group->leastItems > 1 ? 15 : 16);
  if (choice == 15)
    return input.size.fill(1);
  if (choice == 14)
    return growCounts(input);
  if (choice == 13)
    return negateCounts(input);
  if (choice == 12)
    return enlarge(input);
  if (choice == 0)
    return drawSize(input);
  if (choice <= 2)
    return drawPlace(input, uses_.readsGroupId[1] ? random_.below(uses_.readsGroupId[2] ? 3 : 2) : 0);
  if (choice <= 5 && !input.fillings.empty()) {
    const size_t index = random_.below(input.fillings.size());
    const NumberUse& use = uses_.readers[index].use;
    input.fillings[index] = drawFilling(use);
    // Indices in memory are often checked against a size.
    if (const std::optional<size_t> size = anyCount();
        size && use.steers && !use.isPointer() && !use.format && random_.oneIn(3))
      input.fillings[index] = {oneOf({Kind::Below, Kind::Signed}),
                               {},
                               uint32_t(input.scalars[*size].getLimitedValue(1 << 20) + 1)};
    return;
  }
  if (input.scalars.empty())
    return;
  size_t index = random_.below(input.scalars.size());
  for (unsigned tries = 0; tries < 3 && !isCount(index); ++tries)
    index = random_.below(input.scalars.size());
  const uint64_t old = input.scalars[index].getLimitedValue();
  if (isCount(index) && random_.oneIn(3))
    assign(input.scalars[index],
           oneOf({old + 1, old - 1, 2 * old, old + input.size[0], old + smallConstant()}));
  else
    drawScalar(input, index);
}

void Breeder::obeyUser(GroupInput& input) {
  if (!launch_.given)
    return;
  for (const GivenInputs::Argument& given : launch_.given->arguments)
    for (const auto [scalar, value] : llvm::zip(uses_.scalars, input.scalars))
      if (scalar.input->variable.term == given.variable &&
          !given.values->contain(launch_.graph->constant(value), given.format).isOnes())
        assign(value, given.values->pick(given.format, random_()));
}

GroupInput Breeder::reseeded(GroupInput input) {
  input.seed = 1 + random_.below(UINT16_MAX);
  return input;
}

GroupInput Breeder::next() {
  floats_ = oneOf({Kind::Whole, Kind::Whole, Kind::Fractions, Kind::Fractions, Kind::Positive, Kind::Positive,
                   Kind::Inexact, Kind::Inexact, Kind::Scaled, Kind::Shifted});
  GroupInput input;
  shrinkings_ = shrunk_ ? shrinkings_ + 1 : 0;
  if (shrunk_) {
    input = *std::exchange(shrunk_, std::nullopt);
  } else if (seen_.empty() || random_.oneIn(4)) {
    input = fresh();
    placePointers(input);
  } else {
    input = rareInput();
    for (unsigned changes = 1 + random_.below(3); changes > 0; --changes)
      mutate(input);
    // Floats seldom decide where a run goes, so they can change without losing the way.
    for (size_t index = 0; index < input.fillings.size(); ++index)
      if (input.fillings[index].makesFloats() && random_.oneIn(3))
        input.fillings[index] = drawFloats(input.fillings[index].format);
    // So can integers that are only data. Large ones often overflow to poison, and small ones hide high bits.
    for (const auto [reader, filling] : llvm::zip(uses_.readers, input.fillings))
      if (!reader.use.steers && !filling.makesFloats() && random_.oneIn(3))
        filling = drawFilling(reader.use);
    for (size_t index = 0; index < input.scalars.size(); ++index)
      if (!uses_.scalars[index].use.steers && random_.oneIn(2))
        drawScalar(input, index);
    // Some code is reached only with the pointers as they are.
    if (!random_.oneIn(4))
      placePointers(input);
  }
  obeyUser(input);
  input.lastWaveFirst = random_.oneIn(2);
  return reseeded(std::move(input));
}

void Breeder::shrink(GroupInput input) {
  constexpr unsigned mostShrinkings = 2;
  if (shrinkings_ >= mostShrinkings)
    return;
  for (size_t index = 0; index < input.scalars.size(); ++index)
    if (const uint64_t value = input.scalars[index].getLimitedValue();
        isCount(index) && value > 3 && !random_.oneIn(4))
      assign(input.scalars[index], 1 + random_.below(std::min<uint64_t>(value / 3, 24)));
  for (const auto [reader, filling] : llvm::zip(uses_.readers, input.fillings))
    if (reader.use.steers && !filling.makesFloats() && !reader.use.isPointer() && random_.oneIn(2))
      filling = {Kind::Below, {}, oneOf({2U, 4U, 8U})};
  // A loop of fixed length gets cheaper only with fewer work-items.
  if (GroupInput smaller = input; !launch_.group->size && random_.oneIn(2)) {
    for (uint32_t& length : smaller.size)
      length = llvm::divideCeil(length, 8);
    if (smaller.items() >= launch_.group->leastItems)
      input = std::move(smaller);
  }
  shrunk_ = std::move(input);
}

bool Breeder::keep(const GroupInput& input, llvm::ArrayRef<GroupRun::Reach> reaches, uint64_t work) {
  features_.resize(featuresPerStep * (reaches.size() + 1));
  const size_t before = seen_.size();
  const auto copy = std::make_shared<const GroupInput>(input);
  const bool replaces = random_.oneIn(2);
  for (size_t step = 0; step <= reaches.size(); ++step) {
    // The last stands for the lines that always run.
    const GroupRun::Reach reach = step < reaches.size() ? reaches[step] : GroupRun::Reach{.times = 1};
    const std::array<bool, featuresPerStep> shown = featuresOf(input, reach);
    for (size_t index = 0; index < featuresPerStep && reach.times > 0; ++index) {
      Feature& feature = features_[featuresPerStep * step + index];
      if (!shown[index])
        continue;
      if (feature.hits++ == 0)
        seen_.push_back(featuresPerStep * step + index);
      if (!feature.input || 2 * work < feature.work || (replaces && 2 * work < 3 * feature.work)) {
        feature.work = feature.input ? std::min(feature.work, work) : work;
        feature.input = copy;
      }
    }
  }
  return seen_.size() > before;
}

} // namespace wavecheck
