// Op::Matrix on a whole wave. Elements are widened to f64, in which every product but those of f64 is exact.
// The ways of adding them up for CDNA 1 to 3 are those that MMA-Sim (arXiv 2511.10909) found on hardware.

#include "semantics/term/matrix_kernel.h"

#include "semantics/term/host_float.h"
#include "semantics/term/kernel_loops.h"

#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace wavecheck {
namespace {

constexpr unsigned mostLanes = 64, mostItems = 64, mostDepth = 128;
constexpr double leastNormalSingle = 0x1p-126;

double valueOfCode(ElementType type, unsigned code) {
  const ElementInfo info = infoOf(type);
  const bool isSigned = type != ElementType::U8 && type != ElementType::U4;
  if (!info.isFloat())
    return isSigned ? double(llvm::SignExtend32(code, info.width)) : code;
  const unsigned magnitude = code & (info.sign() - 1), one = 1U << info.fraction;
  const double sign = code == magnitude ? 1 : -1;
  if (info.specials == Specials::NaNAtMinusZero && code == info.sign())
    return NAN;
  if (magnitude > info.greatest())
    return info.specials == Specials::Ieee && magnitude % one == 0 ? sign * INFINITY : NAN;
  const unsigned exponent = std::max(magnitude / one, 1U);
  return sign * std::ldexp(magnitude - (exponent - 1) * one, int(exponent - info.fraction) - info.bias);
}

/// A form's layout as tables of `item * mostLanes + lane`.
struct Tables {
  explicit Tables(const MatrixForm& form) {
    const auto index = [](MatrixPlace place) { return uint16_t(place.item * mostLanes + place.lane); };
    for (unsigned row = 0; row < form.rows(); ++row) {
      d.push_back(index(form.placeOfD(row)));
      for (unsigned column = 0; column < form.storedDepth(); ++column)
        a.push_back(index(form.placeOfA(row, column)));
      for (unsigned k = 0; k < form.depth; ++k)
        b.push_back(index(form.placeOfB(row, k)));
    }
    for (const auto& [type, values] : {std::pair(form.a, &codesOfA), {form.b, &codesOfB}})
      for (unsigned code = 0; widthOf(type) <= 8 && code < 1U << widthOf(type); ++code)
        values->push_back(valueOfCode(type, code));
  }

  std::vector<uint16_t> a, b, d;
  std::vector<double> codesOfA, codesOfB; ///< The value of each code, for types of up to a byte.
};

struct MatrixCall : KernelCall {
  const MatrixForm& form;
  const Tables& tables;
  const MatrixPlanes& planes;
};

// What is not inlined into a kernel is compiled for the base instruction set, and clang's `flatten` reaches
// only direct calls.
#if defined(__clang__)
#pragma clang attribute push([[gnu::always_inline]], apply_to = function)
#endif

double flushed(double value) { return std::abs(value) < leastNormalSingle ? value * 0 : value; }
double toSingle(double value) { return float(value); }

/// The power of two that a number's exponent field stands for.
double weightOf(double value, double leastNormal) {
  const auto power = std::bit_cast<double>(std::bit_cast<uint64_t>(value) & infinityBits(Format::Double));
  return value == 0 ? leastNormalSingle : std::max(power, leastNormal);
}

/// One wave's product. `Size` is the length of a row, over which the loops are vectorised.
template <unsigned Size>
class WaveProduct {
public:
  WaveProduct(const MatrixCall& call, size_t firstLane)
      : form_(call.form), tables_(call.tables), planes_(call.planes), first_(firstLane) {}

  void run() {
    decode(planes_.a, form_.a, form_.itemsOfA(), tables_.codesOfA, a_);
    decode(planes_.b, form_.b, form_.itemsOfB(), tables_.codesOfB, b_);
    decode(planes_.c, form_.d, form_.itemsOfD(), {}, d_);
    if (form_.scaled)
      scale();
    if (flushes())
      flushInputs();
    for (unsigned row = 0; row < form_.rows(); ++row) {
      gather(row);
      Row sum;
      std::copy_n(d_ + tables_.d[row], Size, sum.begin());
      addProducts(sum);
      std::ranges::copy(sum, d_ + tables_.d[row]);
    }
    encode();
  }

private:
  using Row = std::array<double, Size>;
  using Planes = llvm::ArrayRef<const uint32_t*>;

