#include "semantics/solver/solver.h"

#include "semantics/solver/encode.h"
#include "semantics/term/graph.h"

#include <llvm/ADT/DenseSet.h>

#include <future>

namespace wavecheck {
namespace {

/// Making a context takes milliseconds, so each process keeps one. It is never freed: that is slow too.
z3::context& sharedContext() {
  static auto* const context = new z3::context;
  return *context;
}

z3::tactic bitBlaster(z3::context& context) {
  const auto step = [&](const char* name) { return z3::tactic(context, name); };
  return step("simplify") & step("fpa2bv") & step("propagate-values") & step("simplify") &
         step("ackermannize_bv") & step("solve-eqs") & step("max-bv-sharing") & step("bit-blast") &
         step("simplify") & step("aig") & step("sat");
}

/// Interrupts Z3 after some processor time. Z3's own timeout counts wall time, which a busy machine eats,
/// and keeps a pool of threads, which does not survive a fork.
class Alarm {
public:
  Alarm(z3::context& context, double seconds) {
    clockid_t clock = 0;
    pthread_getcpuclockid(pthread_self(), &clock);
    const auto used = [clock] {
      timespec now{};
      clock_gettime(clock, &now);
      return double(now.tv_sec) + 1e-9 * double(now.tv_nsec);
    };
    watcher_ = std::thread([&context, used, end = used() + seconds, done = finished_.get_future()] {
      while (done.wait_for(std::chrono::duration<double>(std::max(end - used(), 0.005))) ==
             std::future_status::timeout)
        if (used() >= end)
          context.interrupt();
    });
  }
  ~Alarm() {
    finished_.set_value();
    watcher_.join();
  }

private:
  std::promise<void> finished_;
  std::thread watcher_;
};

z3::check_result checkWithin(z3::solver& solver, double seconds) {
  const Alarm alarm(solver.ctx(), seconds);
  return solver.check();
}

/// SMT-LIB has no operator from a float to its bits, as Z3 does. Each use becomes a variable whose bits are
/// that float.
z3::expr inStandardOperators(const z3::expr& formula) {
  z3::context& context = formula.ctx();
  z3::expr_vector uses(context), variables(context), parts(context);
  parts.push_back(formula);
  llvm::DenseSet<unsigned> seen;
  for (std::vector<z3::expr> pending = {formula}; !pending.empty();) {
    const z3::expr node = pending.back();
    pending.pop_back();
    if (!seen.insert(node.id()).second)
      continue;
    for (unsigned i = 0; i < node.num_args(); ++i)
      pending.push_back(node.arg(i));
    if (node.decl().decl_kind() != Z3_OP_FPA_TO_IEEE_BV)
      continue;
    uses.push_back(node);
    variables.push_back(context.constant(("bits" + std::to_string(uses.size())).c_str(), node.get_sort()));
    const z3::expr number =
        z3::to_expr(context, Z3_mk_fpa_to_fp_bv(context, variables.back(), node.arg(0).get_sort()));
    parts.push_back(z3::to_expr(context, Z3_mk_eq(context, number, node.arg(0))));
  }
  return uses.empty() ? formula : z3::mk_and(parts).substitute(uses, variables);
}

} // namespace

llvm::APInt Model::operator()(Term leaf, uint64_t address) const {
  if (leaf.is(Op::LaneId))
    return {leaf.width(), lane};
  if (leaf.is(Op::InitialByte))
    return {8, memory.contains(address) ? memory.at(address) : 0U};
  const auto found = variables.find(leaf.graph().variable(leaf).name);
  return found == variables.end() ? llvm::APInt(leaf.width(), 0) : found->second;
}

Answer solve(Term condition, const SolverOptions& options) {
  if (condition.isConstant())
    return {condition.isZero() ? Satisfiability::Unsatisfiable : Satisfiability::Satisfiable};
  if (options.seconds <= 0)
    return {};
  try {
    z3::context& context = sharedContext();
    Encoder encoder(context, options);
    z3::solver solver = bitBlaster(context).mk_solver();
    solver.add(encoder.assertion(condition));
    switch (checkWithin(solver, options.seconds)) {
    case z3::unsat: return {Satisfiability::Unsatisfiable};
    case z3::sat: return {Satisfiability::Satisfiable, encoder.read(solver.get_model())};
    case z3::unknown: break;
    }
    return {};
  } catch (const z3::exception&) {
    return {}; // Interrupted, or out of memory.
  }
}

std::string toSmtLib(Term condition, const SolverOptions& options) {
  z3::solver solver(sharedContext());
  solver.add(inStandardOperators(Encoder(sharedContext(), options).assertion(condition)));
  return solver.to_smt2();
}

void prepareSolver() { sharedContext(); }

} // namespace wavecheck
