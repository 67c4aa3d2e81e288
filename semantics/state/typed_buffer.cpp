#include "semantics/state/typed_buffer.h"

#include "support/errors.h"

#include <llvm/ADT/StringExtras.h>

namespace wavecheck {
namespace {

constexpr llvm::StringLiteral numberNames[] = {"UNORM", "SNORM", "USCALED",    "SSCALED",
                                               "UINT",  "SINT",  "RESERVED_6", "FLOAT"};

struct Layout {
  llvm::StringLiteral name;
  uint8_t numbersOnGfx10; ///< A bit for each of numberNames that it is offered with.
  uint8_t numbersOnGfx11;
  unsigned components = 0;
  unsigned componentBytes = 0;
};

/// In the order of GFX9's data formats. From GFX10, one number counts through the pairs that are offered.
constexpr Layout layouts[] = {{"INVALID", 1, 1},
                              {"8", 0x3f, 0x3f, 1, 1},
                              {"16", 0xbf, 0xbf, 1, 2},
                              {"8_8", 0x3f, 0x3f, 2, 1},
                              {"32", 0xb0, 0xb0, 1, 4},
                              {"16_16", 0xbf, 0xbf, 2, 2},
                              {"10_11_11", 0xbf, 0x80},
                              {"11_11_10", 0xbf, 0x80},
                              {"10_10_10_2", 0x3f, 0x33},
                              {"2_10_10_10", 0x3f, 0x3f},
                              {"8_8_8_8", 0x3f, 0x3f, 4, 1},
                              {"32_32", 0xb0, 0xb0, 2, 4},
                              {"16_16_16_16", 0xbf, 0xbf, 4, 2},
                              {"32_32_32", 0xb0, 0xb0, 3, 4},
                              {"32_32_32_32", 0xb0, 0xb0, 4, 4},
                              {"RESERVED_15", 0, 0}};

struct BufferFormat {
  const Layout* layout;
  unsigned numbers;
};

/// Indexed by the format's number.
std::vector<BufferFormat> formatsOf(unsigned generation) {
  std::vector<BufferFormat> formats;
  for (unsigned number = 0; generation < 10 && number < 128; ++number)
    formats.push_back({&layouts[number % 16], number / 16});
  for (const Layout& layout : layouts)
    for (unsigned numbers = 0; generation >= 10 && numbers < std::size(numberNames); ++numbers)
      if (((generation == 10 ? layout.numbersOnGfx10 : layout.numbersOnGfx11) >> numbers & 1) != 0)
        formats.push_back({&layout, numbers});
  return formats;
}

bool isNamed(const BufferFormat& format, llvm::StringRef text, unsigned generation) {
  const llvm::StringRef numbers = numberNames[format.numbers];
  if (generation >= 10)
    return text == (format.layout == layouts ? "BUF_FMT_INVALID"
                                             : ("BUF_FMT_" + format.layout->name + "_" + numbers).str());
  llvm::StringRef layoutName = "8", numberName = "UNORM";
  for (llvm::StringRef part : llvm::split(text, ',')) {
    part = part.trim();
    if (part.consume_front("BUF_DATA_FORMAT_"))
      layoutName = part;
    else if (part.consume_front("BUF_NUM_FORMAT_"))
      numberName = part == "SNORM_OGL" ? "RESERVED_6" : part;
    else
      return false;
  }
  return layoutName == format.layout->name && numberName == numbers;
}

} // namespace

unsigned bufferFormatNamed(llvm::StringRef text, unsigned generation) {
  unsigned number = 1;
  if (text.empty() || !text.getAsInteger(0, number))
    return number;
  for (const auto [index, format] : llvm::enumerate(formatsOf(generation)))
    if (isNamed(format, text.trim("[] "), generation))
      return index;
  throw Unsupported("buffer format " + text.str());
}

TypedAccess::TypedAccess(Effects& effects, const BufferAccess& access, unsigned format)
    : effects_(effects), access_(access), format_(format) {
  if (const std::vector<BufferFormat> formats = formatsOf(access.generation); format < formats.size()) {
    components_ = formats[format].layout->components;
    componentBytes_ = formats[format].layout->componentBytes;
    numbers_ = formats[format].numbers;
  }
}

UnitRequest TypedAccess::requestFor(unsigned channel, bool isApart) const {
  UnitRequest request(effects_, access_.guard, isApart ? "component" : "typed");
  request.with(isApart ? componentBytes_ << 4 | numbers_ : format_ << 2 | channel)
      .with(access_.descriptor)
      .with(access_.offset + (isApart ? channel * componentBytes_ : 0))
      .with(access_.scalarOffset);
  return access_.index ? request.with(access_.index) : request;
}

Term TypedAccess::read(unsigned channel, unsigned width) const {
  return requestFor(channel, channel < components_).read(0, width);
}

void TypedAccess::write(unsigned channel, Term bits, Term poison) const {
  if (components_ == 0 || channel < components_)
    requestFor(channel, components_ != 0).write(0, bits, poison);
}

} // namespace wavecheck
