// GFX10 to GFX12, where the hardware keeps most instructions apart by itself. Where LLVM and ACO differ on
// when a hazard is over, it is taken to be over when either says so.

#include "verify/static/hazards/vocabulary.h"

#include "codegen/target/release.h"

namespace wavecheck::hazards {
namespace {

constexpr Source permlaneSections = guide("RDNA 1 guide, 6.10; RDNA 3 and 4 guides, 7.2.8");
constexpr Source wmmaSections = guide("RDNA 3 guide, 7.9; RDNA 4 guide, 7.12.1");
constexpr Source parameterLoads = guide("RDNA 3 and 4 guides, 12.2.1.2");
constexpr Source release = guide("RDNA 3 and 4 guides, 3.3.2.1");
constexpr Source rdna4Dependencies = guide("RDNA 4 guide, 5.7");
constexpr Source rdna4Cases = guide("RDNA 4 guide, 5.7.2");
constexpr Source rdna4Words{Evidence::Liberty, "RDNA 4 guide, 5.7"};
constexpr Source llvmCalls{Evidence::Compilers, "LLVM's convention for calls, from release 20"};

constexpr const char* waitForSalu = "s_waitcnt_depctr 0xfffe";
constexpr const char* waitForValu = "s_waitcnt_depctr 0xfff";
constexpr const char* waitForSources = "s_waitcnt_depctr 0xffe3";

bool rdna1(const Target& target) { return target.has("vmem-to-scalar-write-hazard"); }
bool rdna2(const Target& target) { return gfx<10>(target) && !rdna1(target); }
bool needsValuBeforePermlane(const Target& target) { return target.has("vcmpx-permlane-hazard"); }
bool usesTransLate(const Target& target) { return target.has("valu-trans-use-hazard"); }
bool gfx11Wave64(const Target& target) { return gfx<11>(target) && target.waveSize == 64; }
bool needsExportPriority(const Target& target) { return target.has("required-export-priority"); }
bool flushesForCalls(const Target& target) {
  return rdna4(target) && hasChange(target, Change::CallsFlushSgprHazards);
}

template <Selector Which>
bool readsAny(const Site& site) {
  return llvm::any_of(site.reads, Which);
}
template <Selector Which>
bool writesAny(const Site& site) {
  return llvm::any_of(site.writes, Which);
}

bool isCalled(const Site& site) { return site.isInCalledFunction; }
bool forgetsReads(const Site& site) { return site.endsLdsNoOps; }
bool leaves(const Site& site) { return site.leaves(); }
bool endsProgram(const Site& site) { return site.branching == Branching::EndProgram; }
bool releasesVgprs(const Site& site) { return site.releasesVgprs(); }
bool drainsStores(const Site& site) { return site.drains(Counter::Store); }
bool drainsScalarLoads(const Site& site) { return site.drains(Counter::Data); }
bool drainsLoads(const Site& site) { return site.drains(Counter::Load) && site.drains(Counter::Data); }
bool storesToScratch(const Site& site) {
  return site.space == MemorySpace::Scratch && site.memory == MemoryClass::Store;
}
bool branches(const Site& site) {
  using enum Branching;
  return llvm::is_contained({Jump, IfScc, IfVcc, IfExec}, site.branching);
}

/// Not of the SOPP format, which has no register operand.
bool computesScalar(const Site& site) {
  return salu(site) && !site.has(Trait::CounterWait) &&
         (setreg(site) || llvm::any_of(site.instruction->operands, [](const Operand& operand) {
            return operand.kind == Operand::Kind::Register;
          }));
}

bool hasLiteral(const Site& site) {
  return llvm::any_of(site.instruction->operands,
                      [](const Operand& operand) { return literalOf(operand).has_value(); });
}

/// An image instruction whose list of addresses makes it at least 16 bytes long.
bool hasLongAddressList(const Site& site) {
  return site.unit == ExecutionUnit::Image &&
         llvm::any_of(site.instruction->operands,
                      [](const Operand& operand) { return operand.registers.size() > 5; });
}

bool hasUnevenOffset(const Site& site) {
  const Modifier* offset =
      site.unit == ExecutionUnit::Buffer ? site.instruction->modifier("offset") : nullptr;
  return offset && !offset->values.empty() && (offset->values[0] & 6) != 0;
}

bool getsPrivilegedState(const Site& site) {
  return getreg(site) && site.hardwareField().name == "STATE_PRIV";
}
bool getsStatus(const Site& site) { return getreg(site) && site.hardwareField().name == "STATUS"; }

constexpr Test nop = with<Trait::Nop>;
constexpr Test wmma = with<Trait::Wmma>;
constexpr Test setprio = with<Trait::SetsPriority>;
constexpr Test dependencyWait = with<Trait::DependencyWait>;
constexpr Test parameterLoad = in<ExecutionUnit::LdsDirect>;
constexpr Test outsideLds = allOf<vmem, noneOf<in<ExecutionUnit::Flat>>>;
constexpr Test ordersLds = anyOf<vmem, lds, drainsStores>;
constexpr Test drainsSalu = drains<Dependency::SaluWrite>;
constexpr Test drainsSources = drains<Dependency::MemorySource>;
constexpr Test drainsSgprs = drains<Dependency::ValuSgprWrite>;
constexpr Test drainsVcc = drains<Dependency::ValuVccWrite>;
/// Memory and exports wait for every earlier VALU's result.
constexpr Test drainsValu = anyOf<vectorMemoryOrExport, drains<Dependency::ValuVgprWrite>>;
constexpr Test forgetsMask = anyOf<dependencyWait, allOf<valu, anyOf<readsAny<sgprOrVcc>, hasLiteral>>>;

// What LLVM takes to settle GFX12's scalar writes, beside the waits that the guide names.
constexpr Test readsSgprsInOrder = in<ExecutionUnit::Smem, ExecutionUnit::Buffer, ExecutionUnit::Image>;
constexpr Test settlesSalu = anyOf<drainsSalu, readsSgprsInOrder>;
constexpr Test settlesSaluVcc = anyOf<settlesSalu, allOf<valu, writesAny<vcc>>>;
constexpr Test settlesSgprs = anyOf<drainsSgprs, readsSgprsInOrder, allOf<salu, readsAny<sgpr>>>;
constexpr Test settlesVcc =
    anyOf<drainsVcc, readsSgprsInOrder, allOf<salu, anyOf<readsAny<vcc>, writesAny<vcc>>>>;
/// No compiler guards the return address that a call writes, and the jump outlasts the write.
constexpr Test saluButCall = allOf<salu, noneOf<leaves>>;
constexpr Test calledSalu = allOf<saluButCall, isCalled>;
constexpr Test calledValu = allOf<valu, isCalled>;
constexpr Event valuReadsPair{valu, Direction::Read, sgprOrVcc, true};

bool laneMask(const RegisterUse& use) { return sgprOrVcc(use) && use.role == OperandRole::LaneMask; }
bool matrixAOrB(const RegisterUse& use) { return vgpr(use) && use.role != OperandRole::Accumulator; }

bool passesOneTransAtMost(const Match& match) {
  return llvm::count_if(match.path, [](const Site* site) { return trans(*site); }) < 2;
}

/// The load may let more VALUs be in flight than have passed. Transcendentals finish out of order.
bool waitsTooLittle(const Match& match) {
  constexpr unsigned fieldOffset = 12;
  unsigned allowed = match.second.dependencies >> fieldOffset;
  unsigned passed = llvm::count_if(match.path, [](const Site* site) { return valu(*site); });
  bool isUnordered =
      trans(match.first) || llvm::any_of(match.path, [](const Site* site) { return trans(*site); });
  return allowed > (isUnordered ? 0 : passed);
}

/// Another source of the second instruction is written after the change of EXEC, at most two VALUs after the
/// first and at most four before the second.
bool forwardsBothSides(const Match& match) {
  auto writesSource = [&](const Site& site) {
    return llvm::any_of(match.second.reads, [&](const RegisterUse& use) {
      return vectorSource(use) &&
             llvm::any_of(site.writes, [&](const RegisterUse& write) { return overlap(use.reg, write.reg); });
    });
  };
  unsigned valus = 0;
  std::optional<unsigned> valusAfter;
  for (const Site* site : llvm::reverse(match.path)) {
    if (valusAfter && salu(*site) && writesAny<exec>(*site))
      return *valusAfter <= 4 &&
             llvm::count_if(match.path, [](const Site* each) { return valu(*each); }) <= *valusAfter + 3;
    if (llvm::any_of(site->writes, [&](const RegisterUse& write) { return overlap(write.reg, match.reg); }))
      return false;
    if (!valusAfter && valu(*site) && writesSource(*site))
      valusAfter = valus;
    valus += valu(*site);
  }
  return false;
}

/// GFX12's rule on one kind of scalar write, in its three readings: as LLVM keeps it, as the guide words it,
/// and in a function whose caller may have read any SGPR.
struct ScalarWrite {
  const char* id;
  const char* meaning;
  const char* calledId;
  Event write;
  Event read;
  Test wait;
  Test settles;
  const char* repair;
};

// clang-format off
constexpr ScalarWrite scalarWrites[] = {
    {"salu-sgpr-unguarded", "An ALU reads what the SALU wrote to an SGPR pair that a VALU had read",
     "salu-sgpr-unguarded-in-callee", writes(saluButCall, sgpr), reads(alu, sgpr), drainsSalu, settlesSalu, "s_wait_alu 0xfffe"},
    {"salu-vcc-unguarded", "An ALU reads what the SALU wrote to VCC after a VALU had read it",
     "salu-vcc-unguarded-in-callee", writes(saluButCall, vcc), reads(alu, vcc), drainsSalu, settlesSaluVcc, "s_wait_alu 0xfffe"},
    {"valu-sgpr-unguarded", "A VALU reads what a VALU wrote to an SGPR pair that a VALU had read",
     "valu-sgpr-unguarded-in-callee", writes(valu, sgpr), reads(valu, sgpr), drainsSgprs, settlesSgprs, "s_wait_alu 0xf1ff"},
    {"valu-vcc-unguarded", "A VALU reads what a VALU wrote to VCC after a VALU had read it",
     "valu-vcc-unguarded-in-callee", writes(valu, vcc), reads(valu, vcc), drainsVcc, settlesVcc, "s_wait_alu 0xfffd"},
};

std::vector<Rule> otherRules() {
  return {
      {{"cmpx-permlane", "v_permlane is the first VALU after v_cmpx", permlaneSections, needsValuBeforePermlane},
       is(cmpx), is(permlane), vectorOperations(1, "v_mov_b32 v0, v0")},
      {{"cmpx-permlane", "v_permlane comes straight after v_cmpx", guide("RDNA 2 guide, 6.10"), rdna2},
       is(cmpx), is(permlane), {Gap::Unit::WaitStates, {1, 1, 1, 1}, nullptr, "v_mov_b32 v0, v0"}},
      {{"cmpx-nop-permlane", "Only v_nop parts v_cmpx from v_permlane", llvmAndAco, rdna1},
       is(cmpx), is(permlane), until(allOf<valu, noneOf<nop>>, "v_mov_b32 v0, v0")},

      {{"vmem-scalar-overwritten", "A scalar instruction overwrites an SGPR that vector memory or LDS has yet to read",
        llvmAndAco, rdna1},
       reads(anyOf<vmem, lds>, scalar), writes(anyOf<salu, smem>, namedScalar),
       until(anyOf<valu, drainsLoads, drainsSources>, waitForSources)},
      {{"smem-sgpr-overwritten", "A VALU overwrites an SGPR that scalar memory has yet to read", llvmAndAco, rdna1},
       reads(smem, scalar), writes(valu, sgprOrVcc), until(anyOf<computesScalar, drainsScalarLoads>, "s_mov_b32 null, 0")},
      {{"exec-overwritten", "A VALU overwrites EXEC, which an instruction of another kind has yet to read", llvmAndAco, rdna1},
       reads(noneOf<valu>, exec), writes(valu, exec), until(anyOf<allOf<valu, writesAny<scalar>>, drainsSalu>, waitForSalu)},
      {{"lds-branch-vmem", "Vector memory follows LDS across a branch", llvmAndAco, rdna1},
       is(lds), is(outsideLds), until(ordersLds, "s_waitcnt_vscnt null, 0x0"), nullptr, is(branches), ordersLds},
      {{"vmem-branch-lds", "LDS follows vector memory across a branch", llvmAndAco, rdna1},
       is(outsideLds), is(lds), until(ordersLds, "s_waitcnt_vscnt null, 0x0"), nullptr, is(branches), ordersLds},
      {{"address-list-buffer", "A buffer access with offset bit 1 or 2 set follows an image's long list of addresses",
        llvmAndAco, rdna1},
       is(hasLongAddressList), is(hasUnevenOffset), waitStates(1)},
      {{"float-atomic-denorm-mode", "s_denorm_mode follows a float atomic", llvmOnly, gfx<10>},
       is(allOf<vmem, with<Trait::FloatAtomic>>), is(with<Trait::SetsDenormalMode>),
       waitStates(3, anyOf<valu, with<Trait::CounterWait>>)},

      {{"trans-use", "A VALU reads a transcendental's result within six VALUs and two transcendentals",
        llvmAndAco, usesTransLate},
       writes(trans, vgpr), reads(valu, vectorSource), vectorOperations(6, waitForValu, drainsValu), passesOneTransAtMost},
      {{"partial-forwarding", "A VALU reads two fresh VGPRs, written before and after the SALU changed EXEC",
        llvmAndAco, gfx11Wave64},
       writes(valu, vgpr), reads(valu, vectorSource), vectorOperations(8, waitForValu, drainsValu), forwardsBothSides,
       is(allOf<salu, writesAny<exec>>), drainsValu},
      {{"mask-overwritten-by-salu", "An ALU reads what the SALU wrote over a VALU's lane mask", llvmAndAco, gfx11Wave64},
       reads(valu, laneMask), reads(alu, sgprOrVcc), until(drainsSalu, waitForSalu), nullptr,
       writes(saluButCall, sgprOrVcc), forgetsMask},
      {{"mask-overwritten", "An ALU reads what any ALU wrote over a VALU's lane mask", precaution, gfx11Wave64},
       reads(valu, laneMask), reads(alu, sgprOrVcc), until(dependencyWait, "s_waitcnt_depctr 0xf1fc"), nullptr,
       writes(alu, sgprOrVcc), nullptr, true},
      {{"export-priority", "A run of exports is not followed by s_setprio", llvmAndAco, needsExportPriority},
       is(exports), is(noneOf<exports, setprio>),
       withRemedy(waitStates(1), "`s_setprio 0` and two `s_nop 0` after the export")},
      {{"export-priority-delay", "The wave ends or regains its priority too soon after exports", llvmAndAco, needsExportPriority},
       is(exports), is(anyOf<setprio, endsProgram>), waitStates(2 + 1), nullptr, is(setprio)},
      {{"export-priority-wait", "The wave regains its priority too soon after it waits for exports", precaution, needsExportPriority},
       is(exports), is(setprio), waitStates(2 + 2), nullptr, is(setprio)},

      {{"valu-parameter-load", "A parameter load overwrites a VGPR that a VALU may still use", parameterLoads, gfx<11, 12>},
       touches(valu, vgpr), writes(parameterLoad, vgpr),
       withRemedy(vectorOperations(15, nullptr, drainsValu), "a lower count in its `wait_vdst` or `wait_va_vdst`"),
       waitsTooLittle},
      {{"vmem-parameter-load", "A parameter load overwrites a VGPR that memory has yet to read", parameterLoads, gfx<11, 12>},
       reads(anyOf<vmem, lds>, vectorSource), writes(allOf<parameterLoad, noneOf<drainsSources>>, vgpr),
       until(anyOf<valu, exports, drainsLoads, drainsSources>, waitForSources)},
      {{"wmma-wmma", "A WMMA's result is the A, B or index of the next VALU, another WMMA", wmmaSections, gfx<11, 12>},
       writes(wmma, vgpr), reads(wmma, matrixAOrB), vectorOperations(1, "v_nop")},

      {{"vgprs-released", "An instruction uses VGPRs after their release", release, gfx<11, 12>},
       is(releasesVgprs), is(anyOf<readsAny<vector>, writesAny<vector>, leaves>),
       withRemedy(until(nullptr, nullptr), "the release moved to just before `s_endpgm`")},
      {{"release-during-scratch-store", "The wave gives up its scratch memory with a store to it in flight",
        llvmOnly, gfx<11, 12>, &Progress::hasWaits},
       is(storesToScratch), is(releasesVgprs), withRemedy(until(drainsStores, nullptr), "the release taken out")},
      {{"release-without-nop", "No s_nop comes straight before the release of VGPRs", precaution, gfx<11, 12>},
       is(noneOf<nop>), is(releasesVgprs), waitStates(1)},

      {{"gds-end", "The wave ends straight after the wait for an ordered count or a GS register", llvmOnly, gfx<11>,
        &Progress::hasWaits},
       is(allOf<with<Trait::AlwaysGds>, with<Trait::AlwaysReturns>>), is(endsProgram), waitStates(2)},
      {{"halt-getreg", "s_getreg reads the wave's state straight after s_sethalt", rdna4Cases, gfx<12>},
       is(with<Trait::Halts>), is(anyOf<getsPrivilegedState, getsStatus>), waitStates(1)},
      {{"priority-getreg", "s_getreg reads STATE_PRIV straight after s_setprio", rdna4Cases, gfx<12>},
       is(setprio), is(getsPrivilegedState), waitStates(1)},
  };
}
// clang-format on

} // namespace

std::vector<Rule> dependencyRules() {
  std::vector<Rule> rules = otherRules();
  for (const ScalarWrite& row : scalarWrites) {
    Rule rule{.heading = {row.id, row.meaning, rdna4Dependencies, rdna4, &Progress::hasAluWaits},
              .first = valuReadsPair,
              .second = row.read,
              .gap = until(row.settles, row.repair),
              .between = row.write,
              .isForgottenBy = forgetsReads};
    rules.push_back(rule);
    rule.heading = {"scalar-writes-settle", row.meaning, rdna4Words, rdna4, &Progress::hasAluWaits};
    rule.gap.isClosedBy = row.wait;
    rules.push_back(rule);
    rules.push_back(
        {.heading = {row.calledId, "The same in a called function, whose caller may have read any SGPR",
                     llvmCalls, flushesForCalls, &Progress::hasAluWaits},
         .first = writes(row.write.test == saluButCall ? calledSalu : calledValu, row.write.selects),
         .second = row.read,
         .gap = until(row.settles, row.repair),
         .isDueOnLeaving = true});
  }
  return rules;
}

} // namespace wavecheck::hazards
