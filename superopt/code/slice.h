#pragma once

#include "superopt/code/cuts.h"

namespace wavecheck::superopt {

enum class Kind : uint8_t { Vector, Scalar, Mask };

/// Ways in which the source may let new code differ from the old, besides the choice among quiet NaNs. They
/// only steer the search: what is found with them needs a proof of the whole function.
struct Leeway {
  /// One bit: whether the source's result is free of poison, given the registers on entry. It may be unset.
  std::function<Term(Graph&, llvm::function_ref<Term(Location)>)> isDefined;
  bool ignoresSignOfZero = false;
};

/// One search problem: a result, the values at hand, and what each choice among them would save.
class Slice {
public:
  /// A bit for each value, or for each line of the cut.
  using ValueSet = uint32_t;
  using LineSet = uint64_t;

  struct Value {
    Term term; ///< 32 bits, 64 for a pair of registers, or one for a mask.
    Kind kind = Kind::Vector;
    llvm::SmallVector<Use, 2> homes; ///< One for each of its registers.
    LineSet needs = 0;

    Location location() const { return homes[0].touch.location; }
  };

  /// The result, which is a word's demanded bits, a pair of words, or this lane's bit of a mask.
  struct Goal {
    Term term; ///< Missing if the result is none of these.
    Kind kind = Kind::Vector;
    Location home = 0;
    llvm::SmallVector<size_t, 2> writers; ///< The line that writes each of its registers.
    uint32_t demanded = allBits;          ///< Of each word.
    uint32_t kept = 0;                    ///< Live bits of its register that must stay as they are.
    /// Set if it comes from float arithmetic, whose choice among quiet NaNs no source can rely on.
    std::optional<Format> format;
  };

  /// Its inputs have the bits that are known of them. It must not outlive `flow`.
  Slice(const Dataflow& flow, Cut cut, const Leeway* leeway = nullptr);
  /// Asks for the result in scalar registers, if it is a VGPR that is the same in all lanes.
  bool moveToScalarUnit();

  Machine& machine() const { return machine_; }
  Sandbox& sandbox() const { return *sandbox_; }
  const Cut& cut() const { return cut_; }
  const Goal& goal() const { return goal_; }
  const std::vector<Value>& values() const { return values_; }
  /// Whether a value lies in the registers of the result.
  bool isAtHome(const Value& value) const;
  /// The numbers that the code names, in every format that could be meant.
  const std::vector<uint32_t>& constants() const { return constants_; }
  bool computesWith(Format format) const { return (formats_ >> unsigned(format) & 1) != 0; }
  /// One bit: whether the result matters on these inputs.
  Term premise() const { return premise_; }
  bool ignoresSignOfZero() const { return leeway_ && leeway_->ignoresSignOfZero; }

  /// The lines that can go if the result is computed from `used`, and their cost.
  LineSet removable(ValueSet used) const;
  Cost saving(ValueSet used) const;
  llvm::SmallVector<const Line*> linesOf(LineSet lines) const;
  /// A result, reduced to what matters of it.
  Term observable(Term result) const;
  /// The same for slices that pose the same problem, whatever their registers and surroundings.
  std::string key() const;

private:
  struct Member {
    const Line* line = nullptr;
    LineSet consumers = 0;
    bool shared = false; ///< Read outside the cut.
    bool makesMask = false;
    std::map<Location, Term> results;
  };

  std::optional<size_t> memberAt(int line) const;
  Term inputAt(const Dataflow& flow, Location location, int producer);
  Term wordAt(const Dataflow& flow, const Use& use);
  void runFromEntry(const Dataflow& flow);
  void run(const Dataflow& flow, size_t index);
  void offer(llvm::ArrayRef<Use> homes, Term term, Kind kind);
  void offerPairs();
  void harvest(const Line& line);
  void addConstant(uint32_t bits);
  void findGoal(const Dataflow& flow);
  void dropUnchangedWord(const Dataflow& flow);

  Machine& machine_;
  Cut cut_;
  const Leeway* leeway_;
  std::unique_ptr<Sandbox> sandbox_;
  std::vector<Member> members_;
  LineSet writers_ = 1; ///< The root, and its partner.
  std::map<std::pair<Location, int>, Term> inputs_;
  std::vector<Value> values_;
  std::vector<uint32_t> constants_;
  unsigned formats_ = 0;
  Term premise_;
  Goal goal_;
};

} // namespace wavecheck::superopt
