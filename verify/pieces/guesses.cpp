#include "verify/pieces/guesses.h"

#include "verify/pieces/bench.h"
#include "verify/pieces/trace.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/bit.h>

namespace wavecheck::pieces {
namespace {

using Rows = std::vector<size_t>;

constexpr size_t mostForms = 3;
/// Some samples overflow, or are undefined in another way.
constexpr double usually = 0.7, nearlyAlways = 0.95;
/// Floats that the source may round in several ways are often a few steps apart.
constexpr double often = 0.25;

double shareOf(const Rows& rows, llvm::function_ref<bool(size_t)> holds) {
  return rows.empty() ? 0 : double(llvm::count_if(rows, holds)) / double(rows.size());
}

/// An even choice of the rows that meet a condition.
Rows rowsWhere(const Trace& trace, llvm::function_ref<bool(size_t)> holds) {
  constexpr size_t most = 96;
  Rows all, some;
  llvm::copy_if(llvm::seq(trace.rows.size()), std::back_inserter(all), holds);
  for (size_t i = 0; i < std::min(most, all.size()); ++i)
    some.push_back(all[i * all.size() / std::min(most, all.size())]);
  return some;
}

/// A value of the source: as it is now, and as a relation names it.
struct Piece {
  Term watched, named;
  bool isOfBit = false;
  bool startsOpen = false; ///< The source may choose its first value.
};

/// The ways in which a register can hold a value, or a word of it.
void addPieces(Term watched, Term named, std::vector<Piece>& pieces) {
  const unsigned width = watched.width();
  for (unsigned low = 0; low < width; low += 32) {
    const unsigned bits = std::min(32U, width - low);
    const Piece word{extract(watched, low, bits), extract(named, low, bits), bits == 1};
    for (const Piece& each :
         bits == 1 ? std::vector{word, {~word.watched, ~word.named, true}} : std::vector{word}) {
      pieces.push_back(each);
      if (bits < 32)
        pieces.insert(pieces.end(), {{zext(each.watched, 32), zext(each.named, 32), each.isOfBit},
                                     {sext(each.watched, 32), sext(each.named, 32), each.isOfBit}});
    }
  }
}

class Guesser {
public:
  Guesser(const SourcePieces& source, const MachineLoop& code, size_t index, Bench& bench, Trace& trace)
      : loop_(source.loops[index]), code_(code), index_(index), trace_(trace) {
    for (const Carried& carried : loop_.carried) {
      const size_t before = heads_.size();
      addPieces(carried.current, carried.current, heads_);
      for (Piece& piece : llvm::drop_begin(heads_, before))
        piece.startsOpen = carried.first.is(Op::Var) && dependsOn(carried.first, Role::Arbitrary);
    }
    const std::vector<size_t> exits = exitsOf(code.next);
    if (exits.size() == 1)
      leaving_ = llvm::ArrayRef(code.next.values).drop_front(exits[0]);
    for (const Exit& exit : loop_.exits) {
      trace.watch(exit.leaves);
      exits_.emplace_back();
      for (const auto& [after, value] : exit.values)
        addPieces(value, after, exits_.back());
    }
    findCounters(source, bench);
    findBounds(bench);
    watchAll();
  }

  void guess(Guesses& guesses) {
    later_ = rowsWhere(trace_, [&](size_t row) { return trace_.rows[row].iteration > 0; });
    natural_ = rowsWhere(trace_, [&](size_t row) { return !trace_.rows[row].isForced; });
    initial_ = rowsWhere(trace_, [&](size_t row) { return trace_.rows[row].iteration == 0; });
    guessAtHead(guesses.relations);
    for (size_t exit = 0; exit < exits_.size() && !leaving_.empty(); ++exit)
      guessAtExit(exit, guesses.relations);
    guessInvariants(guesses.invariants);
  }

private:
  /// The source's integers that follow from the loop's own values, such as counters, indices and addresses.
  void findCounters(const SourcePieces& source, Bench& bench) {
    constexpr size_t most = 300;
    std::vector<Term> roots{loop_.again};
    for (const Carried& carried : loop_.carried)
      roots.push_back(carried.current);
    for (size_t stretch = loop_.firstStretch; stretch <= loop_.lastStretch; ++stretch)
      for (const SymbolicAccess& access : source.stretches[stretch].effects.accesses)
        roots.insert(roots.end(), {access.at.base, access.access.guard});
    for (const Term term : postOrder(roots))
      if (const size_t end = bench.endOfVariables(term);
          end > loop_.firstVariable && end <= loop_.endOfHead &&
          (term.is(Op::Var) ? term.width() >= 8 && term.width() <= 64
                            : term.width() == 32 || term.width() == 64))
        counters_.push_back(term);
    std::ranges::sort(counters_, {}, &Term::id);
    counters_.resize(std::min(counters_.size(), most));
  }

