#include "superopt/report/generalise.h"

#include "process/deadline.h"
#include "semantics/term/walk.h"
#include "superopt/edit/equality.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

namespace wavecheck::superopt {
namespace {

constexpr double secondsForAll = 1;
constexpr double secondsForOneProof = 0.05;
constexpr size_t mostGuesses = 12;
/// Stand-ins for constants are taken from here down.
constexpr unsigned lastSgpr = 101;

using Numbers = std::map<uint32_t, Term>; ///< What takes the place of some constants.

/// A way to get a new constant from the one that varies, C.
struct Relation {
  std::string text;
  std::function<Term(Term)> apply;
};

/// Values of C, one for each k from 0 to 31.
struct Family {
  const char* text;
  uint32_t (*at)(unsigned k);
};
constexpr Family families[] = {{"", [](unsigned k) { return k; }},
                               {"1 << k", [](unsigned k) { return 1U << k; }},
                               {"(1 << k) - 1", [](unsigned k) { return (1U << k) - 1; }},
                               {"-1 << k", [](unsigned k) { return ~0U << k; }}};

std::string show(uint32_t number) {
  return int32_t(number) >= -16 && int32_t(number) <= 64 ? std::to_string(int32_t(number))
                                                         : "0x" + llvm::utohexstr(number, true);
}

std::vector<Relation> relationsWith(const std::set<uint32_t>& others) {
  std::vector<Relation> relations{{"C", [](Term c) { return c; }},
                                  {"1 << C", [](Term c) { return shl(c.like(1), c); }},
                                  {"-C", [](Term c) { return -c; }},
                                  {"~C", [](Term c) { return ~c; }},
                                  {"C + 1", [](Term c) { return c + 1; }},
                                  {"C - 1", [](Term c) { return c - 1; }},
                                  {"32 - C", [](Term c) { return c.like(32) - c; }},
                                  {"(1 << C) - 1", [](Term c) { return shl(c.like(1), c) - 1; }},
                                  {"popcount(C)", [](Term c) { return popcount(c); }},
                                  {"cttz(C)", [](Term c) { return trailingZeros(c); }}};
  for (uint32_t k : others)
    llvm::append_range(relations, std::initializer_list<Relation>{
                                      {"C + " + show(k), [k](Term c) { return c + k; }},
                                      {"C - " + show(k), [k](Term c) { return c - k; }},
                                      {show(k) + " - C", [k](Term c) { return c.like(k) - c; }},
                                      {"C << " + show(k), [k](Term c) { return shl(c, k); }},
                                      {show(k) + " << C", [k](Term c) { return shl(c.like(k), c); }},
                                      {"C >> " + show(k), [k](Term c) { return lshr(c, k); }},
                                      {"C * " + show(k), [k](Term c) { return c * k; }},
                                      {"C & " + show(k), [k](Term c) { return c & k; }},
                                      {"C | " + show(k), [k](Term c) { return c | k; }},
                                      {"C ^ " + show(k), [k](Term c) { return c ^ k; }}});
  return relations;
}

/// As in "0 to 7, 9".
std::string describeRanges(uint32_t members) {
  std::vector<std::string> ranges;
  for (uint64_t rest = members; rest != 0;) {
    const int first = llvm::countr_zero(rest), count = llvm::countr_one(rest >> first);
    ranges.push_back(std::to_string(first) + (count == 1 ? "" : " to " + std::to_string(first + count - 1)));
    rest &= ~uint64_t{0} << (first + count);
  }
  return llvm::join(ranges, ", ");
}

class Generaliser {
public:
  Generaliser(Machine& machine, const LiveBits& live) : machine_(machine), live_(live), sandbox_(machine) {}

  /// Returns false unless the code only computes.
  bool read(llvm::ArrayRef<std::string> texts, bool isAfter, llvm::ArrayRef<std::string> others) {
    for (const std::string& text : texts) {
      const Line line = describeLine(machine_, readInstruction(text));
      if (line.writes.empty() && !line.writesExec && !line.description.writesMode &&
          line.description.memory == MemoryClass::None)
        continue;
      if (!line.pure && line.instruction.dual.empty())
        return false;
      code_[isAfter].push_back(line.instruction);
      for (Touch write : line.writes)
        if (live_[write.location] != 0)
          results_.insert(write.location);
      if (llvm::is_contained(others, text)) {
        common_.insert(text);
        continue;
      }
      forEachNumber(code_[isAfter].back(),
                    [&](Operand& operand) { numbers_[isAfter].insert(uint32_t(operand.integer)); });
    }
    return !results_.empty();
  }

  std::vector<std::string> run() {
    std::vector<std::string> sentences;
    for (uint32_t number : numbers_[0])
      if (std::string sentence = vary(number); !sentence.empty())
        sentences.push_back(std::move(sentence));
    return sentences;
  }

private:
  /// For each constant of the new code that changes with C, how.
  using Guess = std::map<uint32_t, const Relation*>;

