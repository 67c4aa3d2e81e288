#pragma once

#include "codegen/read/assembly.h"
#include "codegen/target/target.h"

namespace llvm {
class DataLayout;
class Function;
class Type;
} // namespace llvm

namespace wavecheck {

enum class Convention {
  Function, ///< The default convention, fastcc and coldcc.
  Graphics, ///< amdgpu_gfx.
  Shader,
  Kernel,
};

/// One 32-bit word that holds part of an argument or result.
struct AbiWord {
  enum class Kind { Sgpr, Vgpr, Stack, Kernarg };
  Kind kind = Kind::Vgpr;
  unsigned index = 0; ///< The register, or the word's number from the stack or kernarg pointer.

  bool operator==(const AbiWord&) const = default;
};

/// What lies around a piece in its word.
enum class Filling {
  Unspecified,
  Zeros,       ///< Up to the top of the word.
  ZerosInByte, ///< Up to the end of its last byte, as in memory.
  Sign,
  WidenedHalf, ///< These two travel as the f32 of the same value.
  WidenedBFloat,
};

inline bool isWidened(Filling filling) {
  return filling == Filling::WidenedHalf || filling == Filling::WidenedBFloat;
}

/// Bits `from` up of one element of a value, and where they travel.
struct Piece {
  unsigned element = 0;
  unsigned from = 0;
  unsigned width = 32;
  AbiWord location;
  unsigned shift = 0; ///< Of the piece in its word.
  Filling filling = Filling::Unspecified;
};

struct ArgumentLayout {
  std::vector<Piece> pieces; ///< None for a pixel shader's input that the hardware does not load.
  bool uniform = false;      ///< All lanes have the same value.
  /// For a byval or a kernel's byref pointer, which has no pieces: the word at which its pointee starts.
  std::optional<AbiWord> pointee;
};

/// What the caller or the hardware provides beside the arguments.
enum class Special {
  ScratchDescriptor,
  ImplicitBufferPointer,
  DispatchPointer,
  QueuePointer,
  KernargPointer,
  ImplicitArgPointer,
  DispatchId,
  PreloadedArguments,
  WorkGroupX,
  WorkGroupY,
  WorkGroupZ,
  PackedWorkGroupYZ,
  PlaceInCluster, ///< On gfx1250, where the work-group ids above are those of the cluster.
  WorkItemX,
  WorkItemY,
  WorkItemZ,
  PackedWorkItems,
  StackPointer,
  ReturnAddress,
};

/// Where one function finds its inputs and leaves its result.
struct Abi {
  Convention convention = Convention::Function;
  std::vector<ArgumentLayout> arguments;
  std::vector<Piece> result;
  /// Set if the result is too big for registers: a private pointer to the memory that takes it.
  std::optional<AbiWord> resultPointer;
  std::vector<std::pair<Special, Register>> specials;
  unsigned stackWords = 0;
  unsigned implicitArgOffset = 0; ///< In a kernel's arguments.
  unsigned firstPreloadedWord = 0;
  unsigned workItemDimensions = 3; ///< The ids beyond these read as zero where they are packed.
  bool scalesStackPointer = true;  ///< By the wave size, as scratch through a buffer needs.
  std::optional<uint32_t> mode;    ///< MODE on entry, where the kernel's descriptor sets it.
  unsigned ldsBytes = 0;           ///< What the descriptor reserves.
  /// The SGPRs from which an entry point sets up its scratch memory.
  std::optional<unsigned> scratchWaveOffset;
  std::optional<unsigned> flatScratchInit;

  bool isEntryPoint() const { return convention == Convention::Shader || convention == Convention::Kernel; }
};

/// Applies the calling convention to a signature. `code` gives only what the hardware or the loader would
/// read: the kernel descriptor and the program registers. Throws Unsupported.
Abi describeAbi(const llvm::Function& function, const Target& target, const MachineFunction& code);

/// Whether a function must return with this one register as it found it in the active lanes. The inactive
/// lanes of vector registers, EXEC and MODE are always kept.
bool isCalleeSaved(const Abi& abi, const Target& target, const Register& reg);

/// From GFX9, hull and geometry shaders begin with eight SGPRs that the hardware fills.
bool isMergedShader(const llvm::Function& function, const Target& target);

/// An integer, float or pointer within a value.
struct Leaf {
  llvm::Type* type = nullptr;
  unsigned width = 0;
  uint64_t bitOffset = 0; ///< In memory.
};

/// A type's vector elements and aggregate members, in the order by which pieces number them.
std::vector<Leaf> leavesOf(llvm::Type* type, const llvm::DataLayout& layout);

} // namespace wavecheck
