#include "semantics/prover/clauses.h"

#include <llvm/ADT/SmallVector.h>

#include <algorithm>

namespace wavecheck {
namespace {

enum Mark : uint8_t { Unmarked, Implied, NotImplied };

/// Luby's sequence: 1, 1, 2, 1, 1, 2, 4, and so on.
class Restarts {
public:
  unsigned next() {
    const unsigned length = length_;
    if ((run_ & -run_) == length_) {
      ++run_;
      length_ = 1;
    } else {
      length_ *= 2;
    }
    return length;
  }

private:
  unsigned run_ = 1;
  unsigned length_ = 1;
};

} // namespace

Literal ClauseSolver::addVariable(bool preferred) {
  const auto variable = uint32_t(phases_.size());
  watches_.resize(watches_.size() + 2);
  values_.resize(values_.size() + 2);
  phases_.push_back(preferred);
  marks_.push_back(Unmarked);
  levels_.push_back(0);
  reasons_.push_back(noClause);
  activities_.push_back(0);
  placesInHeap_.push_back(-1);
  enqueue(variable);
  return 2 * variable;
}

void ClauseSolver::addClause(llvm::ArrayRef<Literal> literals) {
  llvm::SmallVector<Literal, 4> open;
  for (const Literal literal : literals) {
    if (values_[literal] > 0 || llvm::is_contained(open, literal ^ 1))
      return;
    if (values_[literal] == 0 && !llvm::is_contained(open, literal))
      open.push_back(literal);
  }
  if (open.empty())
    contradicts_ = true;
  else if (open.size() == 1)
    assign(open[0], noClause);
  else
    attach(open, 0);
}

ClauseSolver::Clause ClauseSolver::attach(llvm::ArrayRef<Literal> literals, unsigned glue) {
  const auto clause = Clause(arena_.size());
  arena_.insert(arena_.end(), {uint32_t(literals.size()), glue});
  arena_.insert(arena_.end(), literals.begin(), literals.end());
  watches_[literals[0]].push_back({clause, literals[1]});
  watches_[literals[1]].push_back({clause, literals[0]});
  return clause;
}

void ClauseSolver::assign(Literal literal, Clause reason) {
  values_[literal] = 1;
  values_[literal ^ 1] = -1;
  phases_[literal / 2] = ~literal & 1;
  levels_[literal / 2] = decisions_.size();
  reasons_[literal / 2] = reason;
  trail_.push_back(literal);
}

/// A clause's first two literals are the watched ones. A reason has the literal that it implied first.
ClauseSolver::Clause ClauseSolver::propagate(int64_t& stepsLeft) {
  while (propagated_ < trail_.size()) {
    const Literal falsified = trail_[propagated_++] ^ 1;
    std::vector<Watch>& watches = watches_[falsified];
    stepsLeft -= int64_t(watches.size()) + 1;
    auto kept = watches.begin();
    for (auto watch = watches.begin(); watch != watches.end(); ++watch) {
      if (values_[watch->blocker] > 0) {
        *kept++ = *watch;
        continue;
      }
      const Clause clause = watch->clause;
      Literal* const literals = &arena_[clause + header];
      if (literals[0] == falsified)
        std::swap(literals[0], literals[1]);
      if (values_[literals[0]] <= 0) {
        Literal* const end = literals + arena_[clause];
        Literal* const other =
            std::find_if(literals + 2, end, [&](Literal literal) { return values_[literal] >= 0; });
        if (other != end) {
          std::swap(literals[1], *other);
          watches_[literals[1]].push_back({clause, literals[0]});
          continue;
        }
        if (values_[literals[0]] < 0) {
          watches.erase(kept, watch);
          return clause;
        }
        assign(literals[0], clause);
      }
      *kept++ = {clause, literals[0]};
    }
    watches.erase(kept, watches.end());
  }
  return noClause;
}

/// Whether the other literals of the clause that is being learnt imply this one.
bool ClauseSolver::isRedundant(Literal literal, unsigned depth) {
  const Clause reason = reasons_[literal / 2];
  if (reason == noClause || depth == 0)
    return false;
  return std::ranges::all_of(literalsOf(reason).drop_front(), [&](Literal cause) {
    const uint32_t variable = cause / 2;
    if (levels_[variable] != 0 && marks_[variable] == Unmarked) {
      marks_[variable] = isRedundant(cause, depth - 1) ? Implied : NotImplied;
      marked_.push_back(variable);
    }
    return levels_[variable] == 0 || marks_[variable] == Implied;
  });
}

/// Resolves the conflict back to its first unique implication point, and jumps to where that is implied.
void ClauseSolver::learn(Clause conflict) {
  llvm::SmallVector<Literal, 64> clause{0};
  size_t place = trail_.size();
  unsigned pending = 0;
  for (llvm::ArrayRef<Literal> causes = literalsOf(conflict);;) {
    for (const Literal cause : causes) {
      const uint32_t variable = cause / 2;
      if (marks_[variable] != Unmarked || levels_[variable] == 0)
        continue;
      marks_[variable] = Implied;
      marked_.push_back(variable);
      bump(variable);
      if (levels_[variable] == decisions_.size())
        ++pending;
      else
        clause.push_back(cause);
    }
    do
      --place;
    while (marks_[trail_[place] / 2] == Unmarked);
    if (--pending == 0)
      break;
    causes = literalsOf(reasons_[trail_[place] / 2]).drop_front();
  }
  clause[0] = trail_[place] ^ 1;
  constexpr unsigned deepestSearch = 40;
  clause.erase(std::remove_if(clause.begin() + 1, clause.end(),
                              [&](Literal literal) { return isRedundant(literal, deepestSearch); }),
               clause.end());
  for (const uint32_t variable : marked_)
    marks_[variable] = Unmarked;
  marked_.clear();

  const auto levelOf = [&](Literal literal) { return levels_[literal / 2]; };
  std::sort(clause.begin() + 1, clause.end(),
            [&](Literal a, Literal b) { return std::pair(levelOf(a), a) > std::pair(levelOf(b), b); });
  unsigned glue = 1;
  for (size_t i = 1; i < clause.size(); ++i)
    glue += levelOf(clause[i]) != levelOf(clause[i - 1]) ? 1 : 0;
  backtrack(clause.size() > 1 ? levelOf(clause[1]) : 0);
  assign(clause[0], clause.size() > 1 ? learnt_.emplace_back(attach(clause, glue)) : noClause);
  increment_ /= 0.93;
}

void ClauseSolver::backtrack(size_t level) {
  if (decisions_.size() <= level)
    return;
  for (; trail_.size() > decisions_[level]; trail_.pop_back()) {
    values_[trail_.back()] = values_[trail_.back() ^ 1] = 0;
    enqueue(trail_.back() / 2);
  }
  decisions_.resize(level);
  propagated_ = trail_.size();
}

/// Called with no decision made, when no reason will be read again.
void ClauseSolver::forgetWorseHalf() {
  std::ranges::sort(learnt_, {}, [&](Clause clause) { return std::pair(arena_[clause + 1], ~clause); });
  for (const Clause clause : llvm::drop_begin(learnt_, learnt_.size() / 2))
    arena_[clause] = 0;
  learnt_.resize(learnt_.size() / 2);
  for (std::vector<Watch>& watches : watches_)
    std::erase_if(watches, [&](Watch watch) { return arena_[watch.clause] == 0; });
  mostLearnt_ += 300;
}

bool ClauseSolver::decide() {
  while (!heap_.empty())
    if (const Literal literal = 2 * takeMostActive(); values_[literal] == 0) {
      decisions_.push_back(trail_.size());
      assign(phases_[literal / 2] != 0 ? literal : literal ^ 1, noClause);
      return true;
    }
  return false;
}

Satisfiability ClauseSolver::solve(int64_t& stepsLeft) {
  constexpr int conflictsPerRestart = 50;
  Restarts restarts;
  for (int64_t conflictsLeft = conflictsPerRestart; !contradicts_;) {
    if (const Clause conflict = propagate(stepsLeft); conflict != noClause) {
      contradicts_ = decisions_.empty();
      if (!contradicts_)
        learn(conflict);
      --conflictsLeft;
    } else if (stepsLeft <= 0) {
      backtrack(0);
      return Satisfiability::Unknown;
    } else if (conflictsLeft <= 0) {
      backtrack(0);
      conflictsLeft = int64_t{conflictsPerRestart} * restarts.next();
      if (learnt_.size() > mostLearnt_)
        forgetWorseHalf();
    } else if (!decide()) {
      backtrack(0);
      return Satisfiability::Satisfiable;
    }
  }
  return Satisfiability::Unsatisfiable;
}

void ClauseSolver::bump(uint32_t variable) {
  constexpr double limit = 1e100;
  activities_[variable] += increment_;
  if (activities_[variable] > limit) {
    for (double& activity : activities_)
      activity /= limit;
    increment_ /= limit;
  }
  if (placesInHeap_[variable] >= 0)
    siftUp(placesInHeap_[variable]);
}

void ClauseSolver::enqueue(uint32_t variable) {
  if (placesInHeap_[variable] >= 0)
    return;
  heap_.push_back(variable);
  siftUp(heap_.size() - 1);
}

void ClauseSolver::siftUp(size_t place) {
  const uint32_t variable = heap_[place];
  for (; place > 0 && activities_[heap_[(place - 1) / 2]] < activities_[variable]; place = (place - 1) / 2) {
    heap_[place] = heap_[(place - 1) / 2];
    placesInHeap_[heap_[place]] = int(place);
  }
  heap_[place] = variable;
  placesInHeap_[variable] = int(place);
}

uint32_t ClauseSolver::takeMostActive() {
  const uint32_t top = heap_.front(), last = heap_.back();
  heap_.pop_back();
  placesInHeap_[top] = -1;
  if (heap_.empty())
    return top;
  size_t place = 0;
  for (size_t child = 1; child < heap_.size(); child = 2 * place + 1) {
    if (child + 1 < heap_.size() && activities_[heap_[child + 1]] > activities_[heap_[child]])
      ++child;
    if (activities_[heap_[child]] <= activities_[last])
      break;
    heap_[place] = heap_[child];
    placesInHeap_[heap_[place]] = int(place);
    place = child;
  }
  heap_[place] = last;
  placesInHeap_[last] = int(place);
  return top;
}

} // namespace wavecheck
