// The rules here err on the side of waiting. They follow the tables of required wait states in AMD's guides,
// and for GFX10 and later the errata that LLVM works around.

#include "superopt/code/hazards.h"

#include "semantics/isa/dpp.h"

#include <set>

namespace wavecheck::superopt {
namespace {

constexpr const char* waitForAllDependencies = "s_waitcnt_depctr 0x0";
/// No rule asks for more wait states, or for more vector instructions in between.
constexpr int longestGap = 6;

bool isVectorAlu(const Line& line) { return line.is("v_"); }
bool isScalarMemory(const Line& line) {
  return line.is("s_") && (line.mentions("_load_") || line.mentions("_store_"));
}
bool isVectorMemory(const Line& line) { return !line.is("v_") && !line.is("s_"); }
bool isDependencyWait(const Line& line) { return line.is("s_waitcnt_depctr") || line.is("s_wait_alu"); }

bool isTranscendental(const Line& line) {
  return llvm::any_of(std::array{"v_rcp", "v_rsq", "v_sqrt", "v_exp", "v_log", "v_sin", "v_cos", "v_s_"},
                      [&](const char* name) { return line.is(name); });
}

bool crossesLanes(const Line& line) {
  return line.mentions("lane") || llvm::any_of(line.instruction.modifiers, [](const Modifier& modifier) {
           return isDppModifier(modifier.name);
         });
}

bool writesPart(const Line& line) {
  const Modifier* selector = line.instruction.modifier("dst_sel");
  return (selector && selector->text != "DWORD") || line.instruction.modifier("op_sel") ||
         line.mentions("mixhi");
}

bool writesScalar(const Line& line) {
  return llvm::any_of(line.writes, [](Touch write) {
    return write.location >= firstScalar && write.location != sccLocation;
  });
}

bool names(const Line& line, RegisterFile file) {
  return llvm::any_of(line.instruction.operands, [&](const Operand& operand) {
    return operand.kind == Operand::Kind::Register && operand.reg.file == file;
  });
}

bool overlap(llvm::ArrayRef<Touch> first, llvm::ArrayRef<Touch> second, bool scalar) {
  return llvm::any_of(first, [&](Touch touch) {
    return (touch.location >= firstScalar) == scalar && touch.location != sccLocation &&
           bitsTouched(second, touch.location) != 0;
  });
}

/// Up to GFX9: the wait states that must lie between two instructions.
int waitStatesBetween(const Target& target, const Line& first, const Line& second) {
  bool passesScalar = overlap(first.writes, second.reads, true);
  bool passesVector =
      overlap(first.writes, second.reads, false) || overlap(first.writes, second.writes, false);
  if (first.is("s_setreg") && (second.is("s_setreg") || second.is("s_getreg")))
    return 2;
  if (first.is("s_") && names(first, RegisterFile::M0) && !second.pure)
    return 1;
  if (isScalarMemory(second) && passesScalar && target.generation == gfx6)
    return 4;
  if (isVectorMemory(first) && first.reads.size() > 3 && isVectorAlu(second) &&
      overlap(second.writes, first.reads, false))
    return 2;
  if (!isVectorAlu(first))
    return 0;
  if ((passesScalar && isVectorMemory(second)) || (first.writesExec && crossesLanes(second)))
    return 5;
  if (passesScalar && (crossesLanes(second) || second.is("v_div_fmas")))
    return 4;
  if (passesVector && first.is("v_dot") && target.has("gfx90a-insts"))
    return 4;
  if (passesVector && crossesLanes(second))
    return 2;
  if (!target.has("gfx940-insts") || !isVectorAlu(second))
    return 0;
  return passesScalar ? 2 : int(passesVector && (isTranscendental(first) || writesPart(first)));
}

/// From GFX10: the vector ALU instructions that must lie between two, unless a dependency wait does.
int vectorStepsBetween(const Target& target, const Line& first, const Line& second) {
  if (target.has("valu-trans-use-hazard") && isTranscendental(first) && isVectorAlu(second) &&
      overlap(first.writes, second.reads, false))
    return longestGap;
  if (first.is("v_cmpx") && second.is("v_permlane"))
    return 1;
  return int(target.has("vmem-to-scalar-write-hazard") && isVectorMemory(first) && second.is("s_") &&
             (second.writesExec || overlap(second.writes, first.reads, true)));
}

/// By the ids of two lines, how much is missing between them.
using Shortfalls = std::map<std::pair<unsigned, unsigned>, int>;

class HazardFinder {
public:
  explicit HazardFinder(const Listing& listing)
      : lines_(listing.lines()), target_(listing.machine().target), predecessors_(lines_.size() + 1) {
    for (size_t line = 0; line < lines_.size(); ++line)
      for (size_t next : listing.successors(line))
        predecessors_[next].push_back(line);
  }