  /// The integers in sources of one word.
  void forEachNumber(Instruction& instruction, llvm::function_ref<void(Operand&)> visit) const {
    const Definition* definition = instructionTable().find(instruction.mnemonic, machine_.target);
    const AluOperation* operation = definition ? definition->operation.get() : nullptr;
    if (operation && !operation->has(Packed | Dot | Mixed)) {
      const size_t first = operation->unit == AluUnit::Scalar ? size_t(operation->result != OperandType::Mask)
                                                              : 1 + size_t(operation->has(WritesFlag));
      for (auto [operand, type] :
           llvm::zip(llvm::drop_begin(instruction.operands, first), operation->sources))
        if (operand.kind == Operand::Kind::Integer && widthOf(type) <= 32 && !formatOf(type))
          visit(operand);
    }
    for (Instruction& half : instruction.dual)
      forEachNumber(half, visit);
  }

  Term resultOf(bool isAfter, const Numbers& numbers) {
    Wave wave = sandbox_.wave();
    for (Instruction instruction : code_[isAfter]) {
      unsigned next = lastSgpr;
      forEachNumber(instruction, [&](Operand& operand) {
        if (auto number = numbers.find(uint32_t(operand.integer));
            number != numbers.end() && !common_.contains(instruction.text)) {
          operand.kind = Operand::Kind::Register;
          operand.reg = {RegisterFile::Sgpr, next--};
          wave.set(operand.reg, number->second);
        }
      });
      execute(wave, instruction);
    }
    std::vector<Term> words;
    words.reserve(results_.size());
    for (Location location : results_)
      words.push_back(contentsOf(wave, location) & live_[location]);
    return join(words);
  }

  bool holds(uint32_t number, const Guess& guess, Term value) {
    Numbers changed;
    for (auto [constant, relation] : guess)
      changed[constant] = relation->apply(value);
    return !deadline_.passed() && areEqual(sandbox_.graph().boolean(true), resultOf(false, {{number, value}}),
                                           resultOf(true, changed), secondsForOneProof, /*maySolve=*/false);
  }

  /// The likeliest first: a constant that the new code has too changes with it.
  std::vector<Guess> guessesFor(uint32_t number, const std::vector<Relation>& relations) {
    std::vector<Guess> guesses(1);
    for (uint32_t constant : numbers_[1]) {
      std::vector<Guess> longer;
      for (const Relation& relation : relations)
        if (relation.apply(word(number)) == word(constant))
          for (const Guess& guess : guesses)
            longer.emplace_back(guess)[constant] = &relation;
      guesses.insert(constant == number ? guesses.begin() : guesses.end(), longer.begin(), longer.end());
    }
    guesses.resize(std::min(guesses.size(), mostGuesses));
    return guesses;
  }

  Term word(uint32_t value) { return sandbox_.graph().constant(32, value); }

  /// The set of C for which a guess is proved, in words. Empty if there is no other C.
  std::string conditionFor(uint32_t number, const Guess& guess) {
    for (const Family& family : families) {
      unsigned own = 0;
      while (own < 32 && family.at(own) != number)
        ++own;
      auto holdsAt = [&](unsigned k) { return k < 32 && holds(number, guess, word(family.at(k))); };
      if (own == 32 || !(holdsAt(own + 1) || holdsAt(own - 1)))
        continue;
      if (holds(number, guess, sandbox_.graph().input("C", 32, Scope::Wave)))
        return "any C";
      uint32_t members = 0;
      for (unsigned k = 0; k < 32; ++k)
        members |= uint32_t(holdsAt(k)) << k;
      // A shift count that differs only in the bits which the hardware ignores is no other case.
      auto isOtherCase = [&](unsigned k) {
        return (members >> k & 1) != 0 &&
               resultOf(false, {{number, word(family.at(k))}}) != resultOf(false, {});
      };
      if (llvm::count_if(llvm::seq(32U), isOtherCase) > 1)
        return (*family.text == 0 ? "C = " : "C = " + std::string(family.text) + " for k = ") +
               describeRanges(members);
    }
    return holds(number, guess, sandbox_.graph().input("C", 32, Scope::Wave)) ? "any C" : "";
  }

  std::string vary(uint32_t number) {
    std::set<uint32_t> others = numbers_[0];
    others.erase(number);
    const std::vector<Relation> relations = relationsWith(others);
    for (const Guess& guess : guessesFor(number, relations)) {
      const std::string condition = conditionFor(number, guess);
      if (condition.empty())
        continue;
      std::string sentence = "`" + show(number) + "` may be " + condition;
      for (const char* lead = ", with "; auto [constant, relation] : guess)
        if (constant != number || relation != relations.data())
          sentence.append(std::exchange(lead, " and "))
              .append("`" + relation->text)
              .append("` for `")
              .append(show(constant))
              .append("`");
      return sentence + ".";
    }
    return "";
  }

  Machine& machine_;
  const LiveBits& live_;
  Sandbox sandbox_;
  Deadline deadline_{secondsForAll};
  std::vector<Instruction> code_[2];
  std::set<uint32_t> numbers_[2];
  std::set<std::string> common_; ///< The instructions of both versions, whose constants stay.
  std::set<Location> results_;
};

} // namespace

std::vector<std::string> generaliseConstants(Machine& machine, llvm::ArrayRef<std::string> before,
                                             llvm::ArrayRef<std::string> after, const LiveBits& live) {
  try {
    Generaliser generaliser(machine, live);
    return generaliser.read(before, false, after) && generaliser.read(after, true, before)
               ? generaliser.run()
               : std::vector<std::string>();
  } catch (const std::runtime_error&) {
    return {};
  }
}

} // namespace wavecheck::superopt
