// Few instructions have 64-bit operands, and those take few modifiers, so they are simply listed.

#include "semantics/isa/constants.h"
#include "superopt/search/search.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>

#include <set>

namespace wavecheck::superopt {
namespace {

using enum OperandType;
using From = Match::Input::From;
using Inputs = std::array<Match::Input, 3>;

constexpr size_t mostOwnConstants = 6;
constexpr size_t mostMatches = 256;

/// A shift by a constant is a product with a power of two, and two such steps make one.
std::vector<uint32_t> numbersOf(const Slice& slice) {
  const llvm::ArrayRef<uint32_t> own = llvm::ArrayRef(slice.constants()).take_back(mostOwnConstants);
  llvm::SetVector<uint32_t, std::vector<uint32_t>, std::set<uint32_t>> numbers;
  numbers.insert_range(std::array{0U, 1U, allBits});
  numbers.insert_range(own);
  for (uint32_t count : own) {
    if (count >= 31)
      continue;
    numbers.insert(1U << count);
    for (uint32_t other : own)
      if (other != 31 && other != 0)
        numbers.insert_range(std::array{other << count, other + count});
  }
  return numbers.takeVector();
}

class WideSearch {
public:
  WideSearch(const Slice& slice, const Samples& samples, Runner& runner, SearchResult& result)
      : slice_(slice), samples_(samples), runner_(runner), result_(result), numbers_(numbersOf(slice)) {}

  void tryForm(const Form& form) {
    form_ = &form;
    for (size_t source = 0; source < form.sources.size(); ++source)
      choices_[source] = choicesFor(source);
    Inputs inputs;
    list(inputs, 0, 0, 0);
    result_.candidates += candidates_.size();
    for (size_t test = 0; test < rowLength && !candidates_.empty(); ++test)
      sift(test);
    for (const Inputs& right : llvm::ArrayRef(candidates_).take_front(mostMatches)) {
      Match match{{{&form, {right.begin(), right.begin() + form.sources.size()}}}};
      for (const Match::Input& input : match.links[0].inputs)
        match.used |= input.from == From::Value ? 1U << input.index : 0;
      if (match.assess(slice_))
        result_.matches.push_back(std::move(match));
    }
    candidates_.clear();
  }

private:
  std::vector<Match::Input> choicesFor(size_t source) const {
    const OperandType type = form_->sources[source];
    const bool accumulates =
        form_->operation->has(Accumulates) && source + 1 == form_->operation->sources.size();
    std::vector<Match::Input> choices;
    for (auto [index, value] : llvm::enumerate(slice_.values()))
      if (value.term.width() == (type == Mask ? 1 : std::max(widthOf(type), 32U)) &&
          (slice_.goal().kind != Kind::Scalar || value.kind == Kind::Scalar) &&
          (!accumulates || slice_.isAtHome(value)))
        choices.push_back({From::Value, index});
    if (type == Mask || type == PackedF32 || accumulates)
      return choices;
    const Generation generation = slice_.machine().target.generation;
    for (uint32_t number : numbers_) {
      const uint64_t bits = type == F64           ? uint64_t{number} << 32
                            : widthOf(type) == 64 ? uint64_t(int32_t(number))
                                                  : number;
      if (constantText(bits, type, generation))
        choices.push_back({From::Constant, bits});
    }
    return choices;
  }

  void list(Inputs& inputs, size_t source, Support covered, Slice::ValueSet used) {
    if (source == form_->sources.size()) {
      if ((samples_.required() & ~covered) == 0 && (used != 0 || source == 1) && isWorthwhile(used))
        candidates_.push_back(inputs);
      return;
    }
    for (const Match::Input& choice : choices_[source]) {
      inputs[source] = choice;
      const bool isValue = choice.from == From::Value;
      list(inputs, source + 1, covered | (isValue ? samples_.supportOf(choice.index) : 0),
           used | (isValue ? 1U << choice.index : 0));
    }
  }

  bool isWorthwhile(Slice::ValueSet used) {
    auto [saving, isNew] = savings_.try_emplace(used);
    if (isNew)
      saving->second = slice_.saving(used);
    return slice_.machine().rank(saving->second - form_->cost) > 0;
  }

  void sift(size_t test) {
    size_t kept = 0;
    for (size_t start = 0; start < candidates_.size(); start += rowLength) {
      const size_t count = std::min(rowLength, candidates_.size() - start);
      for (size_t source = 0; source < form_->sources.size(); ++source) {
        for (unsigned word = 0; word < form_->inputs[source].planes.size(); ++word) {
          uint32_t* row = runner_.input(*form_, source, word);
          for (size_t index = 0; index < count; ++index) {
            const Match::Input& input = candidates_[start + index][source];
            row[index] = input.from == From::Value ? samples_.value(input.index, word)[test]
                                                   : input.index >> 32 * word;
          }
        }
      }
      const uint32_t* low = runner_.run(*form_);
      const uint32_t* high = widthOf(form_->result) == 64 ? runner_.highWords(*form_) : nullptr;
      for (size_t index = 0; index < count; ++index)
        if (samples_.aims()[0].accepts(low[index], test) &&
            (!high || high[index] == samples_.highResult()[test]))
          candidates_[kept++] = candidates_[start + index];
    }
    candidates_.resize(kept);
  }

  const Slice& slice_;
  const Samples& samples_;
  Runner& runner_;
  SearchResult& result_;
  std::vector<uint32_t> numbers_;
  llvm::DenseMap<Slice::ValueSet, Cost> savings_;
  const Form* form_ = nullptr;
  std::array<std::vector<Match::Input>, 3> choices_;
  std::vector<Inputs> candidates_;
};

} // namespace

void searchWideForms(const Slice& slice, const Samples& samples, Workshop& workshop, SearchResult& result) {
  WideSearch search(slice, samples, workshop.runners[0], result);
  const int64_t most = slice.machine().rank(slice.saving(0));
  for (const Form& form : workshop.forms.all())
    if (form.isWide && widthOf(form.result) == slice.goal().term.width() && slice.goal().kept == 0 &&
        suits(form, slice) && slice.machine().rank(form.cost) < most)
      search.tryForm(form);
}

} // namespace wavecheck::superopt