  /// What is missing before one line, on any path.
  Shortfalls before(size_t second) const {
    Shortfalls shortfalls;
    std::set<std::pair<size_t, int>> seen;
    for (std::vector<std::pair<size_t, int>> pending{{second, 0}}; !pending.empty();) {
      auto [after, gap] = pending.back();
      pending.pop_back();
      for (size_t first : predecessors_[after]) {
        int needed = (countsWaitStates() ? waitStatesBetween : vectorStepsBetween)(target_, lines_[first],
                                                                                   lines_[second]);
        if (needed > gap) {
          int& missing = shortfalls[{lines_[first].id, lines_[second].id}];
          missing = std::max(missing, needed - gap);
        }
        if (int further = gap + lengthOf(lines_[first]);
            further < longestGap && seen.emplace(first, further).second)
          pending.emplace_back(first, further);
      }
    }
    return shortfalls;
  }

  bool countsWaitStates() const { return target_.generation < gfx10; }

private:
  int lengthOf(const Line& line) const {
    const std::vector<Operand>& operands = line.instruction.operands;
    if (countsWaitStates())
      return line.is("s_nop") && !operands.empty() ? int(operands[0].integer) + 1 : 1;
    return line.instruction.text == waitForAllDependencies ? longestGap : int(isVectorAlu(line));
  }

  const std::vector<Line>& lines_;
  const Target& target_;
  std::vector<std::vector<size_t>> predecessors_;
};

/// On these, a write to a scalar register can overtake an earlier read of it, however long ago that was.
bool hasScalarWriteHazards(const Target& target) {
  return target.has("smem-to-vector-write-hazard") || target.generation >= gfx12 ||
         (target.generation == gfx11 && target.waveSize == 64);
}

void fenceScalarWrites(const Listing& original, Listing& edited) {
  std::set<unsigned> known;
  for (const Line& line : original.lines())
    known.insert(line.id);
  bool afterLoads = edited.machine().target.generation == gfx10;
  if (afterLoads && llvm::none_of(edited.lines(), isScalarMemory))
    return;
  for (size_t line = edited.lines().size(); line-- > 0;)
    if (!known.contains(edited.lines()[line].id) && writesScalar(edited.lines()[line]))
      afterLoads ? edited.insert(line, "s_mov_b32 null, 0") : edited.insert(line + 1, waitForAllDependencies);
}

bool isHarmless(const Line& line) {
  if (line.is("s_wait") || line.is("s_nop") || line.is("s_setpc") || line.is("s_endpgm"))
    return true;
  return line.pure && !writesScalar(line) && !writesPart(line) && !line.is("v_dot");
}

} // namespace

void guardHazards(const Listing& original, Listing& edited) {
  if (llvm::all_of(edited.lines(), isHarmless)) {
    for (size_t line = edited.lines().size(); line-- > 0;)
      if (edited.lines()[line].is("s_nop") || isDependencyWait(edited.lines()[line]))
        edited.erase(line);
    return;
  }
  if (hasScalarWriteHazards(edited.machine().target))
    fenceScalarWrites(original, edited);

  // What the compiler left that near is no hazard, or is guarded in a way that these rules do not know.
  Shortfalls accepted;
  HazardFinder before(original);
  for (size_t line = 0; line < original.lines().size(); ++line)
    accepted.merge(before.before(line));
  std::optional<HazardFinder> after(edited);
  for (size_t line = 0; line < edited.lines().size(); ++line) {
    int missing = 0;
    for (auto [pair, shortfall] : after->before(line))
      missing = std::max(missing, shortfall - accepted[pair]);
    if (missing > 0) {
      edited.insert(line, before.countsWaitStates() ? "s_nop " + std::to_string(missing - 1)
                                                    : waitForAllDependencies);
      after.emplace(edited);
    }
  }
}

} // namespace wavecheck::superopt
