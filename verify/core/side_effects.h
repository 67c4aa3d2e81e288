#pragma once

#include "semantics/state/effects.h"

#include <llvm/ADT/DenseMap.h>

#include <optional>
#include <set>

namespace wavecheck {

enum class Side : uint8_t { Source, Target };

/// The bytes around a source access that the target may read: its aligned block.
inline unsigned readableBlock(const Access& access) {
  return std::clamp(std::max(access.alignment, access.baseAlignment), 4U, 4096U);
}
/// It may also read between two accesses that are at most this far apart, since no page fits there.
constexpr unsigned readableGap = 64;

/// An address as a term and a constant. The base is zero for a constant address.
struct Location {
  Term base;
  int64_t offset = 0;
};

Location locate(Term address);
/// The operands of a tree of additions.
std::vector<Term> summandsOf(Term sum);

/// The rules of memory that testing and proof share: segments, the source's objects, and what makes an
/// access undefined. Subclasses keep the ordinary memory.
class SideEffects : public Effects {
public:
  SideEffects(const Launch& launch, Side side);

  /// Puts the stack arguments in place. Call it before the side runs.
  void start();

  Bytes load(const Access& access) final;
  void store(const Access& access, Bytes value) final;
  Term atomic(const Access& access, const std::function<Term(Term old)>& update) final;
  Term allocate(Space space, uint64_t bytes, uint64_t alignment) final;
  void assume(std::string_view id) final;

  const std::set<std::string>& assumptions() const { return assumptions_; }
  bool hasObjects() const { return !objects_.empty(); }
  /// The condition that no two of the source's objects overlap, wherever they are put.
  Term objectsAreApart() const;

protected:
  struct Object {
    Space space;
    Term address;
    uint64_t bytes;
  };

  virtual Bytes read(const Access& access) = 0;
  virtual void write(const Access& access, Bytes value) = 0;
  virtual Term update(const Access& access, const std::function<Term(Term old)>& change) = 0;
  /// Tells of a load that a segment has answered.
  virtual void noteSegmentRead(const Access& /*access*/) {}
  /// The address, in the form in which rules about it are easiest to prove.
  virtual Term plainestAddress(const Access& access) { return access.address; }

  llvm::ArrayRef<Object> objects() const { return objects_; }
  /// The place among the source's objects of the one that the access surely lies in, or -1.
  int objectIndexOf(const Access& access) const;
  Term flatAddress(const Access& access) const;
  /// The condition that the access is to this side's own memory.
  Term isOwn(const Access& access) const;
  /// Whether the form of its address shows that it is.
  bool isSurelyOwn(const Access& access) const;
  /// Whether that form leaves it possible.
  bool mayBeOwn(const Access& access);
  /// Whether the address is a known distance from the stack pointer or from one of the source's objects.
  bool isFixedSlot(const Access& access) const;

  const Launch& launch_;
  Graph& graph_;
  Side side_;
  /// If set, LDS is memory like any other, and this gives the source's variables their addresses, each an
  /// Internal variable.
  std::function<Term(uint64_t bytes, uint64_t alignment)> placeInLds_;

private:
  /// The access in the narrowest address space that the form of its address shows.
  Access resolved(const Access& access);
  const Object* objectOf(const Access& access) const;
  std::optional<Bytes> readSegment(const Access& access);
  Term isInvalidIn(Space space, Term address, const Access& access);
  void check(const Access& access);
  void checkSource(const Access& access);
  void checkTarget(const Access& access);
  bool dependsOnStack(Term term);

  std::vector<Object> objects_;
  uint64_t allocated_ = 0;
  std::vector<Term> stackInputs_; ///< What the stack pointer and the apertures are made of.
  llvm::DenseMap<unsigned, const Segment*> segments_;
  llvm::DenseMap<unsigned, bool> onStack_;
  std::set<std::string> assumptions_;
};

} // namespace wavecheck
