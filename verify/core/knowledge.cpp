#include "verify/core/knowledge.h"

#include "semantics/term/float_math.h"
#include "semantics/term/floats.h"
#include "support/errors.h"

#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace wavecheck {

Values::Values(llvm::StringRef text) : isRange_(text.contains("..")) {
  for (const llvm::StringRef word : llvm::split(text, isRange_ ? ".." : ",")) {
    Number& number = numbers_.emplace_back();
    const llvm::StringRef digits = word.trim();
    // A leading zero is no sign of octal here.
    number.isWhole = !digits.getAsInteger(digits.contains_insensitive('x') ? 0 : 10, number.whole);
    if (number.isWhole)
      number.real = double(number.whole);
    else if (!llvm::to_float(digits, number.real) || digits.empty())
      throw InputError("'" + word.str() + "' is not a number");
    else if (std::abs(number.real) < 0x1p62)
      number.whole = int64_t(number.real);
  }
  const auto isFinite = [](const Number& number) { return std::isfinite(number.real); };
  if (isRange_ && (numbers_.size() != 2 || !llvm::all_of(numbers_, isFinite) ||
                   numbers_[0].real > numbers_[1].real || numbers_[0].whole > numbers_[1].whole))
    throw InputError("'" + text.str() + "' is not a range from a lesser number to a greater");
}

bool Values::fit(std::optional<Format> format, unsigned width) const {
  return width <= 64 && llvm::all_of(numbers_, [&](const Number& number) {
           return format || (number.isWhole &&
                             (llvm::isIntN(width, number.whole) || llvm::isUIntN(width, number.whole)));
         });
}

uint64_t Values::pick(std::optional<Format> format, uint64_t index) const {
  if (!isRange_) {
    const Number& number = numbers_[index % numbers_.size()];
    return format ? roundedBits(*format, number.real) : uint64_t(number.whole);
  }
  if (!format) {
    const uint64_t count = uint64_t(numbers_[1].whole) - uint64_t(numbers_[0].whole) + 1;
    return uint64_t(numbers_[0].whole) + (count == 0 ? index : index % count);
  }
  constexpr unsigned steps = 1024;
  return roundedBits(*format,
                     std::lerp(numbers_[0].real, numbers_[1].real, double(index % (steps + 1)) / steps));
}

Term Values::contain(Term bits, std::optional<Format> format) const {
  if (isRange_ && format) {
    const Float value{bits, *format};
    return ~isNaN(value) & ~fless(value, value.like(numbers_[0].real)) &
           ~fless(value.like(numbers_[1].real), value);
  }
  if (isRange_) {
    const uint64_t span = uint64_t(numbers_[1].whole) - uint64_t(numbers_[0].whole);
    return ule(bits - numbers_[0].whole, int64_t(std::min(span, llvm::maxUIntN(bits.width()))));
  }
  Term any = bits.graph().boolean(false);
  for (size_t index = 0; index < numbers_.size(); ++index)
    any = any | eq(bits, int64_t(pick(format, index)));
  return any;
}

std::optional<uint64_t> KnownBuffer::element(uint64_t offset, unsigned size, std::optional<Format> format,
                                             uint64_t random) const {
  constexpr uint64_t largestBuffer = uint64_t{1} << 32;
  if (offset >= bytes.value_or(largestBuffer) || (!values && !file))
    return std::nullopt;
  if (values) {
    // Floats are often copied as integers.
    if (!format && size > 1 && !values->areWhole())
      format = size == 2 ? Format::Half : size == 4 ? Format::Single : Format::Double;
    if (!values->fit(format, 8 * size))
      throw InputError("--contents: a value does not fit the " + std::to_string(8 * size) +
                       " bits that are loaded");
    return values->pick(format, values->isRange() ? random : offset / size);
  }
  uint64_t bits = 0;
  for (unsigned byte = 0; byte < size && offset + byte < file->size(); ++byte)
    bits |= uint64_t{uint8_t((*file)[offset + byte])} << 8 * byte;
  return bits;
}

Term GivenInputs::leavesBuffer(const Access& access) const {
  for (const Buffer& buffer : buffers)
    if (buffer.argument == access.object && buffer.known->bytes &&
        buffer.pointer.width() == access.address.width())
      return access.bytes > *buffer.known->bytes
                 ? access.guard.like(1)
                 : ugt(access.address - buffer.pointer, int64_t(*buffer.known->bytes - access.bytes));
  return access.guard.like(0);
}

} // namespace wavecheck
