#include "codegen/abi/abi.h"

#include "codegen/abi/abi_entry.h"
#include "codegen/abi/chain.h"
#include "codegen/abi/register_budget.h"
#include "codegen/target/release.h"
#include "support/errors.h"

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Module.h>

namespace wavecheck {
namespace {

using Kind = AbiWord::Kind;

constexpr unsigned bufferFatPointerSpace = 7;
constexpr uint64_t largestValueBytes = 1 << 16;

/// What one register carries, before it is known which register that is.
struct Part {
  llvm::SmallVector<Piece, 2> pieces;
  bool isFloat = false;   ///< A shader returns floats in VGPRs and all else in SGPRs.
  bool isBoolean = false; ///< A lone i1.
  bool startsValue = true;
};

Convention conventionOf(const llvm::Function& function) {
  namespace cc = llvm::CallingConv;
  switch (function.getCallingConv()) {
  case cc::C:
  case cc::Fast:
  case cc::Cold: return Convention::Function;
  case cc::AMDGPU_Gfx: return Convention::Graphics;
  case cc::AMDGPU_KERNEL:
  case cc::SPIR_KERNEL: return Convention::Kernel;
  case cc::AMDGPU_VS:
  case cc::AMDGPU_GS:
  case cc::AMDGPU_PS:
  case cc::AMDGPU_CS:
  case cc::AMDGPU_HS:
  case cc::AMDGPU_ES:
  case cc::AMDGPU_LS:
  case cc::AMDGPU_CS_Chain:
  case cc::AMDGPU_CS_ChainPreserve: return Convention::Shader;
  default: throw Unsupported("calling convention " + std::to_string(function.getCallingConv()));
  }
}

bool isFatPointer(const llvm::Type* type) {
  return type->isPointerTy() && type->getPointerAddressSpace() == bufferFatPointerSpace;
}

/// Calls `visit` with each scalar or vector in a type and its offset in bits.
void forEachMember(llvm::Type* type, uint64_t offset, const llvm::DataLayout& layout,
                   llvm::function_ref<void(llvm::Type*, uint64_t)> visit) {
  if (type->isVoidTy())
    return;
  if (!type->isSized() || type->isScalableTy() || type->isTargetExtTy())
    throw Unsupported("argument or result of an opaque type");
  if (layout.getTypeAllocSize(type) > largestValueBytes)
    throw Unsupported("argument or result over 64 KiB");
  if (auto* record = llvm::dyn_cast<llvm::StructType>(type)) {
    for (unsigned i = 0; i < record->getNumElements(); ++i)
      forEachMember(record->getElementType(i),
                    offset + layout.getStructLayout(record)->getElementOffsetInBits(i), layout, visit);
  } else if (type->isArrayTy()) {
    const uint64_t stride = layout.getTypeAllocSizeInBits(type->getArrayElementType());
    for (uint64_t i = 0; stride != 0 && i < type->getArrayNumElements(); ++i)
      forEachMember(type->getArrayElementType(), offset + i * stride, layout, visit);
  } else {
    visit(type, offset);
  }
}

unsigned elementCount(llvm::Type* type) {
  auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

/// Splits values into registers, as the selector in use does.
class Splitter {
public:
  Splitter(const Target& target, const llvm::DataLayout& layout) : target_(target), layout_(layout) {}

  std::vector<Part> split(llvm::Type* type, llvm::AttributeSet attributes) const {
    Filling filling = Filling::Unspecified;
    if (type->isIntegerTy() && attributes.hasAttribute(llvm::Attribute::ZExt))
      filling = Filling::Zeros;
    if (type->isIntegerTy() && attributes.hasAttribute(llvm::Attribute::SExt))
      filling = Filling::Sign;
    std::vector<Part> parts;
    unsigned element = 0;
    forEachMember(type, 0, layout_, [&](llvm::Type* member, uint64_t) {
      const size_t first = parts.size();
      splitMember(member, element, filling, parts);
      for (size_t i = first + 1; i < parts.size(); ++i)
        parts[i].startsValue = false;
      element += elementCount(member);
    });
    return parts;
  }

private:
  bool has16BitInstructions() const { return target_.generation >= Generation::Gfx8; }
  bool has16BitRegisters() const {
    return has16BitInstructions() || hasChange(target_, Change::HalvesTravelPackedOnGfx6);
  }

  bool widens(llvm::Type* scalar) const {
    if (target_.globalISel)
      return false;
    return scalar->is16bitFPTy() &&
           (!has16BitRegisters() ||
            (scalar->isBFloatTy() && !hasChange(target_, Change::BFloatTravelsAsItself)));
  }

  bool travelsAsInteger(llvm::Type* scalar, bool packed) const {
    return scalar->isBFloatTy() &&
           (hasChange(target_, Change::ShadersReturnBFloatPairsAsFloats) ? !has16BitInstructions() : packed);
  }

  void splitMember(llvm::Type* member, unsigned first, Filling filling, std::vector<Part>& parts) const {
    llvm::Type* scalar = member->getScalarType();
    const unsigned width = layout_.getTypeSizeInBits(scalar);
    const bool packed = member->isVectorTy() && width == 16 && has16BitRegisters();
    if (packed && widens(scalar))
      throw Unsupported("bfloat vector as an argument or result before release 18");
    if (member->isVectorTy() && isFatPointer(scalar))
      throw Unsupported("vector of buffer fat pointers as an argument or result");
    if (widens(scalar))
      filling = scalar->isHalfTy() ? Filling::WidenedHalf : Filling::WidenedBFloat;
    const bool isFloat = scalar->isFloatingPointTy() && width <= 32 && !travelsAsInteger(scalar, packed);
    for (unsigned i = 0; i < elementCount(member); ++i) {
      if (packed && i % 2 == 1) {
        parts.back().pieces.push_back({.element = first + i, .width = 16, .shift = 16});
        continue;
      }
      for (unsigned from = 0; from < width; from += 32) {
        // A fat pointer's offset is its lowest word, but travels after the descriptor.
        const Piece piece{.element = first + i,
                          .from = isFatPointer(scalar) ? (from + 32) % width : from,
                          .width = std::min(32U, width - from),
                          .filling = filling};
        parts.push_back({{piece}, isFloat, member->isIntegerTy(1)});
      }
    }
  }

  const Target& target_;
  const llvm::DataLayout& layout_;
};

void assign(const Part& part, AbiWord location, std::vector<Piece>& pieces) {
  for (Piece piece : part.pieces) {
    piece.location = location;
    pieces.push_back(piece);
  }
}

unsigned resultRegisters(const Abi& abi, const llvm::Function& function, const Target& target) {
  const unsigned most = abi.convention == Convention::Graphics ? 136 : 32;
  return target.globalISel || !hasChange(target, Change::ResultsRespectRegisterBudget)
             ? most
             : std::min(most, vgprBudget(function, target));
}

void layOutResult(Abi& abi, const std::vector<Part>& parts, unsigned registers) {
  const bool isShader = abi.convention == Convention::Shader;
  if (!isShader && parts.size() > registers) {
    abi.resultPointer = AbiWord{Kind::Vgpr, 0};
    return;
  }
  unsigned sgprs = 0;
  unsigned vgprs = 0;
  for (const Part& part : parts)
    assign(part, isShader && !part.isFloat ? AbiWord{Kind::Sgpr, sgprs++} : AbiWord{Kind::Vgpr, vgprs++},
           abi.result);
  if (sgprs > 44 || vgprs > 136)
    throw Unsupported("shader result too big for its registers");
}

/// Hands out argument registers and stack words in order.
class Allocator {
public:
  Allocator(Abi& abi, const Target& target, SgprSet taken, bool isChained)
      : abi_(abi), target_(target), taken_(taken), isChained_(isChained), vgpr_(isChained ? chain::firstVgpr
                                                                                : abi.resultPointer ? 1
                                                                                                    : 0) {}

  void skipVgprs(unsigned count) { vgpr_ += count; }

  bool usesSgprs() const {
    return abi_.convention != Convention::Function || hasChange(target_, Change::FunctionsTakeSgprArguments);
  }

  AbiWord next(const Part& part, bool inReg) {
    const Convention convention = abi_.convention;
    if (convention == Convention::Graphics && part.isBoolean)
      return onStack(1, 1);
    if (inReg && usesSgprs()) {
      if (convention == Convention::Function && !hasChange(target_, Change::SgprArgumentsFollowInputs))
        throw Unsupported("inreg argument in release 18");
      const unsigned end = isChained_ ? chain::sgprEnd : convention == Convention::Shader ? 44 : 30;
      for (unsigned index = convention == Convention::Graphics ? 4 : 0; index < end; ++index)
        if (!taken_[index]) {
          taken_.set(index);
          return {Kind::Sgpr, index};
        }
      if (convention != Convention::Function)
        return onStack(1, 1);
    }
    const unsigned end = isChained_                           ? chain::vgprEnd
                         : convention == Convention::Shader   ? 136
                         : convention == Convention::Graphics ? 32
                                                              : 31;
    return vgpr_ < end ? AbiWord{Kind::Vgpr, vgpr_++} : onStack(1, 1);
  }

  AbiWord onStack(uint64_t words, uint64_t alignment) {
    if (abi_.convention == Convention::Shader)
      throw Unsupported("shader arguments too big for their registers");
    const uint64_t index = llvm::alignTo(abi_.stackWords, alignment);
    if ((index + words) * 4 > largestValueBytes)
      throw Unsupported("stack arguments over 64 KiB");
    abi_.stackWords = index + words;
    return {Kind::Stack, unsigned(index)};
  }

private:
  Abi& abi_;
  const Target& target_;
  SgprSet taken_;
  bool isChained_;
  unsigned vgpr_;
};

/// Which of a pixel shader's first sixteen vector inputs have registers: SPI_PS_INPUT_ADDR.
class PixelInputs {
public:
  PixelInputs(const llvm::Function& function, const MachineFunction& code, const Splitter& splitter) {
    mask_ = function.getFnAttributeAsParsedInteger("InitialPSInputAddr");
    unsigned input = 0;
    for (const llvm::Argument& argument : function.args())
      for (const Part& part : splitter.split(argument.getType(), {}))
        if (!argument.hasInRegAttr() && part.startsValue && input < count)
          mask_ |= unsigned(!argument.use_empty()) << input++;
    // The hardware hangs without an interpolation mode, so the compiler enables the first as a dummy.
    hasDummy_ = lacksInterpolation(mask_);
    enabled_ = settingOf(code, "config.0x286cc").value_or(settingOf(code, "pal.ps_input_ena").value_or(-1));
    // Passes may find an input unused after all. A set first bit is then the dummy, or a real input.
    if (const std::optional<int64_t> stated = settingOf(code, "config.0x286d0")) {
      hasDummy_ = (*stated & 1) != 0 && hasDummy_;
      mask_ = (*stated & ~1U) | (*stated & mask_ & 1);
    } else if (const std::optional<int64_t> shared = settingOf(code, "pal.ps_input_addr")) {
      // PAL has one register for all of a file's pixel shaders, so only a clear bit says anything of this
      // one.
      mask_ &= *shared;
      hasDummy_ = lacksInterpolation(mask_);
    }
  }

  /// Whether the part that was last asked about is given its value. If not, its register is left as it is.
  bool isEnabled() const { return next_ > count || (enabled_ >> (next_ - 1) & 1) != 0; }

  bool hasDummy() const { return hasDummy_; }

  /// Whether the next part, in the order of the signature, is loaded.
  bool loads(const Part& part) {
    next_ += part.startsValue;
    return next_ > count || (mask_ >> (next_ - 1) & 1) != 0;
  }

private:
  static constexpr unsigned count = 16;
  static bool lacksInterpolation(unsigned mask) { return (mask & 0x7f) == 0 || (mask & 0x80f) == 0x800; }

  unsigned mask_ = 0;
  unsigned enabled_ = 0; ///< SPI_PS_INPUT_ENA.
  unsigned next_ = 0;
  bool hasDummy_ = false;
};

void layOutArguments(Abi& abi, const llvm::Function& function, const Splitter& splitter, Allocator allocator,
                     std::optional<PixelInputs> pixelInputs) {
  const llvm::DataLayout& layout = function.getDataLayout();
  if (pixelInputs && pixelInputs->hasDummy())
    allocator.skipVgprs(2);
  for (const llvm::Argument& argument : function.args()) {
    ArgumentLayout& placed = abi.arguments.emplace_back();
    placed.uniform = argument.hasInRegAttr();
    if (argument.hasByValAttr()) {
      if (abi.convention != Convention::Function)
        throw Unsupported("byval argument of a graphics function");
      llvm::Type* type = argument.getParamByValType();
      const uint64_t alignment = argument.getParamAlign().value_or(layout.getABITypeAlign(type)).value();
      placed.pointee =
          allocator.onStack(std::max<uint64_t>(1, llvm::divideCeil(layout.getTypeAllocSize(type), 4)),
                            llvm::divideCeil(alignment, 4));
      continue;
    }
    for (const Part& part : splitter.split(argument.getType(), argument.getAttributes()))
      if (const bool isPixelInput = pixelInputs && !placed.uniform; !isPixelInput || pixelInputs->loads(part))
        if (const AbiWord word = allocator.next(part, placed.uniform);
            !isPixelInput || pixelInputs->isEnabled())
          assign(part, word, placed.pieces);
  }
}

/// The pieces of a value that lies in a kernel's arguments at `offset`.
std::vector<Piece> piecesInMemory(llvm::Type* type, uint64_t offset, const llvm::DataLayout& layout) {
  std::vector<Piece> pieces;
  unsigned element = 0;
  forEachMember(type, offset * 8, layout, [&](llvm::Type* member, uint64_t position) {
    const unsigned width = layout.getTypeSizeInBits(member->getScalarType());
    for (unsigned i = 0; i < elementCount(member); ++i, ++element)
      for (unsigned from = 0; from < width;) {
        const unsigned shift = position % 32;
        const unsigned taken = std::min(32 - shift, width - from);
        pieces.push_back({element, from, taken, {Kind::Kernarg, unsigned(position / 32)}, shift});
        from += taken;
        position += taken;
      }
    pieces.back().filling = Filling::ZerosInByte;
  });
  return pieces;
}

void layOutKernelArguments(Abi& abi, const llvm::Function& function, const Target& target) {
  const llvm::DataLayout& layout = function.getDataLayout();
  // Without an operating system, nine words of grid sizes come first.
  const uint64_t start = target.os == OperatingSystem::None ? 36 : 0;
  uint64_t size = 0;
  for (const llvm::Argument& argument : function.args()) {
    if (argument.hasAttribute("amdgpu-hidden-argument"))
      throw Unsupported("hidden kernel argument");
    const bool byRef = argument.hasByRefAttr();
    llvm::Type* type = byRef ? argument.getParamByRefType() : argument.getType();
    const uint64_t offset = llvm::alignTo(
        size, layout.getValueOrABITypeAlignment(byRef ? argument.getParamAlign() : std::nullopt, type));
    size = offset + layout.getTypeAllocSize(type);
    if (size > largestValueBytes)
      throw Unsupported("kernel arguments over 64 KiB");
    if (byRef && offset % 4 != 0)
      throw Unsupported("byref argument that is not aligned to a word");
    ArgumentLayout& placed = abi.arguments.emplace_back(ArgumentLayout{.uniform = true});
    if (byRef)
      placed.pointee = AbiWord{Kind::Kernarg, unsigned(start + offset) / 4};
    else
      placed.pieces = piecesInMemory(type, start + offset, layout);
  }
  abi.implicitArgOffset = start + llvm::alignTo(size, target.os == OperatingSystem::Hsa ? 8 : 4);
}

unsigned firstFreeSgpr(const Abi& abi, const SgprSet& taken) {
  unsigned next = taken.count();
  for (const ArgumentLayout& argument : abi.arguments)
    for (const Piece& piece : argument.pieces)
      if (piece.location.kind == AbiWord::Kind::Sgpr)
        next = std::max(next, piece.location.index + 1);
  return next;
}

} // namespace

std::vector<Leaf> leavesOf(llvm::Type* type, const llvm::DataLayout& layout) {
  std::vector<Leaf> leaves;
  forEachMember(type, 0, layout, [&](llvm::Type* member, uint64_t offset) {
    const unsigned width = layout.getTypeSizeInBits(member->getScalarType());
    for (unsigned i = 0; i < elementCount(member); ++i)
      leaves.push_back({member->getScalarType(), width, offset + uint64_t{i} * width});
  });
  return leaves;
}

Abi describeAbi(const llvm::Function& function, const Target& target, const MachineFunction& code) {
  if (function.isVarArg())
    throw Unsupported("variadic function");
  Abi abi{.convention = conventionOf(function)};
  const SgprSet taken = describeEntry(abi, function, target, code);
  if (abi.convention == Convention::Kernel) {
    layOutKernelArguments(abi, function, target);
    return abi;
  }
  const Splitter splitter(target, function.getDataLayout());
  layOutResult(abi, splitter.split(function.getReturnType(), function.getAttributes().getRetAttrs()),
               resultRegisters(abi, function, target));
  std::optional<PixelInputs> pixelInputs;
  if (function.getCallingConv() == llvm::CallingConv::AMDGPU_PS)
    pixelInputs.emplace(function, code, splitter);
  layOutArguments(abi, function, splitter, Allocator(abi, target, taken, isChained(function)), pixelInputs);
  if (abi.convention == Convention::Shader && !isChained(function))
    abi.scratchWaveOffset = isMergedShader(function, target) ? 5 : firstFreeSgpr(abi, taken);
  return abi;
}

} // namespace wavecheck
