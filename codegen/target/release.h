#pragma once

#include "codegen/target/target.h"

// All that depends on the release of LLVM under test. LLVM's main branch counts as the release that it will
// become.
namespace wavecheck {

/// Each change, and the first release that has it.
enum class Change : unsigned {
  // Calling conventions.
  GraphicsCalleesSaveLowSgprs = 14,
  CalleesSaveReturnAddress = 15,
  ResultsRespectRegisterBudget = 17, ///< SelectionDAG keeps a result out of registers that it may not use.
  BFloatTravelsAsItself = 18,        ///< Before, SelectionDAG passed it as a float.
  FunctionsTakeSgprArguments = 18,
  SgprArgumentsFollowInputs = 19, ///< Release 18 alone gave them other registers.
  AttributesNameInputs = 19,      ///< Before, llc itself inferred which inputs a function does without.
  PreloadHasPrologue = 19,        ///< For firmware that does not preload a kernel's arguments.
  QueuePointerInEveryCodeObject = 20,
  CallsFlushSgprHazards = 20,
  CalleeSavedSgprsAreStriped = 21,
  SmallRegisterLimitIsRaised = 22,       ///< Before, it was ignored.
  HalvesTravelPackedOnGfx6 = 23,         ///< 16-bit values travel on GFX6 and GFX7 as they do on GFX8.
  ShadersReturnBFloatPairsAsFloats = 23, ///< But on GFX6 and GFX7, every bfloat as an integer.

  // Code objects.
  ModuleStatesCodeObjectVersion = 17,
  CodeObject5IsDefault = 18,
  CodeObject6IsDefault = 20,
  NoProcessorStatesNoIeeeMode = 23, ///< Without -mcpu, the bits for IEEE and DX10 mode are never set.
  TargetIdNamesEnvironment = 23,    ///< `amdgcn-amd-amdhsa-unknown-gfx900`

  // The meaning of IR, and of flags.
  ImageOperandsAreKept = 16, ///< Before, addresses were padded, and a constant level changed the operation.
  MinNumOrdersZeros = 21,
  PointersCompareByAddress = 22,
  FenceTagIsSynchronizeAs = 22, ///< Before, `amdgpu-as`.
  NszFreesOnlyOperands = 23,
  FloatAttributesAreIgnored = 23, ///< See formerFloatAttributes.
  UniformGroupsByPresence = 23,   ///< Of "uniform-work-group-size", whatever its value.
  SplitGroupsByAttribute = 23,    ///< "amdgpu-tg-split", and not the feature tgsplit.
  SettingsByModuleFlags = 24,     ///< amdgpu.xnack and amdgpu.sramecc, and not features.
  AtomicDenormalMetadata = 24,    ///< !atomic.ignore.denormal.mode. Its old name is still read.
  FpContractFlagIsIgnored = 24,

  // The memory model's code sequences.
  Gfx12AccessesHaveScopes = 19,
  GroupReleaseWaitsInCuMode = 22,
  ReleaseWaitsForFills = 22,
  SourceWaitsForFills = 23, ///< There are loads to LDS that the source must wait for by itself.