  /// What the test that ends an iteration may say of the next one's counter.
  void findBounds(Bench& bench) {
    const auto isFixed = [&](Term term) { return bench.endOfVariables(term) <= loop_.firstVariable; };
    for (const Carried& carried : loop_.carried) {
      const Term counter = carried.current;
      if (counter.width() < 8 || counter.width() > 64 || bench.endOfVariables(carried.next) > loop_.endOfHead)
        continue;
      stepping_.push_back(&carried);
      bounds_.push_back(~signBit(counter));
      for (const Term atom : atomsOf(loop_.again))
        for (unsigned side = 0; side < 2 && llvm::is_contained({Op::Eq, Op::Ult, Op::Slt}, atom.op());
             ++side) {
          if (!isFixed(atom[1 - side]) || (atom[side] != carried.next && atom[side] != counter))
            continue;
          const Term moved = atom[1 - side] + (carried.next - atom[side]),
                     limit = isFixed(moved) ? moved : atom[1 - side];
          // The first iteration may run with no test.
          for (const Term below : {ult(counter, limit), slt(counter, limit)})
            bounds_.insert(bounds_.end(), {below, below | eq(counter, carried.first)});
        }
    }
  }

  void watchAll() {
    for (const Piece& piece : heads_)
      trace_.watch(piece.watched);
    for (const std::vector<Piece>& pieces : exits_)
      for (const Piece& piece : pieces)
        trace_.watch(piece.watched);
    for (const Term term : llvm::concat<const Term>(counters_, bounds_))
      trace_.watch(term);
    for (const Carried* carried : stepping_)
      trace_.watch(carried->current);
    for (const Place& place : llvm::concat<const Place>(code_.changing, code_.pairs)) {
      trace_.watch(place.read(code_.current));
      if (!exits_.empty() && !leaving_.empty())
        trace_.watch(place.read(leaving_));
    }
  }

  /// How well a piece fits the bits of a register from `low` up. Near misses count only for floats.
  double fit(Term held, Term piece, unsigned low, const Rows& rows, bool mayMiss) const {
    const std::vector<uint64_t>&mine = trace_[held].now, &theirs = trace_[piece].now;
    const uint64_t mask = llvm::maskTrailingOnes<uint64_t>(piece.width());
    double sum = 0;
    for (const size_t row : rows) {
      const uint64_t bits = mine[row] >> low & mask;
      sum += bits == theirs[row] ? 1 : mayMiss && bits >> 24 != 0 && bits - theirs[row] + 64 <= 128 ? 0.5 : 0;
    }
    return rows.empty() ? 0 : sum / double(rows.size());
  }

  bool varies(Term term, const Rows& rows) const {
    return llvm::any_of(rows, [&](size_t row) { return trace_[term].now[row] != trace_[term].now[rows[0]]; });
  }

  /// The forms in which a register holds the pieces that fit it best, if they fit at least so well.
  void addCopies(Term held, llvm::ArrayRef<Piece> pieces, const Rows& rows, bool atHead, double least,
                 std::deque<Form>& forms) const {
    const auto best = [&](unsigned low, bool isWhole) {
      std::vector<std::pair<double, Term>> found;
      for (const Piece& piece : pieces) {
        const unsigned width = piece.named.width();
        if ((piece.named.perLane() && !held.perLane()) ||
            (isWhole ? width != held.width()
                     : width < 8 || low + width > held.width() || width == held.width()))
          continue;
        if (piece.isOfBit && !varies(piece.watched, rows))
          continue;
        const double score = fit(held, piece.watched, low, rows, least < nearlyAlways);
        const double atFirst = atHead && !piece.startsOpen && score >= least
                                   ? fit(held, piece.watched, low, initial_, true)
                                   : score;
        if (std::min(score, atFirst) >= least)
          found.emplace_back(score + atFirst, piece.named);
      }
      std::ranges::sort(found, {}, [](const auto& each) { return std::pair{-each.first, each.second.id()}; });
      std::erase_if(found, [top = found.empty() ? 0 : found[0].first](const auto& each) {
        return each.first < top - 0.02;
      });
      return found;
    };
    for (const auto& [score, value] : best(0, true))
      forms.push_back({{{0, value}}});
    Form packed;
    for (unsigned low = 0; low < held.width() && held.width() == 32;) {
      const auto found = best(low, false);
      if (!found.empty())
        packed.fields.push_back({low, found[0].second});
      low += found.empty() ? 8 : llvm::alignTo(found[0].second.width(), 8);
    }
    if (!packed.fields.empty())
      forms.insert(packed.fields.size() > 1 || forms.size() < mostForms
                       ? (packed.fields.size() > 1 ? forms.begin() : forms.end())
                       : forms.begin() + mostForms - 1,
                   packed);
  }

