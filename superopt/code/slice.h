#pragma once

#include "superopt/code/dataflow.h"

namespace wavecheck::superopt {

enum class Kind : uint8_t { Vector, Scalar, Mask };

/// Lines of one region that feed the first of them, the root, from last to first.
struct Cut {
  std::vector<size_t> lines;
  /// A wide cut offers every value in it as an operand, which suits a search for one instruction. A narrow
  /// one offers only its few inputs, and is replaced whole.
  bool wide = false;
};

/// The cuts that are worth a search for a cheaper way to compute one line's result.
std::vector<Cut> cutsAt(const Dataflow& flow, size_t root);

/// One search problem: a result, the values at hand, and what each choice among them would save.
class Slice {
public:
  /// A bit for each value, or for each line of the cut.
  using ValueSet = uint32_t;
  using LineSet = uint64_t;

  struct Value {
    Term term; ///< 32 bits, or one for a mask.
    Kind kind = Kind::Vector;
    Use home;
    LineSet needs = 0;
  };

  /// The result, which is a word's demanded bits, or this lane's bit of a mask.
  struct Goal {
    Term term; ///< Missing if the result is neither, such as a 64-bit number.
    Kind kind = Kind::Vector;
    Location home = 0;
    uint32_t demanded = allBits;
    uint32_t kept = 0; ///< Live bits of its register that must stay as they are.
    /// Set if it comes from float arithmetic, whose choice among quiet NaNs no source can rely on.
    std::optional<Format> format;
  };

  Slice(const Dataflow& flow, Cut cut);

  Machine& machine() const { return machine_; }
  Sandbox& sandbox() const { return *sandbox_; }
  const Cut& cut() const { return cut_; }
  const Goal& goal() const { return goal_; }
  const std::vector<Value>& values() const { return values_; }
  /// The numbers that the code names, in every format that could be meant.
  const std::vector<uint32_t>& constants() const { return constants_; }
  bool computesWith(Format format) const { return (formats_ >> unsigned(format) & 1) != 0; }

  /// The lines that can go if the result is computed from `used`, and their cost.
  LineSet removable(ValueSet used) const;
  Cost saving(ValueSet used) const;
  /// A result, reduced to what matters of it.
  Term observable(Term result) const;
  /// The same for slices that pose the same problem, whatever their registers and surroundings.
  std::string key() const;

private:
  struct Member {
    Cost cost;
    LineSet consumers = 0;
    bool shared = false; ///< Read outside the cut.
    bool makesMask = false;
    std::map<Location, Term> results;
  };

  std::optional<size_t> memberAt(int line) const;
  Term wordAt(const Use& use);
  void run(const Dataflow& flow, size_t index);
  void offer(const Use& use, Term term, Kind kind);
  void harvest(const Line& line);
  void findGoal(const Dataflow& flow);

  Machine& machine_;
  Cut cut_;
  std::unique_ptr<Sandbox> sandbox_;
  std::vector<Member> members_;
  std::map<std::pair<Location, int>, Term> inputs_;
  std::vector<Value> values_;
  std::vector<uint32_t> constants_;
  unsigned formats_ = 0;
  Goal goal_;
};

} // namespace wavecheck::superopt