  template <class Body>
  static void eachColumn(Body body) {
    WAVECHECK_INDEPENDENT
    for (unsigned j = 0; j < Size; ++j)
      body(j);
  }

  template <class Body>
  void eachLane(Body body) const {
    const size_t lanes = form_.waveSize;
    WAVECHECK_INDEPENDENT
    for (size_t lane = 0; lane < lanes; ++lane)
      body(lane);
  }

  bool flushes() const {
    return form_.summation == Summation::FlushingPairs || form_.summation == Summation::FlushingQuads;
  }

  /// Up to eight bits that do not cross a word.
  uint32_t field(Planes planes, unsigned lane, unsigned low, unsigned width) const {
    return planes[low / 32][first_ + lane] >> low % 32 & ((1U << width) - 1);
  }

  void decode(Planes planes, ElementType type, unsigned items, llvm::ArrayRef<double> codes,
              double* out) const {
    const unsigned width = widthOf(type);
    for (unsigned item = 0; item < items; ++item, out += mostLanes) {
      const unsigned shift = item * width % 32;
      const uint32_t* low = planes[item * width / 32] + first_;
      const uint32_t* high = planes[((item + 1) * width - 1) / 32] + first_;
      const auto fill = [&](auto value) {
        eachLane([&](size_t lane) { out[lane] = value((low[lane] | uint64_t{high[lane]} << 32) >> shift); });
      };
      switch (type) {
      case ElementType::F64: fill([](uint64_t bits) { return std::bit_cast<double>(bits); }); break;
      case ElementType::F32: fill(HostFloat<Format::Single>::decode); break;
      case ElementType::XF32:
        fill([](uint32_t bits) { return std::bit_cast<float>(bits >> 13 << 13); });
        break;
      case ElementType::F16: fill([](uint32_t bits) { return HostFloat<Format::Half>::decode(bits); }); break;
      case ElementType::BF16:
        fill([](uint32_t bits) { return HostFloat<Format::BFloat>::decode(bits); });
        break;
      case ElementType::I32: fill([](uint32_t bits) { return int32_t(bits); }); break;
      default: fill([&](uint32_t bits) { return codes.data()[bits & (codes.size() - 1)]; });
      }
    }
  }

  void encode() const {
    const unsigned width = widthOf(form_.d);
    const bool saturates = form_.summation == Summation::Saturating;
    for (unsigned item = 0; item < form_.itemsOfD(); ++item) {
      const double* in = d_ + size_t{item} * mostLanes;
      uint32_t* out = planes_.d[item * width / 32] + first_;
      const bool isUpper = item * width % 32 != 0;
      if (form_.d == ElementType::I32) {
        eachLane([&](size_t lane) {
          out[lane] = int64_t(saturates ? std::clamp<double>(in[lane], INT32_MIN, INT32_MAX) : in[lane]);
        });
        continue;
      }
      uint32_t* upperWord = planes_.d[((item + 1) * width - 1) / 32] + first_;
      forFormat(*formatOf(form_.d), [&]<Format F>() {
        eachLane([&](size_t lane) {
          const auto bits = HostFloat<F>::encodeDouble(in[lane]);
          out[lane] = widthOf(F) == 16 && isUpper ? out[lane] | bits << 16 : bits;
          if constexpr (F == Format::Double)
            upperWord[lane] = bits >> 32;
        });
      });
    }
  }

  /// Row or column `i` has its first scale in lane `i`, and each further one `Size` lanes on.
  void scale() {
    const bool areFloats = form_.layout == MatrixLayout::Cdna5;
    const auto factor = [&](Planes planes, unsigned low, unsigned block, unsigned i) {
      if (areFloats)
        return double(std::bit_cast<float>(planes[low / 32 + block % 4][first_ + block / 4 * Size + i]));
      const uint64_t exponent = field(planes, block * Size + i, low, 8);
      return exponent == 0xff ? double(NAN) : std::bit_cast<double>((exponent + 1023 - 127) << 52);
    };
    const unsigned span = MatrixForm::elementsPerScale / (areFloats ? 2 : 1);
    for (unsigned k = 0; k < form_.depth; k += span) {
      Row ofA, ofB;
      for (unsigned i = 0; i < Size; ++i) {
        ofA[i] = factor(planes_.a, form_.itemsOfA() * widthOf(form_.a), k / span, i);
        ofB[i] = factor(planes_.b, form_.itemsOfB() * widthOf(form_.b), k / span, i);
      }
      for (unsigned each = k; each < k + span; ++each) {
        double *column = a_ + tables_.a[each], *row = b_ + tables_.b[each];
        eachColumn([&](unsigned i) {
          column[i] *= ofA[i];
          row[i] *= ofB[i];
        });
      }
    }
  }