  // What llc reads.
  OpaquePointers = 15,
  IsFpClass = 16,
  BFloatArithmetic = 16,
  Ldexp = 17,
  DisjointOr = 18,
  SplatConstants = 18,
  ThreeWayCompare = 19,
  MinimumAndMaximum = 19,
  WideIntegerExpansions = 19, ///< Division, and conversion to and from floats, of over 64 bits.
  MinimumNumAndMaximumNum = 20,
  DenormalFpEnv = 23, ///< The strings that it replaces are ignored in text, and upgraded in bitcode.
  NewerSyntax = 23,   ///< Literals, byte types, flags on conversions, and all that is listed below.
};

constexpr bool hasChange(unsigned release, Change change) { return release >= static_cast<unsigned>(change); }
inline bool hasChange(const Target& target, Change change) { return hasChange(target.llvmRelease, change); }

inline constexpr std::string_view formerFloatAttributes[] = {"no-nans-fp-math", "no-infs-fp-math",
                                                             "unsafe-fp-math", "approx-func-fp-math"};

// What later releases write, and LLVM 22 does not read.

/// Attributes that can be left out, since they have no bearing on what a function must compute.
inline constexpr std::string_view idleNewerAttributes[] = {"flatten", "nofreeobj", "noipa", "nooutline",
                                                           "prefalign"};
/// The same for the keys of a function in MIR.
inline constexpr std::string_view idleNewerMirKeys[] = {"framePointerPolicy", "minNumAGPRs"};
/// Keys of MIR that later releases do not read.
inline constexpr std::string_view formerMirKeys[] = {"noSignedZerosFPMath"};

struct Renaming {
  std::string_view former;
  std::string_view newer;
};
inline constexpr Renaming renamedOpcodes[] = {{"G_CTLZ_ZERO_UNDEF", "G_CTLZ_ZERO_POISON"},
                                              {"G_CTTZ_ZERO_UNDEF", "G_CTTZ_ZERO_POISON"}};
inline constexpr Renaming renamedDenormalModes[] = {{"ieee", "ieee"},
                                                    {"preserve-sign", "preservesign"},
                                                    {"positive-zero", "positivezero"},
                                                    {"dynamic", "dynamic"}};
inline constexpr Renaming atomicDenormalMetadata = {"amdgpu.ignore.denormal.mode",
                                                    "atomic.ignore.denormal.mode"};

/// Intrinsics that have a meaning here. Each takes two integers of the type of its result.
inline constexpr std::string_view modelledNewerIntrinsics[] = {"llvm.pdep", "llvm.pext", "llvm.smulh",
                                                               "llvm.umulh"};

/// Which of them a function's name, with its type, stands for; or nothing.
constexpr std::string_view modelledNewerIntrinsic(std::string_view name) {
  for (std::string_view base : modelledNewerIntrinsics)
    if (name.substr(0, name.rfind('.')) == base)
      return base;
  return {};
}

/// The starts of words that have no counterpart. Each costs the function that uses it. With a later llc to
/// tell it from a mistake, so does anything else that LLVM 22 cannot read.
// clang-format off
inline constexpr std::string_view unmatchedNewerWords[] = {
    "bitextract", "bitinsert", "elementwise", "fmaximumnum", "fminimumnum",
    "@llvm.amdgcn.asyncmark", "@llvm.amdgcn.av.", "@llvm.amdgcn.global.load.async.lds",
    "@llvm.amdgcn.load.async.", "@llvm.amdgcn.make.buffer.rsrc.p", "@llvm.amdgcn.permlane.",
    "@llvm.amdgcn.raw.buffer.load.async.", "@llvm.amdgcn.raw.ptr.buffer.load.async.", "@llvm.amdgcn.s.alloc.vgpr",
    "@llvm.amdgcn.s.prefetch.inst", "@llvm.amdgcn.s.wait.event", "@llvm.amdgcn.struct.buffer.load.async.",
    "@llvm.amdgcn.struct.ptr.buffer.load.async.", "@llvm.amdgcn.tensor.", "@llvm.amdgcn.wait.asyncmark",
    "@llvm.amdgcn.wmma.f64", "@llvm.clear_cache.", "@llvm.convert.from.arbitrary.fp",
    "@llvm.convert.to.arbitrary.fp", "@llvm.masked.sdiv", "@llvm.masked.srem", "@llvm.masked.udiv",
    "@llvm.masked.urem", "@llvm.pdep", "@llvm.pext", "@llvm.returnaddress.", "@llvm.smulh", "@llvm.umulh",
    "@llvm.vector.reduce.fmaximumnum", "@llvm.vector.reduce.fminimumnum",
    "G_AMDGPU_FLAT_LOAD_MONITOR", "G_AMDGPU_FMAX3", "G_AMDGPU_FMAXIMUM3", "G_AMDGPU_FMIN3", "G_AMDGPU_FMINIMUM3",
    "G_AMDGPU_GLOBAL_LOAD_MONITOR", "G_AMDGPU_SMAX3", "G_AMDGPU_SMIN3", "G_AMDGPU_SPONENTRY", "G_AMDGPU_UMAX3",
    "G_AMDGPU_UMIN3", "G_ATOMICRMW_FMAXIMUMNUM", "G_ATOMICRMW_FMINIMUMNUM", "G_FPEXTLOAD", "G_FPTRUNCSTORE",
    "G_MEMSET_INLINE", "G_STRICT_FCMP",
};
// clang-format on

} // namespace wavecheck
