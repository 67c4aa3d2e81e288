#pragma once

#include "codegen/abi/abi.h"
#include "semantics/isa/walker.h"
#include "semantics/term/floats.h"
#include "verify/core/comparison.h"

namespace wavecheck {

/// The bits of one argument's elements.
using ArgumentBits = std::vector<Term>;

/// A half or bfloat as it can travel in an f32, which has no signalling NaN of the narrow format.
Float quietIfNaN(Float value);

/// A caller extends, aligns and packs a word of its arguments in the active lanes alone. The others hold the
/// input `name`.
Term inActiveLanes(const Launch& launch, Term word, const std::string& name);

/// The words in memory of one kind that arguments fill, with junk between them.
std::vector<Term> wordsInMemory(Graph& graph, const Abi& abi, llvm::ArrayRef<ArgumentBits> arguments,
                                AbiWord::Kind kind, size_t count);

Register registerAt(AbiWord location);
/// What the other party to a call should find of an element, given how `piece` of it travels.
Term asPassed(const Piece& piece, Term element, std::optional<Format> format);
/// A value's elements. One that the ABI extends is as wide as its words.
std::vector<Term> elementsIn(llvm::ArrayRef<Piece> pieces, llvm::function_ref<Term(AbiWord)> wordAt);
/// The VGPRs that hold a value, with junk around its pieces.
std::vector<std::pair<Register, Term>> registersHolding(Graph& graph, llvm::ArrayRef<Piece> pieces,
                                                        const std::vector<Term>& elements);
/// Writes a result that is too big for registers through its hidden pointer. `poison` may be empty.
void storeResult(Effects& effects, Term pointer, Term guard, llvm::ArrayRef<Leaf> leaves,
                 llvm::ArrayRef<Term> elements, llvm::ArrayRef<Term> poison);

/// The machine's side of one call: its registers on entry, and what is read from them at the end. It knows no
/// IR, so it also serves to compare machine code with machine code.
class MachineCall {
public:
  /// `abi`, `target` and `launch` must outlive this. `resultPointer` is needed if the ABI has one.
  MachineCall(const Abi& abi, const Target& target, const Launch& launch,
              llvm::ArrayRef<ArgumentBits> arguments, Term resultPointer = {});

  struct Returned {
    /// The result's elements. One that the ABI extends is as wide as its registers.
    std::vector<Term> elements;
    std::vector<Outcome::Preserved> preserved;
  };

  /// What a function may leave changed, because its source asks for that.
  struct Leeway {
    bool mode; ///< MODE is then the last element of the result.
    /// So many registers, in these lanes, whether active or not.
    unsigned wordsWrittenByLane;
    uint64_t writtenLanes;
    bool helperLanes; ///< A pixel shader may leave whole quads on.
    bool trap;        ///< Whether it has trapped is then the last element, after MODE.
    bool hasQueue;    ///< It is given the queue's address, to pass on if it traps.
    bool kills;    ///< If it runs on into an epilog, whether the lane is alive is then the very last element.
    bool setsExec; ///< The launch's EXEC is the one that it sets, and it starts with any.
    std::optional<uint32_t> ldsKernel; ///< It is called from the kernel that has this number for LDS.
    /// Where writtenLanes has all lanes for want of a constant, the mask of those that a proof excuses.
    Term lanesKnownWritten;
  };

  /// Makes a call of unknown code. It is also given the wave as it was on entry.
  using UnknownCall = std::function<void(Wave&, Term destination, const Wave& entry)>;

  Returned run(const MachineCode& code, Effects& effects, Leeway leeway = {},
               const UnknownCall& callUnknown = {}, const UnknownCall& chain = {}) const;

  /// Without a trap handler, a trap ends the program, as a kernel does anyway.
  bool showsTraps() const {
    return trapEnding() == Branching::Trap || !abi_.isEntryPoint() || finish_.mustRunOffEnd;
  }

  bool hasEpilog() const { return finish_.mustRunOffEnd; }

  const std::vector<std::pair<Register, Term>>& registersOnEntry() const { return registers_; }
  Term valueOnEntry(const Register& reg) const;
  /// The result's elements, given what each register holds at the end.
  std::vector<Term> resultIn(const std::function<Term(const Register&)>& valueOf) const;
  /// Missing if the launch does not have it.
  Term specialValue(Special special, const Register& reg) const;

private:
  Branching trapEnding() const;
  Wave enter(Effects& effects) const;
  void listPreserved(const MachineCode& code, const Wave& before, const Wave& after, Leeway leeway,
                     std::vector<Outcome::Preserved>& preserved) const;

  const Abi& abi_;
  const Target& target_;
  const Launch& launch_;
  Finish finish_;
  std::vector<std::pair<Register, Term>> registers_;
};

} // namespace wavecheck