  static double leastNormalOf(ElementType type) { return std::ldexp(1, 1 - infoOf(type).bias); }

  void flushInputs() {
    const auto flush = [&](double* values, unsigned items, double least) {
      for (unsigned item = 0; item < items; ++item, values += mostLanes)
        eachLane([&](size_t lane) { values[lane] = std::abs(values[lane]) < least ? 0 : values[lane]; });
    };
    flush(a_, form_.itemsOfA(), leastOfA_);
    flush(b_, form_.itemsOfB(), leastOfB_);
    flush(d_, form_.itemsOfD(), leastNormalSingle);
  }

  /// Pairs each element of a row of A with its row of B.
  void gather(unsigned row) {
    const uint16_t* ofA = &tables_.a[size_t{row} * count_];
    const uint16_t* ofB = &tables_.b[size_t{row} * form_.depth];
    for (unsigned column = 0; column < count_; ++column) {
      const unsigned place = ofA[column];
      const unsigned k = form_.sparse ? column / 2 * 4 + field(planes_.a, place % mostLanes,
                                                               indexStart_ + place / mostLanes * 2, 2)
                                      : column;
      left_[column] = a_[place];
      right_[column] = b_ + ofB[k];
    }
  }

  void addProducts(Row& sum) const {
    switch (form_.summation) {
    case Summation::Wide:
    case Summation::Saturating:
      for (unsigned k = 0; k < count_; ++k)
        eachColumn([&](unsigned j) { sum[j] += left_[k] * right_[k][j]; });
      return;
    case Summation::Chained:
      return form_.d == ElementType::F64 ? addChained<double>(sum) : addChained<float>(sum);
    case Summation::Pairs: return addTrees<2, false>(sum);
    case Summation::Quads: return addTrees<4, false>(sum);
    case Summation::FlushingPairs: return addTrees<2, true>(sum);
    case Summation::FlushingQuads: return addTrees<4, true>(sum);
    case Summation::Aligned: break;
    }
    const unsigned group = std::min(count_, 128 / widthOf(form_.a));
    for (unsigned k = 0; k < count_; k += group)
      addAligned(sum, k, k + group);
  }

  template <class Real>
  void addChained(Row& sum) const {
    for (unsigned k = 0; k < count_; ++k)
      eachColumn([&](unsigned j) { sum[j] = std::fma(Real(left_[k]), Real(right_[k][j]), Real(sum[j])); });
  }

  template <unsigned Leaves, bool Flushes>
  void addTrees(Row& sum) const {
    const auto rounded = [](double value) { return Flushes ? flushed(toSingle(value)) : toSingle(value); };
    for (unsigned k = 0; k < count_; k += Leaves)
      eachColumn([&](unsigned j) {
        const auto product = [&](unsigned at) { return rounded(left_[at] * right_[at][j] + 0.0); };
        const auto pair = [&](unsigned at) { return rounded(product(at) + product(at + 1)); };
        sum[j] = rounded(sum[j] + (Leaves == 2 ? pair(k) : rounded(pair(k) + pair(k + 2))));
      });
  }

  /// Products, each cut to 24 bits below the greatest weight among them.
  struct AlignedSum {
    Row value{};
    Row weight{};
  };

  AlignedSum alignedSum(unsigned from, unsigned to, unsigned step) const {
    AlignedSum sum;
    for (unsigned k = from; k < to; k += step) {
      const double left = weightOf(left_[k], leastOfA_);
      eachColumn([&](unsigned j) {
        sum.weight[j] = std::max(sum.weight[j], left * weightOf(right_[k][j], leastOfB_));
      });
    }
    Row units;
    eachColumn([&](unsigned j) { units[j] = 0x1p24 / sum.weight[j]; });
    for (unsigned k = from; k < to; k += step)
      eachColumn([&](unsigned j) { sum.value[j] += std::trunc(left_[k] * right_[k][j] * units[j]); });
    eachColumn([&](unsigned j) { sum.value[j] *= sum.weight[j] * 0x1p-24; });
    return sum;
  }

