#include "semantics/state/sampler.h"

#include "semantics/state/flat_scratch.h"
#include "semantics/term/float_math.h"
#include "support/bits.h"

#include <cstring>

namespace wavecheck {
namespace {

using Kind = Hint::Kind;

constexpr unsigned recipes = 16;
constexpr unsigned constantRecipe = 4;
/// Neighbouring lanes share a recipe, or a stretch of the stock.
constexpr size_t runLength = 16;
/// Copying from a stock of values is quick, and enough for a short test. A long one draws them afresh.
constexpr size_t stockSize = 4096;
constexpr size_t stockedEntries = 32'768;
/// In a batch of this many waves or more, the waves go in runs too.
constexpr size_t manyWaves = 128;
constexpr size_t waveRunLength = 8;

/// Whether a recipe uses the function's constants or the values drawn before.
bool needsContext(const Hint& hint, unsigned recipe) {
  return recipe >= constantRecipe && recipe <= (hint.kind == Kind::Float ? 6 : 7);
}

bool isPointer(Kind kind) { return kind >= Kind::GlobalPointer && kind <= Kind::PrivatePointer; }
bool isNumber(Kind kind) { return kind == Kind::Integer || kind == Kind::Float; }
/// Lanes' pointers are this far apart, unless they are the same.
uint64_t laneStride(uint64_t pointer) { return pointer >> 32 == 0 || pointer >> 48 != 0 ? 128 : 4096; }

} // namespace

Sampler::Sampler(uint64_t seed, std::vector<llvm::APInt> constants, const Launch* launch)
    : random_(seed), constants_(std::move(constants)), launch_(launch) {
  if (constants_.empty())
    constants_.emplace_back(32, 0);
}

void Sampler::startBatch(size_t waves, unsigned lanes) {
  lanes_ = lanes;
  tame_.resize(waves);
  waveRun_ = lanes > 1 && waves >= manyWaves && waves % waveRunLength == 0 ? waveRunLength : 1;
  for (size_t first = 0; first < waves; first += waveRun_)
    std::fill_n(tame_.begin() + first, waveRun_, char(random_.below(8) < tameEighths));
  pointersDrawn_.assign(waves, 0);
  lastPointers_.assign(waves, {});
  entriesDrawn_ += waveRun_ > 1 ? waves : 1024;
}

uint64_t Sampler::nearConstant(unsigned width) {
  const uint64_t r = random_();
  const llvm::APInt& constant = constants_[uint64_t{uint32_t(r)} * constants_.size() >> 32];
  const uint64_t value = r >> 32 & 1 ? constant.getSExtValue() : constant.getZExtValue();
  const uint64_t near = value + (r >> 33 & 1 ? 0 : (r >> 34 & 3) - 1);
  if ((r >> 40 & 7) == 0)
    return -near;
  return (r >> 40 & 7) == 1 && constant.getBitWidth() < width ? near << (width - constant.getBitWidth())
                                                              : near;
}

uint64_t Sampler::tameInteger() {
  const uint64_t r = random_();
  return r >> 8 & lowMask((r & 7) + (r >> 3 & 1));
}

uint64_t Sampler::integer(unsigned recipe, unsigned width, Before before) {
  const uint64_t r = random_();
  const unsigned place = uint64_t{uint16_t(r)} * width >> 16;
  const uint64_t nudge = (r >> 16 & 3) == 3 ? 0 : (r >> 16 & 3) - 1;
  const uint64_t flip = -(r >> 18 & 1);
  switch (recipe) {
  case 0: return ((r >> 19 & 1) << (width - 1)) + nudge + (flip & r >> 20 & 1); // 0 and the signed limits.
  case 1: return ((uint64_t{1} << place) + nudge) ^ flip;
  case 2: return (r >> 20 & (r >> 19 & 1 ? 7 : 63)) ^ (r >> 30 & 3 ? 0 : flip);
  case 3: return (random_() & lowMask(place + 1)) ^ flip;
  case 4:
  case 5: return nearConstant(width);
  case 6: return (before.last ^ flip) + nudge;
  case 7: return ((r >> 19 & 1) << (width - 1)) + (before.last ^ flip) + nudge; // A sum at a signed limit.
  case 8: { // Two halves, each interesting alone.
    const unsigned low = width > 32 ? 32 : width / 2;
    if (low < 4)
      return r;
    return (integer(r >> 20 & 7, low, before) & lowMask(low)) | integer(r >> 23 & 7, width - low, before)
                                                                    << low;
  }
  case 9: return (lowMask(place + 1) << (r >> 20) % width) ^ flip;
  case 10: return (r & random_() & random_()) ^ flip;
  case 11:
    if (width == 16 || width == 32 || width == 64)
      return real(r >> 20 & 15,
                  width == 16   ? Format::Half
                  : width == 32 ? Format::Single
                                : Format::Double,
                  before);
    return r;
  case 12:
    return (lowMask(8 * (place / 8 + 1)) - (r >> 20 & 0xfff)) ^
           (r >> 40 & 1 ? flip : 0); // Just under a limit.
  default: return r;
  }
}

uint64_t Sampler::real(unsigned recipe, Format format, Before before) {
  const uint64_t r = random_();
  const unsigned places = fractionBits(format);
  const int bias = exponentBias(format);
  const uint64_t sign = r & 1 ? signMask(format) : 0;
  const uint64_t nudge = (r >> 1 & 3) == 3 ? 0 : (r >> 1 & 3) - 1;
  const uint64_t fraction = r >> 12 & lowMask(places);
  const auto scaled = [&](int exponent, uint64_t bits) {
    return sign | uint64_t(std::clamp(bias + exponent, 0, 2 * bias)) << places | bits;
  };
  const int modest = int(r >> 3 & 15) - 7;
  switch (recipe) {
  case 0: {
    const uint64_t edges[] = {0,
                              0,
                              infinityBits(format),
                              canonicalNaNBits(format),
                              infinityBits(format) | 1,
                              uint64_t(bias) << places,
                              canonicalNaNBits(format) | fraction,
                              infinityBits(format) | (fraction >> 1 | 1)};
    return sign | edges[r >> 3 & 7];
  }
  case 1: {
    const uint64_t edges[] = {1, leastNormalBits(format), infinityBits(format) - 1, uint64_t(bias) << places};
    return sign | (edges[r >> 3 & 3] + nudge);
  }
  case 2: return sign | fraction >> (r >> 3 & 1 ? random_.below(places) : 0);
  case 3:
    return roundedBits(format, double(r >> 12 & (r >> 3 & 1 ? 15 : 1023)) / (r >> 4 & 1 ? 2 : 1)) | sign;
  case 4: return nearConstant(widthOf(format)) ^ (r >> 3 & 3 ? 0 : signMask(format));
  case 5: return (before.last + nudge) ^ sign;
  case 6:
    return roundedBits(format, -valueOfBits(format, before.last) * valueOfBits(format, before.second)) +
           nudge;
  case 7: { // A tie, or all but one, in a narrower format or an integer.
    const unsigned narrower[] = {places - 10, places - 7, places - 23, random_.below(places) + 1};
    const unsigned dropped = narrower[r >> 7 & 3] - 1 < places ? narrower[r >> 7 & 3] : narrower[3];
    return scaled(int(random_.below(44)) - 26,
                  (fraction & ~lowMask(dropped)) | uint64_t{1} << (dropped - 1)) +
           nudge;
  }
  case 8: return scaled(modest, fraction & ~lowMask(random_.below(places + 1))); // Few digits: products tie.
  case 9: return scaled(int(random_.below(68)) - 2, 0) + nudge;                  // The integer types' limits.
  case 10:
    return scaled((r >> 7 & 1 ? bias : -bias) / int(1 + (r >> 8 & 1)) + modest,
                  fraction); // Near overflow and underflow.
  case 11:
  case 12:
  case 13: return scaled(modest, fraction);
  default: return random_();
  }
}

uint64_t Sampler::number(const Hint& hint, unsigned recipe, unsigned width, bool tame, Before before) {
  if (hint.kind != Kind::Float)
    return tame ? tameInteger() : integer(recipe, width, before);
  if (width == widthOf(hint.format))
    return real(!tame ? recipe : recipe % 2 == 0 ? 3 : 11, hint.format, before);
  if (width != 32 || recipe == 7)
    return width == 32 ? real(recipe, Format::Single, before) : random_();
  // A 16-bit float held as f32.
  const auto narrow = [&](uint64_t bits) {
    return roundedBits(hint.format, valueOfBits(Format::Single, uint32_t(bits)));
  };
  const uint64_t bits =
      real(recipe, hint.format,
           recipe == 5 || recipe == 6 ? Before{narrow(before.last), narrow(before.second)} : before);
  return roundedBits(Format::Single, valueOfBits(hint.format, bits & 0xffff));
}

uint64_t Sampler::pointer(const Hint& hint, size_t wave) {
  const bool tame = tame_[wave] != 0;
  if (hint.kind == Kind::FlatPointer && !tame && launch_ && random_.oneIn(4)) {
    const bool shared = random_.oneIn(2);
    const uint64_t aperture = shared ? test_layout::sharedAperture : test_layout::privateAperture;
    return aperture << 32 |
           pointer({.kind = shared ? Kind::LocalPointer : Kind::PrivatePointer, .noAlias = hint.noAlias},
                   wave);
  }
  const size_t space = hint.kind == Kind::LocalPointer ? 1 : hint.kind == Kind::PrivatePointer ? 2 : 0;
  uint64_t& last = lastPointers_[wave][space];
  if (!tame && random_.oneIn(24))
    return space == 0 || random_.oneIn(2) ? 0 : UINT32_MAX;
  if (!hint.noAlias && last != 0 && random_.oneIn(4))
    return last + (tame || random_.oneIn(2) ? 0 : uint64_t{4} << random_.below(4));
  const unsigned index = pointersDrawn_[wave]++;
  uint64_t address = (1 + uint64_t{random_.below(0x6000)}) << 32 | uint64_t{random_.below(1 << 20)} << 12;
  if (space == 0 && !tame && random_.oneIn(6))
    address = (address & ~uint64_t{UINT32_MAX}) - (uint64_t{4} << random_.below(7));
  if (space == 1)
    address = llvm::alignTo(launch_ ? launch_->staticLdsBytes : 0, 256) + 256 + index % 6 * 9216 +
              random_.below(4) * 256;
  if (space == 2)
    address =
        (launch_ && launch_->stackPointer.isConstant() ? own_memory::frameBytes : 0) + 256 + index % 7 * 1024;
  if (oddPointers ? random_.oneIn(2) : !tame && random_.oneIn(16))
    address += 1 + random_.below(7);
  if (!hint.noAlias)
    last = address;
  return address;
}

uint64_t Sampler::laneMask(unsigned width) {
  const uint64_t r = random_();
  const auto lane = [&](unsigned part) {
    return uint64_t{1} << (uint64_t{uint16_t(r >> 16 * part)} * width >> 16);
  };
  const uint64_t one = lane(0);
  if (singleLane)
    return random_.oneIn(2) ? 1 : one;
  if (fewLanes)
    return one | lane(1) | lane(2);
  switch (random_.below(16)) {
  case 0: return one;
  case 1: return one | (one - 1);
  case 2:
  case 3:
  case 4: return random_() | one;
  default: return ~uint64_t{0};
  }
}

uint64_t Sampler::draw(const Hint& hint, unsigned width, size_t wave, unsigned lane) {
  if (isPointer(hint.kind)) {
    const uint64_t address = pointer(hint, wave);
    return (address + (hint.kind == Kind::LocalPointer ? lane * 16 : 0)) & lowMask(width);
  }
  uint64_t value =
      number(hint, random_.below(recipes), width, tame_[wave] != 0, beforeInMemory_) & lowMask(width);
  // A range that ends there may start anywhere, so half of the values count down from its end.
  if (hint.kind == Kind::Below && hint.number != 0 && !random_.oneIn(8))
    value = (random_.oneIn(2) ? value % hint.number : hint.number - 1 - tameInteger() % hint.number) &
            lowMask(width);
  beforeInMemory_ = {value, beforeInMemory_.last};
  return value;
}

/// Values of one type by the recipes that need no context. They are the same in every process.
llvm::ArrayRef<uint64_t> Sampler::stock(const Hint& hint, unsigned width, bool tame) {
  static std::map<std::tuple<bool, Format, unsigned, bool>, std::vector<uint64_t>> stocks;
  const bool isFloat = hint.kind == Kind::Float;
  std::vector<uint64_t>& values = stocks[{isFloat, isFloat ? hint.format : Format::Single, width, tame}];
  if (!values.empty())
    return values;
  Sampler maker(width, {});
  while (values.size() < (tame ? stockSize / 8 : stockSize))
    if (const unsigned recipe = maker.random_.below(recipes); !needsContext(hint, recipe))
      values.push_back(maker.number(hint, recipe, width, tame, {}) & lowMask(width));
  return values;
}

/// Values near the function's constants, drawn once.
llvm::ArrayRef<uint64_t> Sampler::stockNearConstants(const Hint& hint, unsigned width) {
  std::vector<uint64_t>& values = nearConstants_[{hint.kind == Kind::Float ? int(hint.format) : -1, width}];
  const size_t size = std::min(stockSize, 2 * runLength + 8 * constants_.size());
  // A long test draws some afresh each time, so that in the end it meets them all.
  for (size_t count = values.empty() ? 0 : 4; count > 0; --count)
    values[random_.below(size)] = number(hint, constantRecipe, width, false, {}) & lowMask(width);
  while (values.size() < size)
    values.push_back(number(hint, constantRecipe, width, false, {}) & lowMask(width));
  return values;
}

void Sampler::fillNumbers(std::vector<uint64_t>& values, const Hint& hint, unsigned width, bool perLane) {
  auto& [last, second] = before_[perLane];
  const unsigned waveShift = perLane ? llvm::Log2_32(lanes_) : 0;
  const size_t run = perLane && lanes_ > 1 ? runLength : waveRun_;
  last.resize(values.size());
  second.resize(values.size());
  const uint64_t mask = lowMask(width);
  const bool isFloat = hint.kind == Kind::Float, stocked = entriesDrawn_ <= stockedEntries;
  const llvm::ArrayRef<uint64_t> usual = stock(hint, width, false), tame = stock(hint, width, true),
                                 nearby = stockNearConstants(hint, width);
  for (size_t first = 0; first < values.size(); first += run) {
    const uint64_t r = random_();
    const unsigned recipe = r % recipes;
    const auto copy = [&](llvm::ArrayRef<uint64_t> from) {
      const uint64_t* stretch = from.begin() + ((r >> 32) * (from.size() - run) >> 32);
      if (run == runLength)
        std::memcpy(&values[first], stretch, runLength * sizeof(uint64_t));
      else if (run == waveRunLength)
        std::memcpy(&values[first], stretch, waveRunLength * sizeof(uint64_t));
      else
        values[first] = *stretch;
    };
    const auto draw = [&](auto value) {
      for (size_t i = first; i < first + run; ++i)
        values[i] = value(Before{last[i], second[i]}) & mask;
    };
    if (tame_[first >> waveShift] != 0)
      copy(tame);
    else if (recipe >= recipes - 2)
      draw([&](Before) { return random_(); });
    else if (stocked && !needsContext(hint, recipe))
      copy(usual);
    else if (stocked && (recipe == constantRecipe || (recipe == constantRecipe + 1 && !isFloat)))
      copy(nearby);
    else if (!isFloat)
      draw([&](Before before) { return integer(recipe, width, before); });
    else if (width == widthOf(hint.format))
      draw([&](Before before) { return real(recipe, hint.format, before); });
    else
      draw([&](Before before) { return number(hint, recipe, width, false, before); });
  }
  second.swap(last);
  last = values;
  // Some waves agree in every lane, or uniform branches on per-lane values would go one way only.
  for (size_t first = 0; perLane && lanes_ > 1 && first < values.size(); first += lanes_)
    if (random_.oneIn(32))
      std::fill_n(values.begin() + first, lanes_, values[first]);
}

void Sampler::fillPlaces(std::vector<uint64_t>& values, const Hint& hint, unsigned width, bool perLane) {
  if (hint.kind == Kind::Fixed)
    return std::fill(values.begin(), values.end(), hint.number);
  const size_t lanes = perLane ? lanes_ : 1;
  const uint64_t limit = hint.number != 0 ? hint.number : lowMask(width);
  // A number limits the lanes that can be active.
  if (hint.kind == Kind::LaneMask)
    return std::generate(values.begin(), values.end(),
                         [&] { return std::max<uint64_t>(laneMask(width) & limit, 1); });
  for (size_t wave = 0; wave < tame_.size(); ++wave) {
    uint64_t first = hint.number, stride = 0;
    if (isPointer(hint.kind)) {
      // A narrower input is the top of an aligned pointer.
      const unsigned whole = hint.kind == Kind::GlobalPointer || hint.kind == Kind::FlatPointer ? 64 : 32;
      const unsigned dropped = width < whole && width > whole / 2 ? whole - width : 0;
      first = pointer(hint, wave);
      const bool shared = hint.kind == Kind::PrivatePointer || first >> 32 == test_layout::privateAperture
                              ? random_.oneIn(2)
                              : random_.oneIn(16);
      stride = shared ? 0 : laneStride(first) >> dropped;
      if (hint.kind == Kind::FlatPointer && first >> 32 == test_layout::privateAperture && launch_ &&
          flat_scratch::isReserved(*launch_)) {
        first = flat_scratch::testedBase + uint32_t(first);
        stride += flat_scratch::laneStride >> dropped;
      }
      first >>= dropped;

    } else if (hint.kind == Kind::WorkItem) {
      first = tame_[wave] || random_.oneIn(2) ? 0 : random_.below(1024) / lanes * lanes;
      stride = 1;
    }
    const std::span<uint64_t> own(&values[wave * lanes], lanes);
    for (size_t lane = 0; lane < lanes; ++lane)
      own[lane] = first + lane * stride;
    if (hint.kind == Kind::Below)
      std::ranges::generate(own, [&] {
        return number({.kind = Kind::Integer}, random_.below(recipes), width, tame_[wave] != 0, {});
      });
    if (hint.kind == Kind::Below || hint.kind == Kind::WorkItem)
      for (uint64_t& value : own)
        value = value < limit ? value : value % limit;
  }
}

void Sampler::fillJunk(std::span<uint32_t> plane, uint32_t mask) {
  static const std::vector<uint32_t> noise = [] {
    std::vector<uint32_t> words(stockSize);
    std::ranges::generate(words, Random(0));
    return words;
  }();
  for (size_t first = 0; first < plane.size(); first += stockSize / 2) {
    const uint64_t r = random_();
    const uint32_t* stretch = noise.data() + (r >> 32) % (stockSize / 2);
    for (size_t i = first; i < std::min(plane.size(), first + stockSize / 2); ++i)
      plane[i] = (stretch[i - first] ^ uint32_t(r)) & mask;
  }
}

void Sampler::fill(Evaluator& evaluator, const Column& column, const Hint& hint) {
  const size_t entries = evaluator.entries(column.perLane);
  if (hint.kind == Kind::Junk) {
    for (size_t word = 0; word < column.planes.size(); ++word)
      fillJunk({evaluator.plane(column.planes[word]), entries}, uint32_t(lowMask(column.width - 32 * word)));
    return;
  }
  values_.resize(entries);
  for (unsigned low = 0; low < column.width; low += 64) {
    const unsigned width = std::min(64U, column.width - low);
    if (isNumber(hint.kind) || low > 0)
      fillNumbers(values_, hint, width, column.perLane);

    else
      fillPlaces(values_, hint, width, column.perLane);
    for (unsigned word = 0; 32 * word < width; ++word) {
      uint32_t* plane = evaluator.plane(column.planes[low / 32 + word]);
      const auto mask = uint32_t(lowMask(width - 32 * word));
      for (size_t i = 0; i < values_.size(); ++i)
        plane[i] = values_[i] >> 32 * word & mask;
    }
  }
}

} // namespace wavecheck