  /// The factor by which one term's growth gives another's, if there is one.
  std::optional<int64_t> ratio(Term grown, Term counter, double least) const {
    const auto growth = [&](Term term, size_t row) {
      return llvm::SignExtend64(trace_[term].now[row] - trace_[term].first[row],
                                std::min(term.width(), grown.width()));
    };
    unsigned tries = 0;
    for (const size_t row : later_) {
      const int64_t step = growth(counter, row), gain = growth(grown, row);
      if (step == 0 || gain == 0 || gain == INT64_MIN || step == INT64_MIN)
        continue;
      const auto agrees = [&](size_t each) {
        return llvm::SignExtend64(uint64_t(gain / step) * uint64_t(growth(counter, each)), grown.width()) ==
               growth(grown, each);
      };
      if (gain % step == 0 && shareOf(later_, agrees) >= least &&
          shareOf(later_, [&](size_t each) { return growth(grown, each) != 0 && !agrees(each); }) <=
              1 - least)
        return gain / step;
      if (++tries == 3)
        break;
    }
    return {};
  }

  /// The forms in which a register keeps in step with one of the source's counters.
  void addGrowths(Term held, std::deque<Form>& forms) const {
    std::vector<Form> offset, grown, widened;
    for (const Term counter : counters_) {
      const std::optional<int64_t> factor =
          counter.perLane() && !held.perLane() ? std::nullopt : ratio(held, counter, usually);
      if (!factor)
        continue;
      if (counter.width() < held.width()) {
        for (const auto extend : {sext, zext})
          widened.push_back({{{0, extend(counter, held.width()) * *factor}}, true});
        continue;
      }
      const Term value = trunc(counter, held.width()) * *factor;
      const auto gap = [&](size_t row) {
        return llvm::SignExtend64(trace_[held].now[row] - trace_[counter].now[row] * uint64_t(*factor),
                                  held.width());
      };
      const int64_t usual = gap(later_[later_.size() / 2]);
      if (shareOf(later_, [&](size_t row) { return gap(row) == usual; }) >= usually)
        offset.push_back({{{0, value + usual}}});
      grown.push_back({{{0, value}}, true});
    }
    // One of each kind comes before the rest, since those of a kind tend to fail alike.
    for (size_t rank = 0; rank < mostForms; ++rank)
      for (const std::vector<Form>* kind : {&offset, &grown, &widened})
        if (rank < kind->size())
          forms.push_back((*kind)[rank]);
  }

  void guessAtHead(std::vector<Relation>& relations) const {
    std::vector<bool> isTaken(code_.next.perPlace);
    const auto add = [&](const Place& place, std::deque<Form> forms) {
      if (forms.empty())
        return;
      forms.resize(std::min(forms.size(), mostForms + 1));
      isTaken[place.slot] = isTaken[place.high.value_or(place.slot)] = true;
      relations.push_back({index_, {}, place, std::move(forms)});
    };
    for (const Place& pair : code_.pairs) {
      std::deque<Form> forms;
      // A word that has a life of its own is no upper half.
      const Trace::Values& upper = trace_[code_.current[*pair.high]];
      if (!isTaken[pair.slot] &&
          shareOf(later_, [&](size_t row) { return upper.now[row] - upper.first[row] + 1 <= 2; }) >= often)
        addGrowths(pair.read(code_.current), forms);
      add(pair, std::move(forms));
    }
    for (const Place& place : code_.changing) {
      if (isTaken[place.slot] || place.slot == execSlot() || !code_.isLive[place.slot])
        continue;
      const Term held = place.read(code_.current);
      const Rows& rows = place.isMask ? natural_ : later_;
      const Trace::Values& values = trace_[held];
      const bool stays = shareOf(rows, [&](size_t row) { return values.now[row] == values.first[row]; }) == 1;
      std::deque<Form> forms;
      addCopies(held, heads_, rows, true, nearlyAlways, forms);
      if (stays) {
        const Form same = place.isMask && !varies(held, rows)
                              ? Form{{{0, held.like(int64_t(values.now[rows[0]]))}}}
                              : Form{{}, true};
        forms.insert(!varies(held, rows) ? forms.begin()
                                         : forms.begin() + ptrdiff_t(std::min(forms.size(), mostForms)),
                     same);
      } else if (!place.isMask && held.width() >= 8) {
        addGrowths(held, forms);
      }
      if (forms.empty() && !place.isMask)
        addCopies(held, heads_, rows, true, often, forms);
      add(place, std::move(forms));
    }
  }