  void addAligned(Row& sum, unsigned from, unsigned to) const {
    const auto cut = [](double value, double unit) { return std::floor(value / unit) * unit; };
    // What is not finite comes out as in a plain sum, and a product beyond f32 is infinite.
    Row plain = sum;
    for (unsigned k = from; k < to; ++k)
      eachColumn([&](unsigned j) {
        const double product = left_[k] * right_[k][j];
        plain[j] += std::abs(product) < 0x1p128 ? product : product * INFINITY;
      });
    // The even and the odd products of bytes are summed apart.
    const bool isSplit = widthOf(form_.a) == 8;
    AlignedSum dot = alignedSum(from, to, isSplit ? 2 : 1);
    if (isSplit) {
      const AlignedSum odd = alignedSum(from + 1, to, 2);
      eachColumn([&](unsigned j) {
        dot.weight[j] = std::max(dot.weight[j], odd.weight[j]);
        dot.value[j] =
            cut(dot.value[j], dot.weight[j] * 0x1p-24) + cut(odd.value[j], dot.weight[j] * 0x1p-24);
      });
    }
    const double leastKept = isSplit ? 0x1p-25 : 0;
    eachColumn([&](unsigned j) {
      const double own = weightOf(sum[j], leastNormalSingle), weight = std::max(own, dot.weight[j]);
      const double addend = own < weight * leastKept ? 0 : cut(sum[j], weight * 0x1p-24);
      const double total = cut(dot.value[j], weight * 0x1p-31) + addend + 0.0;
      sum[j] = toSingle(std::abs(plain[j]) < INFINITY ? total : plain[j]);
    });
  }

  const MatrixForm& form_;
  const Tables& tables_;
  const MatrixPlanes& planes_;
  size_t first_;
  unsigned count_ = form_.storedDepth();
  unsigned indexStart_ = form_.itemsOfA() * widthOf(form_.a);
  double leastOfA_ = leastNormalOf(form_.a);
  double leastOfB_ = leastNormalOf(form_.b);
  alignas(64) double a_[mostItems * mostLanes];
  alignas(64) double b_[mostItems * mostLanes];
  alignas(64) double d_[mostItems * mostLanes];
  double left_[mostDepth];
  const double* right_[mostDepth];
};

template <unsigned Size>
void multiplyWaves(const KernelCall& shared) {
  const auto& call = static_cast<const MatrixCall&>(shared);
  for (size_t first = 0; first < call.entries; first += call.form.waveSize)
    WaveProduct<Size>(call, first).run();
}

#if defined(__clang__)
#pragma clang attribute pop
#endif

} // namespace

void multiplyPlanes(InstructionSet set, const MatrixForm& form, const MatrixPlanes& planes, size_t entries) {
  thread_local std::map<uint32_t, Tables> known;
  const MatrixCall call{
      {.entries = entries}, form, known.try_emplace(form.pack(), form).first->second, planes};
  const Kernel kernel = form.size == 4    ? compiledLoop<multiplyWaves<4>>(set)
                        : form.size == 16 ? compiledLoop<multiplyWaves<16>>(set)
                                          : compiledLoop<multiplyWaves<32>>(set);
  kernel(call);
}

llvm::APInt multiplyAlike(const MatrixForm& form, llvm::ArrayRef<llvm::APInt> operands) {
  using Plane = std::array<uint32_t, mostLanes>;
  llvm::SmallVector<Plane, 0> storage[4];
  llvm::SmallVector<uint32_t*, mostItems> planes[4];
  for (size_t i = 0; i < 4; ++i) {
    const llvm::APInt& value = operands[std::min<size_t>(i, 2)];
    storage[i].resize((value.getBitWidth() + 31) / 32);
    for (auto [word, plane] : llvm::enumerate(storage[i])) {
      plane.fill(uint32_t(value.getRawData()[word / 2] >> 32 * (word % 2)));
      planes[i].push_back(plane.data());
    }
  }
  static const InstructionSet best = bestInstructionSet();
  multiplyPlanes(best, form, {planes[0], planes[1], planes[2], planes[3]}, form.waveSize);
  llvm::APInt result(operands[2].getBitWidth(), 0);
  for (auto [word, plane] : llvm::enumerate(storage[3]))
    result.insertBits(plane[0], 32 * word, 32);
  return result;
}

} // namespace wavecheck
