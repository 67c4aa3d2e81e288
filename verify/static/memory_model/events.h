#pragma once

#include "verify/static/memory_model/caches.h"
#include "verify/static/origins.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/AtomicOrdering.h>

#include <memory>

namespace llvm {
class Function;
class Instruction;
class Value;
} // namespace llvm

// What a function's IR asks of the memory model.
namespace wavecheck::memory_model {

/// A set of kinds of operation, by which an order says what it is about.
using Traffic = uint8_t;
namespace traffic {
constexpr Traffic loads = 1; ///< Of global memory, as are stores. An atomic is both.
constexpr Traffic stores = 2;
constexpr Traffic lds = 4;
constexpr Traffic ldsFills = 8; ///< Loads from global memory straight into LDS.
constexpr Traffic barriers = 16;
constexpr Traffic calls = 32;
constexpr Traffic all = 63;
} // namespace traffic

/// What runs in some part of the source.
struct Mixture {
  Traffic kinds = 0;
  Origins loaded = 0; ///< The addresses of its loads from global memory.
  Origins stored = 0;
  using Members = llvm::SmallPtrSet<const llvm::Instruction*, 8>;
  std::shared_ptr<Members> members; ///< Copies share them. Null if there are none, or too many to list.

  void add(const llvm::Instruction& instruction, Traffic traffic, Origins addresses) {
    if (!members)
      members = std::make_shared<Members>();
    members->insert(&instruction);
    kinds |= traffic;
    loaded |= traffic & traffic::loads ? addresses : 0;
    stored |= traffic & traffic::stores ? addresses : 0;
  }
};

/// A release, which holds before an event, or an acquire, which holds after it.
struct Order {
  const llvm::Instruction* cause = nullptr; ///< The event itself, or a fence.
  Scope scope = Scope::Wave;
  bool ordersGlobal = true;
  bool ordersLds =
      true; ///< Against global memory and barriers. Among themselves, LDS accesses keep their order.
  bool writesBack = true;
  /// What may run between the fence and the event, and so cannot be told from what the fence is about.
  Mixture between;
};
using Orders = llvm::SmallVector<Order, 1>;

enum class EventKind : uint8_t {
  Load,
  Store,
  Atomic, ///< A read-modify-write.
  Arrive, ///< At a barrier. Before GFX12 it is the whole barrier.
  Depart,
  Call,
  Fence, ///< One that could be tied to no other event. It stands for its cache instructions.
};

/// Something in the source that instructions must stand for.
struct Event {
  const llvm::Instruction* instruction = nullptr;
  EventKind kind = EventKind::Load;
  bool mayBeGlobal = false;
  bool mayBeLds = false;
  /// What its address is made from. With origin::untraced, it may be anything.
  Origins origins = origin::untraced;
  unsigned bytes = 0; ///< The least that one instruction must cover.
  Scope coherence = Scope::Wave;
  bool isVolatile = false; ///< And not atomic.
  bool mayBeLoad = false;  ///< An atomic that changes nothing.
  bool isInLoop = false;
  enum class Presence : uint8_t { Sure, UnlessFolded, Optional } presence = Presence::Sure;
  Orders releases;
  Orders acquires;
  /// The bytes that plain stores just before it write through the same argument, which takes instructions
  /// too.
  unsigned storedBefore = 0;
  std::optional<size_t> dominator; ///< The last event that runs before it on every path.
};

/// An access that asks for nothing, and so could be any instruction of its kind.
struct PlainAccess {
  bool loads = false;
  bool stores = false;
  bool isAnything = false; ///< An intrinsic or an inlined call, which may be an atomic or a barrier too.
  bool mayBeGlobal = false;
  bool mayBeLds = false;
  Origins origins = origin::untraced;

  auto operator<=>(const PlainAccess&) const = default;
};

struct SourceEvents {
  std::vector<Event> events; ///< Each comes after its dominator.
  std::vector<PlainAccess> plain;
  Orders afterEntry;
  Orders beforeExit;
  Origins constants = 0; ///< The addresses of loads that may move across any fence.
  Mixture notVolatile;
  bool hasOpaqueCode = false;    ///< Inline assembly or an inlined callee, which may hold barriers and calls.
  bool hasBufferAtomics = false; ///< On GFX12, whose scope is taken on trust.
  bool mayEndEarly = false;      ///< By a trap or a kill.
  bool isPartlyChecked = false;  ///< Some fence or inlined callee is not held to all that it asks.
  bool hasInlinedOrder = false;  ///< An inlined callee asks for order.
  bool hasLooseFence = false;    ///< One that may be skipped is tied to no access, barrier or call.
};

/// Whether it has an atomic, a fence or a volatile access. Barriers ask for nothing by themselves.
bool asksForOrder(const llvm::Function& source);

/// Which fences are tied to the events beside them. The backend adds paths that no lane takes, so right code
/// may seem to skip the others.
enum class Tying : uint8_t { WhereSurelyPassed, Everywhere };

/// `code` tells which calls were inlined.
SourceEvents eventsOf(const llvm::Function& source, const DescribedCode& code, Tying tying);

/// What a pointer may be an offset from.
llvm::SmallVector<const llvm::Value*, 4> objectsOf(const llvm::Value& pointer);
/// The scope of an atomic or a fence, as the source names it.
Scope scopeOf(const llvm::Instruction& instruction);
llvm::AtomicOrdering orderingOf(const llvm::Instruction& access);
/// The arguments that a pointer is an offset from, or origin::untraced.
Origins originsOf(const llvm::Value& pointer);
/// Whether a load reads what nothing writes while the kernel runs.
bool readsConstant(const llvm::Instruction& load, const llvm::Value& pointer);
/// The names that the code uses. A callee that is not among them was inlined.
llvm::StringSet<> symbolsIn(const MachineFunction& code);
/// As in "`fence acquire`".
std::string quote(const llvm::Instruction& instruction);

} // namespace wavecheck::memory_model