  void guessAtExit(size_t exit, std::vector<Relation>& relations) const {
    constexpr size_t fewestRows = 12;
    const std::vector<uint64_t>& leaves = trace_[loop_.exits[exit].leaves].now;
    Rows rows = rowsWhere(trace_, [&](size_t row) { return leaves[row] != 0; });
    if (rows.size() < fewestRows && (exits_.size() == 1 || rows.empty()))
      rows = rowsWhere(trace_, [](size_t) { return true; });
    for (const Place& place : code_.changing) {
      const Term held = place.read(leaving_);
      if (place.isMask || !code_.current[place.slot].perLane() || rows.empty())
        continue;
      std::deque<Form> forms;
      if (varies(held, rows) || code_.isLive[place.slot])
        addCopies(held, exits_[exit], rows, false, nearlyAlways, forms);
      // The backend may keep a counter from before its last step.
      for (const Piece& piece : exits_[exit]) {
        const auto gap = [&](size_t row) {
          return uint32_t(trace_[held].now[row] - trace_[piece.watched].now[row]);
        };
        if (forms.empty() && piece.named.width() == 32 && held.width() == 32 && varies(held, rows) &&
            shareOf(rows, [&](size_t row) { return gap(row) == gap(rows[0]); }) >= nearlyAlways)
          forms.push_back({{{0, piece.named + gap(rows[0])}}});
      }
      if (forms.empty() && varies(held, rows) && code_.isLive[place.slot])
        addCopies(held, exits_[exit], rows, false, often, forms);
      forms.resize(std::min(forms.size(), mostForms));
      if (!forms.empty())
        relations.push_back({index_, exit, place, std::move(forms)});
    }
  }

  void guessInvariants(std::vector<Invariant>& invariants) const {
    for (const Term bound : bounds_)
      if (shareOf(natural_, [&](size_t row) { return trace_[bound].now[row] != 0; }) >= nearlyAlways)
        invariants.push_back({index_, bound});
    for (const Carried* carried : stepping_) {
      const Term counter = carried->current;
      const Trace::Values& values = trace_[counter];
      uint64_t moved = 0;
      for (const size_t row : later_)
        moved |= values.now[row] ^ values.first[row];
      if (const unsigned fixed = llvm::countr_zero(moved); fixed > 0 && fixed < counter.width())
        invariants.push_back({index_, eq(trunc(counter, fixed), trunc(carried->first, fixed))});
      for (const Carried* other : stepping_) {
        const std::optional<int64_t> factor =
            other == carried ? std::nullopt : ratio(counter, other->current, usually);
        if (!factor ||
            (std::abs(*factor) == 1 && other > carried && other->current.width() == counter.width()))
          continue;
        for (const auto extend : {sext, zext}) {
          const Term growth = extend(other->current, counter.width()) - extend(other->first, counter.width());
          const Term value = carried->first + growth * *factor;
          invariants.push_back({index_, eq(counter, value), counter, value});
          if (other->current.width() >= counter.width())
            break;
        }
        break;
      }
    }
  }

  const SourceLoop& loop_;
  const MachineLoop& code_;
  size_t index_;
  Trace& trace_;
  llvm::ArrayRef<Term> leaving_; ///< The machine's values at its one exit.
  std::vector<Piece> heads_;
  std::vector<std::vector<Piece>> exits_;
  std::vector<Term> counters_, bounds_;
  std::vector<const Carried*> stepping_;
  Rows initial_, later_, natural_;
};

} // namespace

Guesses guessRelations(const SourcePieces& source, llvm::ArrayRef<MachineLoop> machine, Bench& bench) {
  std::vector<Trace> traces(machine.size());
  std::vector<Guesser> guessers;
  guessers.reserve(machine.size());
  for (size_t index = 0; index < machine.size(); ++index)
    guessers.emplace_back(source, machine[index], index, bench, traces[index]);
  traceLoops(source, machine, bench, traces);
  Guesses guesses;
  for (Guesser& guesser : guessers)
    guesser.guess(guesses);
  return guesses;
}

} // namespace wavecheck::pieces
