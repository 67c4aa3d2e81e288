#pragma once

#include "semantics/isa/description.h"
#include "verify/static/origins.h"

// A function and those that it calls, as one graph of described instructions.
namespace wavecheck::hazards {

/// The counters of s_waitcnt_depctr, each as the bits of its field.
enum class Dependency : uint16_t {
  SaluWrite = 0x0001,     ///< sa_sdst
  ValuVccWrite = 0x0002,  ///< va_vcc
  MemorySource = 0x001c,  ///< vm_vsrc
  ValuSgprWrite = 0x0e00, ///< va_sdst
  ValuVgprWrite = 0xf000, ///< va_vdst
};

/// The bits that s_setreg or s_getreg names.
struct HardwareField {
  std::string name; ///< Such as `MODE`, without prefixes.
  unsigned offset = 0;
  unsigned width = 32;
};

constexpr int releaseMessage = 3; ///< MSG_DEALLOC_VGPRS, from GFX11 on.

using SiteIndex = uint32_t;
constexpr SiteIndex noSite = ~0U;

/// One instruction in its place in the graph.
struct Site : Description {
  const Instruction* instruction = nullptr;
  const Opcode* opcode = nullptr; ///< The same for two instructions only if their mnemonics are.
  unsigned function = 0;          ///< Its index in LinkedCode::functions.
  bool isReached = false;
  bool isInCalledFunction = false;
  bool isReturn = false;
  bool isSgemm = false;         ///< An MFMA on f32, from CDNA 3 on.
  bool endsLdsNoOps = false;    ///< It ends a run of ds_nop that makes GFX12 forget which SGPRs were read.
  bool callsUnfollowed = false; ///< Its callee is at hand, but cannot be followed.
  bool callsUnknown = false;    ///< It may lead to other code than its `callees`.
  uint8_t waitStates = 1;
  uint8_t passes = 0;             ///< Of four cycles each, for an MFMA.
  uint16_t dependencies = 0xffff; ///< What it waits for, as s_waitcnt_depctr encodes that.
  llvm::SmallVector<SiteIndex, 2> next;
  llvm::SmallVector<SiteIndex, 1> callees; ///< Where a call or a tail call may lead, in code at hand.

  /// Whether it waits until a counter is 0.
  bool drains(Dependency counter) const { return (dependencies & static_cast<uint16_t>(counter)) == 0; }
  bool drains(Counter counter) const { return waits[static_cast<size_t>(counter)] == 0; }
  /// A call, a tail call or a return.
  bool leaves() const {
    return branching == Branching::Call || (branching == Branching::SetPc && next.empty());
  }
  bool releasesVgprs() const;
  HardwareField hardwareField() const;
  /// Of s_clause: how many of the next instructions it covers.
  unsigned clauseLength() const;
};

/// The bits of a number that no inline constant gives, when it is taken as a word.
std::optional<uint64_t> literalOf(const Operand& operand);

struct LinkedFunction {
  const MachineFunction* code = nullptr;
  SiteIndex begin = 0;
  SiteIndex end = 0;
  std::vector<SiteIndex> continuations; ///< Where its returns may lead.
  unsigned vgprs = 0;                   ///< One more than the highest that it names.
  std::map<size_t, Callees> calls;
};

/// Near is each direct callee, and as many of theirs as keep the time linear if every function is a root.
enum class CalleeDepth { Near, All };

class LinkedCode {
public:
  /// `isCalled` is judged from the code if it is unset. Throws Unsupported, for the root alone.
  LinkedCode(const Assembly& assembly, const MachineFunction& root, const Target& target,
             std::optional<bool> isCalled, CalleeDepth depth);

  const Target& target;
  std::vector<Site> sites;
  std::vector<LinkedFunction> functions; ///< The root comes first.
  std::optional<std::string> refusal;    ///< Why the first callee that is left out cannot be followed.
  bool isCutShort = false;               ///< A callee is left out for its depth.

private:
  void append(const Assembly& assembly, const MachineFunction& code, std::optional<bool> isCalled);
  bool appendCallee(const Assembly& assembly, const MachineFunction& code);
  void findContinuations();
  void markReached(SiteIndex entry);
};

} // namespace wavecheck::hazards
