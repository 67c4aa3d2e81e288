#include "codegen/target/cdna5.h"
#include "semantics/ir/operation.h"
#include "semantics/state/cdna5_formulas.h"
#include "semantics/state/cluster.h"
#include "semantics/state/integer_formulas.h"
#include "semantics/state/lanes.h"
#include "semantics/state/wave_inputs.h"
#include "support/errors.h"

// Intrinsics that read the launch or other lanes.

namespace wavecheck::ir {
namespace {

Elements fromLaunch(const Operation& op, Term value) {
  if (!value)
    throw Unsupported("implicit input that the calling convention lacks");
  return {op.context.defined(zext(value, op.results[0].width))};
}

Term takesPart(const Context& context) {
  return context.wholeWave ? context.graph.boolean(true) : context.guard;
}
Term execOf(const Context& context) { return ballot(takesPart(context)); }
Term inAnyLane(const Context& context, Term condition) {
  return ne(ballot(takesPart(context) & condition), 0);
}

/// Sends an element through a lane operation, bits and poison alike.
template <class Move>
Element moved(const Element& element, Move move) {
  return {move(element.bits), element.poison.isZero() ? element.poison : move(element.poison)};
}

Element firstLaneOf(const Context& context, const Element& element) {
  return moved(element, [&](Term value) { return readFirstLane(value, execOf(context)); });
}

/// An operand that must be the same in all lanes, or else the result is poison.
Term uniform(Site& s, size_t operand) {
  const Element first = firstLaneOf(s.context, s.element(operand));
  s.poisonIf(inAnyLane(s.context, s.element(operand).poison | ne(s[operand], first.bits)));
  return first.bits;
}

/// An operand that is read in the first lane, and whose poison spreads from there.
Term firstLane(Site& s, size_t operand) {
  const Element first = firstLaneOf(s.context, s.element(operand));
  s.poisonIf(first.poison);
  return first.bits;
}

/// Starts an operation whose poison does not simply follow this lane's operands.
void clearPoison(Site& s) { s.poison = s.context.graph.boolean(false); }

Term result(Site& s, const Element& element) {
  s.poisonIf(element.poison);
  return element.bits;
}

/// An operand as it is in any lane: an inactive one holds nothing.
Element inEveryLane(const Site& s, size_t operand) {
  return {s[operand], s.element(operand).poison | ~takesPart(s.context)};
}

Term laneMask(Site& s, const Element& condition) {
  clearPoison(s);
  return zext(ballot(takesPart(s.context) & s.context.freeze(condition)), s.type.width);
}

Term compareAcrossWave(Site& s) {
  const bool isFloat = s.operation.variant != 0;
  const uint64_t predicate = s.operation.immediate(2);
  if (isFloat ? predicate > 15 : predicate < 32 || predicate > 41)
    return result(s, s.context.poison(s.type.width));
  const Operation comparison{s.context, s.operation.operands, {ScalarType{1}}};
  return laneMask(s, perform(isFloat ? "fcmp" : "icmp", comparison)[0]);
}

Term inverseBallot(Site& s) { return laneBit(zext(uniform(s, 0), s.context.graph.waveSize())); }

template <Term (*Formula)(Term)>
Term ofUniformMask(Site& s) {
  return zext(Formula(uniform(s, 0)), s.type.width);
}

Term readFirst(Site& s) {
  clearPoison(s);
  return firstLane(s, 0);
}

Term readOneLane(Site& s) {
  clearPoison(s);
  const Term lane = uniform(s, 1);
  return result(s, moved(inEveryLane(s, 0), [&](Term value) { return readLane(value, lane); }));
}

Term writeOneLane(Site& s) {
  clearPoison(s);
  const Term value = uniform(s, 0);
  const Term here = eq(laneId(s.context.graph), uniform(s, 1) & (s.context.graph.waveSize() - 1));
  return result(s, choose(here, s.context.defined(value), s.element(2)));
}

/// What `fetch` brings of the operand `source`, over `old`.
template <class Fetch>
Term fetched(Site& s, size_t source, bool fetchInactive, const Element& old, Fetch fetch) {
  const Element value = fetchInactive ? inEveryLane(s, source) : s.element(source);
  const Element brought = moved(value, [&](Term bits) { return fetch(bits).value; });
  return result(s, choose(fetch(value.bits).writes, brought, old));
}

/// With an old value as the first operand, or without.
Term moveDpp(Site& s) {
  const size_t source = s.operation.variant;
  const auto field = [&](size_t index) { return unsigned(s.operation.immediate(source + index)); };
  const Dpp dpp{field(1), field(2), field(3), {.boundControl = field(4) != 0}};
  clearPoison(s);
  return fetched(s, source, false, source == 0 ? s.context.poison(s.type.width) : s.element(0),
                 [&](Term value) { return fetchDpp(value, execOf(s.context), dpp); });
}

Term moveDpp8(Site& s) {
  clearPoison(s);
  return result(s, moved(s.element(0), [&](Term value) {
                  return fetchDpp8(value, execOf(s.context), s.operation.immediate(1), false);
                }));
}

constexpr unsigned otherRow = 1;
constexpr unsigned variableSelector = 2;

Term permuteInRow(Site& s) {
  const bool variable = (s.operation.variant & variableSelector) != 0;
  const size_t flags = variable ? 3 : 4;
  const FetchRule rule{s.operation.immediate(flags) != 0, s.operation.immediate(flags + 1) != 0};
  clearPoison(s);
  const Term selector = variable ? result(s, s.element(2)) : rowSelector(firstLane(s, 2), firstLane(s, 3));
  return fetched(s, 1, rule.fetchInactive, s.element(0), [&](Term value) {
    return fetchInRow(value, execOf(s.context), selector, (s.operation.variant & otherRow) != 0, rule);
  });
}

Term swapHalves(Site& s) {
  if (s.context.graph.waveSize() == 32)
    return s[0];
  clearPoison(s);
  return result(s, moved(inEveryLane(s, 0), fetchOtherHalf));
}

Elements swapRuns(const Operation& op) {
  op.context.effects.assume("swaps-heed-exec");
  const FetchRule rule{op.immediate(2) != 0 || isCdna5(op.context.target), op.immediate(3) != 0};
  Elements results;
  for (const size_t own : {0, 1}) {
    Site s(op, own);
    clearPoison(s);
    const Term bits = fetched(s, 1 - own, rule.fetchInactive, s.element(own), [&](Term value) {
      return fetchSwapped(value, execOf(s.context), op.variant, own == 0, rule);
    });
    results.push_back({bits, s.poison});
  }
  return results;
}

/// gfx1250's, whose variant is the pattern.
Term permuteInGroup(Site& s) {
  clearPoison(s);
  const Term amount = firstLane(s, 1), width = firstLane(s, 2);
  s.poisonIf(~isGroupWidth(width));
  const Term lane = laneInGroup(LanePattern(s.operation.variant), amount, width);
  return result(s, moved(inEveryLane(s, 0), [&](Term value) { return readLane(value, lane); }));
}

Term indexInGroup(Site& s) {
  s.poison = s.element(0).poison;
  return addressInGroup(s[0], firstLane(s, 1));
}

/// The variant is the axis, or 3 for the flat number.
template <std::array<Term, 3> Cluster::* ByAxis, Term Cluster::* Flat = nullptr>
Elements fromCluster(const Operation& op) {
  if (!isCdna5(op.context.target))
    throw Unsupported("clusters on a processor that lacks them");
  const Cluster cluster(op.context.graph);
  // Outside a cluster, nothing sets the register that holds its shape.
  const Term value = zext(op.variant < 3 ? (cluster.*ByAxis)[op.variant] : cluster.*Flat, 32);
  return {{value, Flat != nullptr ? eq(cluster.number, 0) : op.context.graph.boolean(false)}};
}

void addClusters(OperationTable& table) {
  const std::string prefix = "llvm.amdgcn.cluster.";
  constexpr auto place = fromCluster<&Cluster::place, &Cluster::flatPlace>;
  constexpr auto last = fromCluster<&Cluster::last, &Cluster::flatLast>;
  for (unsigned axis = 0; axis < 3; ++axis) {
    table.whole(prefix + "id." + "xyz"[axis], fromCluster<&Cluster::position>, axis);
    table.whole(prefix + "workgroup.id." + "xyz"[axis], place, axis);
    table.whole(prefix + "workgroup.max.id." + "xyz"[axis], last, axis);
  }
  table.whole(prefix + "workgroup.flat.id", place, 3);
  table.whole(prefix + "workgroup.max.flat.id", last, 3);
}

/// The variant says which half of EXEC it starts with.
Elements readExec(const Operation& op) {
  const unsigned width = op.resultWidth();
  if (32 * op.variant + width > 64)
    throw Unsupported("llvm.read_register with a type that is not the register's");
  return op.unpacked(op.context.defined(extract(zext(execOf(op.context), 64), 32 * op.variant, width)));
}

/// The compiler keeps what it likes in these registers.
Elements readCompilersRegister(const Operation& op) {
  return op.unpacked(op.context.defined(op.context.graph.arbitrary(op.resultWidth())));
}

Elements saveStack(const Operation& op) {
  op.context.effects.assume("saved-stack");
  return readCompilersRegister(op);
}

/// Only a function that is called has one. The compiler may always say that it does not know it.
Term returnAddress(Site& s) {
  Graph& graph = s.context.graph;
  const bool isKnown = s.context.launch.inheritsScratch && s.operation.immediate(0) == 0;
  return isKnown ? ite(graph.option(1), 0, returnAddressOf(graph)) : graph.constant(s.type.width, 0);
}

/// It may be moved, so only its high word means anything.
Elements programCounter(const Operation& op) {
  const auto page = op.context.launch.symbols.find(codeAddressSymbol);
  if (page == op.context.launch.symbols.end())
    throw Unsupported("intrinsic llvm.amdgcn.s.getpc");
  return {op.context.defined(sext(concat(page->second, op.context.graph.arbitrary(32)), 64))};
}

/// RDNA 4 3.5.3.4.
Elements waveInGroup(const Operation& op) {
  const Context& context = op.context;
  return fromLaunch(op, context.target.has("architected-sgprs")
                            ? extract(context.graph.input("ttmp8", 32, Scope::Wave), 25, 5)
                            : Term());
}

void addRegisters(OperationTable& table) {
  const auto named = [](const char* name) { return "llvm.read_register(" + std::string(name) + ")"; };
  table.whole(named("exec"), readExec);
  table.whole(named("exec_lo"), readExec);
  table.whole(named("exec_hi"), readExec, 1);
  for (const char* name : {"m0", "flat_scratch", "flat_scratch_lo", "flat_scratch_hi"})
    table.whole(named(name), readCompilersRegister);
}

Term swizzleLanes(Site& s) {
  clearPoison(s);
  return result(s, moved(s.element(0), [&](Term value) {
                  return swizzle(value, execOf(s.context), s.operation.immediate(1));
                }));
}

template <Term (*Permute)(Term, Term, Term, unsigned)>
Term permuteLanes(Site& s) {
  const Generation generation = s.context.target.generation;
  const bool halves = generation == Generation::Gfx10 || generation == Generation::Gfx11;
  const unsigned span = halves ? 32 : s.context.graph.waveSize();
  // A lane that pushes to a poison address may reach any other. One that pulls harms itself alone.
  s.poison = Permute == pushToLane ? inAnyLane(s.context, s.element(0).poison) : s.element(0).poison;
  return result(
      s, moved(s.element(1), [&](Term value) { return Permute(value, execOf(s.context), s[0], span); }));
}

constexpr std::array<std::pair<const char*, const char*>, 9> waveReductions{{{"add", "add"},
                                                                             {"sub", "add"},
                                                                             {"and", "and"},
                                                                             {"or", "or"},
                                                                             {"xor", "xor"},
                                                                             {"min", "llvm.smin"},
                                                                             {"max", "llvm.smax"},
                                                                             {"umin", "llvm.umin"},
                                                                             {"umax", "llvm.umax"}}};

Term reduceWave(Site& s) {
  Context& context = s.context;
  const auto [name, step] = waveReductions.at(s.operation.variant);
  const bool counts = std::string_view(step) == "add" || std::string_view(step) == "xor";
  s.poison = inAnyLane(context, s.poison);
  // An inactive lane gives nothing to a sum, and repeats the first lane's value for the others.
  Term value = ite(takesPart(context), s[0], counts ? s[0].like(0) : readFirstLane(s[0], execOf(context)));
  for (unsigned distance = 1; distance < context.graph.waveSize(); distance *= 2) {
    const Term other = readLane(value, laneId(context.graph) ^ distance);
    value = performOn(step, context, s.type, {context.defined(value), context.defined(other)}).bits;
  }
  value = readLane(value, context.graph.constant(32, 0));
  return std::string_view(name) == "sub" ? -value : value;
}

Term setInactive(Site& s) {
  clearPoison(s);
  return result(s, choose(s.context.guard, s.element(0), s.element(1)));
}

/// Without an operating system, the sizes of the launch come before a kernel's arguments.
Elements readLaunchSize(const Operation& op) {
  const Launch& launch = op.context.launch;
  if (op.context.target.os != OperatingSystem::None || !launch.kernargPointer)
    return fromLaunch(op, {});
  const Access word{Space::Global, launch.kernargPointer + 4 * int64_t{op.variant}, 4, op.context.guard};
  return {op.context.defined(op.context.effects.load(word).bits)};
}

/// Where there is no kernel descriptor, the linker fills the size in.
Elements staticLdsSize(const Operation& op) {
  const auto& symbols = op.context.launch.symbols;
  if (const auto symbol = symbols.find("llvm.amdgcn.groupstaticsize");
      symbol != symbols.end() && op.context.target.os != OperatingSystem::Hsa)
    return {op.context.defined(trunc(symbol->second, 32))};
  const bool isExact = op.context.target.os == OperatingSystem::Hsa || op.context.launch.staticLdsBytes == 0;
  if (!isExact || !op.context.launch.kernargPointer)
    throw Unsupported("llvm.amdgcn.groupstaticsize that neither a descriptor nor the linker gives");
  return {op.context.defined(op.context.graph.constant(32, op.context.launch.staticLdsBytes))};
}

/// The frame gives these a meaning where it can: see lane_control.cpp.
Elements controlLanes(const Operation& /*op*/) {
  throw Unsupported("intrinsic that turns lanes on or off, outside a shader that is compared with its code");
}

void addLaunchValues(OperationTable& table) {
  for (unsigned axis = 0; axis < 3; ++axis) {
    table.whole(
        std::string("llvm.amdgcn.workitem.id.") + "xyz"[axis],
        [](const Operation& op) { return fromLaunch(op, op.context.launch.workItemId.at(op.variant)); },
        axis);
    table.whole(
        std::string("llvm.amdgcn.workgroup.id.") + "xyz"[axis],
        [](const Operation& op) { return fromLaunch(op, op.context.launch.workGroupId.at(op.variant)); },
        axis);
    table.whole(std::string("llvm.r600.read.local.size.") + "xyz"[axis], readLaunchSize, 6 + axis);
  }
  addClusters(table);
  table.whole("llvm.amdgcn.groupstaticsize", staticLdsSize);
  static constexpr std::array<std::pair<const char*, Term Launch::*>, 5> fields{
      {{"dispatch.ptr", &Launch::dispatchPointer},
       {"queue.ptr", &Launch::queuePointer},
       {"kernarg.segment.ptr", &Launch::kernargPointer},
       {"implicitarg.ptr", &Launch::implicitArgPointer},
       {"dispatch.id", &Launch::dispatchId}}};
  for (unsigned index = 0; index < fields.size(); ++index)
    table.whole(
        std::string("llvm.amdgcn.") + fields.at(index).first,
        [](const Operation& op) { return fromLaunch(op, op.context.launch.*fields.at(op.variant).second); },
        index);
  table.each("llvm.amdgcn.wavefrontsize",
             [](Site& s) { return s.context.graph.constant(32, s.context.graph.waveSize()); });
}

} // namespace

void addWaveOperations(OperationTable& table) {
  table.family("The launch and other lanes");
  addLaunchValues(table);
  addRegisters(table);
  table.each("llvm.returnaddress", returnAddress);
  table.whole("llvm.amdgcn.s.getpc", programCounter);
  table.whole("llvm.amdgcn.wave.id", waveInGroup);
  table.whole("llvm.stacksave", saveStack);
  table.whole("llvm.stackrestore", [](const Operation&) { return Elements(); });
  for (const char* name : {"kill", "wqm.demote", "ps.live", "live.mask", "init.exec", "init.exec.from.input",
                           "init.whole.wave", "cs.chain", "endpgm"})
    table.whole(std::string("llvm.amdgcn.") + name, controlLanes);
  table.each("llvm.amdgcn.ballot", [](Site& s) { return laneMask(s, s.element(0)); });
  table.each("llvm.amdgcn.icmp", compareAcrossWave, 0);
  table.each("llvm.amdgcn.fcmp", compareAcrossWave, 1);
  table.each("llvm.amdgcn.inverse.ballot", inverseBallot);
  table.each("llvm.amdgcn.mbcnt.lo", [](Site& s) { return countLanesBelow(s[0], false) + s[1]; });
  table.each("llvm.amdgcn.mbcnt.hi", [](Site& s) { return countLanesBelow(s[0], true) + s[1]; });
  table.each("llvm.amdgcn.s.wqm", ofUniformMask<wholeQuads>);
  table.each("llvm.amdgcn.s.quadmask", ofUniformMask<anyInQuad>);
  table.each("llvm.amdgcn.s.bitreplicate", ofUniformMask<doubleEachBit>);
  table.each("llvm.amdgcn.wqm.vote", [](Site& s) {
    clearPoison(s);
    return laneBit(wholeQuads(ballot(takesPart(s.context) & s.context.freeze(s.element(0)))));
  });
  table.each("llvm.amdgcn.readfirstlane", readFirst);
  table.each("llvm.amdgcn.readlane", readOneLane);
  table.each("llvm.amdgcn.writelane", writeOneLane);
  table.each("llvm.amdgcn.mov.dpp", moveDpp, 0);
  table.each("llvm.amdgcn.update.dpp", moveDpp, 1);
  table.each("llvm.amdgcn.mov.dpp8", moveDpp8);
  table.each("llvm.amdgcn.permlane16", permuteInRow);
  table.each("llvm.amdgcn.permlanex16", permuteInRow, otherRow);
  table.each("llvm.amdgcn.permlane16.var", permuteInRow, variableSelector);
  table.each("llvm.amdgcn.permlanex16.var", permuteInRow, variableSelector | otherRow);
  table.each("llvm.amdgcn.permlane.bcast", permuteInGroup, unsigned(LanePattern::Broadcast));
  table.each("llvm.amdgcn.permlane.up", permuteInGroup, unsigned(LanePattern::Up));
  table.each("llvm.amdgcn.permlane.down", permuteInGroup, unsigned(LanePattern::Down));
  table.each("llvm.amdgcn.permlane.xor", permuteInGroup, unsigned(LanePattern::Xor));
  table.each("llvm.amdgcn.permlane.idx.gen", indexInGroup);
  table.each("llvm.amdgcn.permlane64", swapHalves);
  table.whole("llvm.amdgcn.permlane16.swap", swapRuns, 16);
  table.whole("llvm.amdgcn.permlane32.swap", swapRuns, 32);
  table.each("llvm.amdgcn.ds.swizzle", swizzleLanes);
  table.each("llvm.amdgcn.ds.bpermute", permuteLanes<pullFromLane>);
  table.each("llvm.amdgcn.ds.bpermute.fi.b32", [](Site& s) {
    s.poison = s.element(0).poison;
    return result(s, moved(inEveryLane(s, 1), [&](Term value) { return readLane(value, lshr(s[0], 2)); }));
  });
  table.each("llvm.amdgcn.ds.permute", permuteLanes<pushToLane>);
  for (unsigned index = 0; index < waveReductions.size(); ++index)
    table.each(std::string("llvm.amdgcn.wave.reduce.") + waveReductions.at(index).first, reduceWave, index);
  table.each("llvm.amdgcn.set.inactive", setInactive);
  table.each("llvm.amdgcn.set.inactive.chain.arg", setInactive);
  for (const char* name : {"wwm", "strict.wwm", "wqm", "softwqm", "strict.wqm"})
    table.each(std::string("llvm.amdgcn.") + name, [](Site& s) { return s[0]; });
}

} // namespace wavecheck::ir
