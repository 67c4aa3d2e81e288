#include "verify/pieces/trace.h"

#include "semantics/term/simd.h"
#include "verify/core/terms.h"
#include "verify/pieces/bench.h"

#include <bitset>

namespace wavecheck::pieces {
namespace {

constexpr size_t samples = 256;
constexpr size_t mostRows = 1024;

using Samples = std::bitset<samples>;

class Tracer {
public:
  Tracer(const SourcePieces& source, llvm::ArrayRef<MachineLoop> machine, Bench& bench,
         llvm::MutableArrayRef<Trace> traces)
      : loops_(source.loops), machine_(machine), bench_(bench), traces_(traces),
        graph_(bench.launch.graph->waveSize()), style_(graph_.input("style of memory", 2, Scope::Wave)),
        copy_(graph_, [this](Term term, llvm::ArrayRef<Term> operands) { return plainer(term, operands); }),
        tape_(graph_, bestInstructionSet(), /*independentLanes=*/true) {
    for (size_t index = 0; index < loops_.size(); ++index)
      prepare(index);
    std::vector<std::pair<Term, Column>> inputs;
    for (const Term variable : tape_.variables())
      inputs.emplace_back(variable, tape_.keep(variable));
    tape_.finish();
    evaluator_.emplace(tape_, samples);
    for (const auto& [variable, column] : inputs)
      for (size_t sample = 0; sample < samples; ++sample)
        evaluator_->write(column, sample,
                          variable == style_ ? llvm::APInt(2, sample % 4) : tameValue(variable, sample));
  }

  void run(size_t from, size_t to, const Samples& reached, unsigned depth) {
    for (size_t index = from; index < to && !bench_.workshop.deadline.passed(); index = loops_[index].end)
      runLoop(index, reached, depth);
  }

private:
  struct Move {
    Column from, to;
  };
  struct Plan {
    Column entry, again;
    std::vector<Move> start, advance, finish;
    std::vector<Column> watched;
  };

  /// The source takes its usual choices, and neither side tells one NaN from another.
  Term plainer(Term term, llvm::ArrayRef<Term> operands) {
    if (term.is(Op::Var) && dependsOnChoice(term))
      return graph_.constant(term.width(), 0);
    if (term.is(Op::InitialByte))
      return tameByte(graph_.make(Op::InitialByte, 8, operands), operands[0], style_);
    if (term.is(Op::ReadLane) && operands[1].perLane())
      return operands[0];
    return term.is(Op::WithNaN) ? operands[0] : Term();
  }

  Column keep(Term term) { return tape_.keep(copy_(bench_.settled(term))); }

  void prepare(size_t index) {
    const SourceLoop& loop = loops_[index];
    const MachineLoop& code = machine_[index];
    Plan& plan = plans_.emplace_back(Plan{keep(loop.entry), keep(loop.again)});
    const auto carry = [&](Term first, Term current, Term next) {
      plan.start.push_back({keep(first), keep(current)});
      plan.advance.push_back({keep(next), keep(current)});
    };
    const Term always = loop.entry.like(1);
    for (const Term goesOn : {loop.goesOn, code.goesOn})
      if (goesOn && !goesOn.isConstant())
        carry(always, goesOn, always);
    for (const Carried& carried : loop.carried)
      carry(carried.first, carried.current, carried.next);
    for (size_t slot = 1; slot < code.next.perPlace; ++slot)
      if (code.changes(slot) && slot != execSlot())
        carry(code.first[slot], code.current[slot], code.next.values[slot]);
    for (const Exit& exit : loop.exits) {
      if (exit.choice)
        plan.finish.push_back({keep(exit.leaves), keep(exit.choice)});
      for (const auto& [after, value] : exit.values)
        plan.finish.push_back({keep(value), keep(after)});
    }
    for (const Term term : traces_[index].watched)
      plan.watched.push_back(keep(term));
  }

  uint64_t valueOf(const Column& column, size_t sample) const {
    const uint64_t high = column.planes.size() > 1 ? evaluator_->plane(column.planes[1])[sample] : 0;
    return high << 32 | evaluator_->plane(column.planes[0])[sample];
  }

  Samples where(const Column& condition) const {
    Samples found;
    for (size_t sample = 0; sample < samples; ++sample)
      found[sample] = valueOf(condition, sample) != 0;
    return found;
  }

  /// All values move at once, since one may take another's place.
  void move(llvm::ArrayRef<Move> moves, const Samples& which) {
    std::vector<uint32_t> held;
    for (const Move& each : moves)
      for (const uint32_t plane : each.from.planes)
        held.insert(held.end(), evaluator_->plane(plane), evaluator_->plane(plane) + samples);
    auto next = held.begin();
    for (const Move& each : moves)
      for (const uint32_t plane : each.to.planes)
        for (size_t sample = 0; sample < samples; ++sample, ++next)
          if (which[sample])
            evaluator_->plane(plane)[sample] = *next;
  }

  void runLoop(size_t index, const Samples& reached, unsigned depth) {
    const Plan& plan = plans_[index];
    Trace& trace = traces_[index];
    evaluator_->run();
    Samples going = reached & where(plan.entry), forced;
    move(plan.start, ~Samples());
    std::vector<std::array<uint64_t, samples>> first(plan.watched.size());
    const unsigned iterations = depth < 2 ? 3 : 2;
    for (unsigned iteration = 0; iteration < iterations; ++iteration) {
      run(index + 1, loops_[index].end, going, depth + 1);
      evaluator_->run();
      std::vector<size_t> kept;
      for (size_t sample = 0; sample < samples && trace.rows.size() < mostRows; ++sample)
        if (going[sample]) {
          kept.push_back(sample);
          trace.rows.push_back({iteration, forced[sample]});
        }
      for (size_t i = 0; i < plan.watched.size(); ++i) {
        Trace::Values& values = trace.columns[trace.watched[i].id()];
        for (const size_t sample : kept) {
          values.now.push_back(valueOf(plan.watched[i], sample));
          values.first.push_back(iteration == 0 ? first[i][sample] = values.now.back() : first[i][sample]);
        }
      }
      // If few samples go round again, a part of the others is made to.
      const Samples goesOn = going & where(plan.again);
      for (size_t sample = 0; sample < samples; ++sample) {
        forced[sample] = forced[sample] || (!goesOn[sample] && goesOn.count() < 8 && sample % 3 != 0);
        going[sample] = going[sample] && (goesOn[sample] || forced[sample]);
      }
      if (iteration + 1 < iterations)
        move(plan.advance, going);
    }
    move(plan.finish, ~Samples());
  }

  llvm::ArrayRef<SourceLoop> loops_;
  llvm::ArrayRef<MachineLoop> machine_;
  Bench& bench_;
  llvm::MutableArrayRef<Trace> traces_;
  Graph graph_;
  Term style_;
  Substitution copy_;
  Tape tape_;
  std::optional<Evaluator> evaluator_;
  std::vector<Plan> plans_;
};

} // namespace

void traceLoops(const SourcePieces& source, llvm::ArrayRef<MachineLoop> machine, Bench& bench,
                llvm::MutableArrayRef<Trace> traces) {
  Tracer(source, machine, bench, traces).run(0, source.loops.size(), ~Samples(), 0);
}

} // namespace wavecheck::pieces
