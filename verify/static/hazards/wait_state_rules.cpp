// GFX6 to GFX9, and the processors that descend from GFX9. The guides for GFX6 to GFX8 were not at hand, so a
// rule of Vega's covers those of them to which LLVM applies it.

#include "verify/static/hazards/vocabulary.h"

namespace wavecheck::hazards {
namespace {

constexpr Source vega = guide("Vega guide, 4.5");
constexpr Source cdna3Table = guide("CDNA 3 guide, 4.5");
constexpr Source cdna4Table = guide("CDNA 4 guide, 4.5");
constexpr Source scalarClauses = guide("Vega guide, 7.2.1; CDNA 3 guide, 8.2.1");

/// After a page fault, a processor with XNACK issues a whole run of memory instructions again.
bool replays(const Target& target) { return target.has("xnack-support"); }
bool replaysVectorRuns(const Target& target) { return replays(target) && gfx<8, 9>(target); }
bool beforeCdna3(const Target& target) { return gfx<7, 9>(target) && !fromCdna3(target); }

bool dpp(const Site& site) { return site.isDpp; }
bool shiftsResult(const Site& site) { return site.shiftsResult; }
bool stores(const Site& site) {
  return site.memory == MemoryClass::Store || site.memory == MemoryClass::Atomic;
}
bool returnsData(const Site& site) { return site.returnsData; }
bool usesGds(const Site& site) { return site.space == MemorySpace::Gds; }
bool branchesOnVcc(const Site& site) { return site.branching == Branching::IfVcc; }
bool drainsScalarLoads(const Site& site) { return site.drains(Counter::Data); }
bool writesVcc(const Site& site) { return site.writesFile(RegisterFile::Vcc); }
bool writesWholeVcc(const Site& site) {
  return llvm::any_of(site.writes, [](const RegisterUse& use) { return vcc(use) && use.reg.count == 2; });
}
bool setsTrapStatus(const Site& site) { return setreg(site) && site.hardwareField().name == "TRAPSTS"; }

bool readsZeroFlag(const Site& site) {
  return valu(site) && llvm::any_of(site.reads, [&](const RegisterUse& use) {
           return isNamed(use) && !use.inSecondHalf &&
                  site.instruction->operands[use.operand].kind == Operand::Kind::Word;
         });
}

bool addressesLdsByM0(const Site& site) {
  return site.has(Trait::AddsThreadId) || vmem(site) || site.readsLdsDirect ||
         (site.unit == ExecutionUnit::Interpolation && site.has(Trait::Single));
}

/// Compilers write all of MODE without a thought of VSKIP, so only a write that surely sets it counts.
bool setsVskip(const Site& site) {
  constexpr unsigned vskip = 28;
  if (!setreg(site) || !site.writesMode)
    return false;
  HardwareField field = site.hardwareField();
  const Operand& value = site.instruction->operands.back();
  return field.offset <= vskip && vskip < field.offset + field.width &&
         (field.width == 1 ||
          (value.kind == Operand::Kind::Integer && value.integer >> (vskip - field.offset) & 1));
}

bool hasScalarOffset(const Site& site) {
  return site.unit == ExecutionUnit::Buffer && llvm::any_of(site.reads, [](const RegisterUse& use) {
           return scalar(use) && use.role == OperandRole::Address;
         });
}

bool hasDescriptor(const Site& site) { return llvm::any_of(site.reads, as<OperandRole::Descriptor>); }

bool hasWideDescriptor(const Site& site) {
  return llvm::any_of(site.reads, [](const RegisterUse& use) {
    return use.role == OperandRole::Descriptor && use.reg.count == 8;
  });
}

bool overwritesOwnSource(const Site& site) {
  return site.memory == MemoryClass::Load && llvm::any_of(site.reads, [&](const RegisterUse& use) {
           return use.role != OperandRole::Kept && !site.writes.empty() &&
                  overlap(use.reg, site.writes[0].reg);
         });
}

constexpr Test fetchesDataLate = allOf<vmem, noneOf<hasScalarOffset, hasWideDescriptor>>;
constexpr Test readsLane = with<Trait::ReadsLane>;
constexpr Test readsFirstLane = with<Trait::ReadsFirstLane>;

bool wideData(const RegisterUse& use) { return use.role == OperandRole::Data && use.reg.count > 2; }
bool unnamedScalar(const RegisterUse& use) { return scalar(use) && !isNamed(use); }
bool namedExec(const RegisterUse& use) { return exec(use) && isNamed(use); }
bool constant(const RegisterUse& use) { return sgprOrVcc(use) && use.role == OperandRole::Plain; }

bool surelyWrites(const Site& site) { return salu(site) && !site.has(Trait::KeepsPart); }

bool sameHardwareRegister(const Match& match) {
  return match.first.hardwareField().name == match.second.hardwareField().name;
}

bool eitherOverwritesOwnSource(const Match& match) {
  return overwritesOwnSource(match.first) || overwritesOwnSource(match.second);
}

} // namespace

std::vector<Rule> waitStateRules() {
  // clang-format off
  return {
      {{"setreg-getreg", "s_getreg reads a hardware register that s_setreg has just written", vega, gfx<6, 9>},
       is(setreg), is(getreg), waitStates(2), sameHardwareRegister},
      {{"setreg-setreg", "s_setreg writes a hardware register twice in a row", vega, gfx<6, 7>},
       is(setreg), is(setreg), waitStates(1), sameHardwareRegister},
      {{"setreg-setreg", "s_setreg writes a hardware register twice in a row", vega, gfx<8, 9>},
       is(setreg), is(setreg), waitStates(2), sameHardwareRegister},
      {{"vskip-vector", "A vector instruction follows an s_setreg that sets VSKIP", vega, gfx<6, 9>},
       is(setsVskip), is(noneOf<salu, smem>), waitStates(2)},
      {{"trap-status-return", "s_rfe follows a write of TRAPSTS", vega, gfx<8, 9>},
       is(setsTrapStatus), is(with<Trait::ReturnsFromTrap>), waitStates(1)},
      {{"valu-zero-flag", "A VALU reads VCCZ or EXECZ after a VALU wrote the mask", vega, gfx<6, 9>},
       writes(valu, file<RegisterFile::Vcc, RegisterFile::Exec>), reads(readsZeroFlag, namedScalar), waitStates(5)},
      {{"valu-lane-select", "v_readlane or v_writelane takes its lane from an SGPR that a VALU wrote", vega, gfx<6, 9>},
       writes(valu, scalar), reads(valu, as<OperandRole::LaneSelect>), waitStates(4)},
      {{"valu-div-fmas", "v_div_fmas follows a VALU's write of VCC", vega, gfx<6, 9>},
       writes(valu, vcc), reads(with<Trait::DivFmas>, vcc), waitStates(4)},
      {{"valu-vmem-sgpr", "Vector memory reads an SGPR that a VALU wrote", vega, gfx<8, 9>},
       writes(valu, scalar), reads(vmem, namedScalar), waitStates(5), nullptr, {}, nullptr, false, surelyWrites},
      {{"valu-vmem-exec", "Vector memory uses EXEC, M0 or FLAT_SCRATCH after a VALU wrote it", llvmOnly, gfx<8, 9>},
       writes(valu, scalar), reads(vmem, unnamedScalar), waitStates(5)},

      {{"store-data-overwritten", "A VALU overwrites the data of a store of over 64 bits", vega, beforeCdna3},
       reads(fetchesDataLate, wideData), writes(valu, vector), waitStates(1)},
      {{"store-data-overwritten", "A VALU overwrites the data of a store of over 64 bits", cdna3Table, fromCdna3},
       reads(fetchesDataLate, wideData), writes(valu, vector), waitStates(2)},
      {{"offset-store-data-overwritten", "A VALU overwrites the data of a buffer store of over 64 bits with an SGPR offset",
        {Evidence::Compilers, "LLVM, pull request 197267"}, fromCdna3},
       reads(hasScalarOffset, wideData), writes(valu, vector), waitStates(1)},

      {{"m0-message", "GDS, a message or s_ttracedata uses M0 straight after the SALU wrote it", vega, gfx<8, 9>},
       writes(salu, m0), reads(anyOf<usesGds, with<Trait::Message, Trait::TraceData>>, m0), waitStates(1)},
      {{"m0-lds", "Interpolation or another access to LDS through M0 follows the SALU's write of it", vega, gfx<9>},
       writes(salu, m0), reads(addressesLdsByM0, unnamedScalar), waitStates(1)},
      {{"m0-half-interpolation", "Interpolation on f16 follows the SALU's write of M0", {Evidence::Precaution, "Mesa's ACO"}, gfx<9>},
       writes(salu, m0), reads(in<ExecutionUnit::Interpolation>, m0), waitStates(1)},
      {{"m0-movrel", "s_movrel uses M0 straight after the SALU wrote it", vega, gfx<9>},
       writes(salu, m0), reads(allOf<salu, with<Trait::Indexed>, noneOf<with<Trait::SetsIndexing>>>, m0), waitStates(1)},

      {{"valu-dpp", "A DPP instruction reads a VGPR that a VALU wrote", vega, gfx<8, 9>},
       writes(valu, vgpr), reads(dpp, vectorSource), waitStates(2)},
      {{"valu-dpp-old-value", "A DPP instruction keeps lanes of a VGPR that a VALU wrote", llvmOnly, gfx<8, 9>},
       writes(valu, vgpr), reads(dpp, as<OperandRole::Kept>), waitStates(2)},
      {{"valu-exec-dpp", "A DPP instruction follows a VALU's write of EXEC", vega, gfx<8, 9>},
       writes(valu, exec), is(dpp), waitStates(5)},

      {{"scalar-run-overwrites-source", "A scalar load overwrites a source of the run of scalar memory that it ends",
        scalarClauses, replays},
       reads(smem, scalar), writes(smem, scalar), until(noneOf<smem>, "s_nop 0")},
      {{"scalar-run-overwrites-own-source", "A scalar load that overwrites its own source is part of a run",
        scalarClauses, replays},
       is(allOf<smem, returnsData>), is(smem), waitStates(1), eitherOverwritesOwnSource},
      {{"vector-run-overwrites-source", "A vector load overwrites a source of the run of vector memory that it ends",
        llvmAndAco, replaysVectorRuns},
       reads(allOf<vmem, returnsData>, vectorSource), writes(allOf<vmem, noneOf<stores>>, vector), until(noneOf<vmem>, "s_nop 0")},
      {{"vector-run-overwrites-data", "A run of vector memory goes on after it overwrites a store's source",
        precaution, replaysVectorRuns},
       reads(allOf<vmem, stores>, vector), is(vmem), until(noneOf<vmem>, "s_nop 0"), nullptr,
       writes(vmem, vector), noneOf<vmem>},
      {{"vector-run-overwrites-own-source", "A vector load that overwrites its own source is part of a run",
        llvmOnly, replaysVectorRuns},
       is(allOf<vmem, returnsData>), is(vmem), waitStates(1), eitherOverwritesOwnSource},
      {{"vector-run-stores", "A run of vector memory stores after it loads", precaution, replaysVectorRuns},
       is(allOf<vmem, returnsData>), is(allOf<vmem, stores>), until(noneOf<vmem>, "s_nop 0")},
      {{"vector-run-keeps-part", "A run of vector memory loads the parts of one register", precaution, replaysVectorRuns},
       writes(vmem, vector), writes(vmem, vector), until(noneOf<vmem>, "s_nop 0")},

      {{"valu-smem-sgpr", "Scalar memory reads an SGPR that a VALU wrote", llvmAndAco, gfx<6>},
       writes(valu, scalar), reads(smem, scalar), waitStates(4)},
      {{"salu-smem-descriptor", "s_buffer_load reads an SGPR that the SALU wrote", llvmOnly, gfx<6>},
       writes(salu, scalar), reads(allOf<smem, hasDescriptor>, scalar), waitStates(4)},
      {{"interpolation-readlane", "v_readlane or v_readfirstlane reads the result of an interpolation",
        {Evidence::Compilers, "Mesa's ACO"}, gfx<6>},
       writes(in<ExecutionUnit::Interpolation>, vgpr), reads(anyOf<readsLane, readsFirstLane>, vgpr), waitStates(1)},
      {{"smem-corrupts-vccz", "A branch tests VCC, which was written while a scalar load was in flight",
        llvmOnly, gfx<6, 7>, &Progress::hasWaits},
       is(allOf<smem, returnsData>), is(branchesOnVcc),
       withRemedy(until(writesVcc, nullptr), "`s_waitcnt lgkmcnt(0)` and `s_mov_b64 vcc, vcc` before the branch"),
       nullptr, is(writesVcc), drainsScalarLoads},
      {{"half-of-vcc-branch", "A branch tests VCC after a write of one half, which leaves VCCZ stale",
        llvmOnly, gfx<6, 9>, &Progress::hasWaits},
       is(allOf<writesVcc, noneOf<writesWholeVcc>>), is(branchesOnVcc), until(writesWholeVcc, "s_mov_b64 vcc, vcc")},

      {{"valu-sgpr-constant", "A VALU takes as a source an SGPR that a VALU wrote", cdna3Table, fromCdna3},
       writes(valu, sgprOrVcc), reads(valu, constant), waitStates(2)},
      // The guide frees only a carry from the wait, and nowhere calls a condition one.
      {{"valu-sgpr-condition", "v_cndmask selects by an SGPR that a VALU wrote", cdna3Table, fromCdna3},
       writes(valu, sgprOrVcc), reads(with<Trait::Select>, as<OperandRole::LaneMask>), waitStates(2)},
      {{"valu-sgpr-carry", "A VALU takes its carry from an SGPR that a VALU wrote, which the guide allows",
        precaution, fromCdna3},
       writes(valu, sgprOrVcc), reads(with<Trait::CarryIn>, as<OperandRole::LaneMask>), waitStates(2)},
      {{"valu-exec-constant", "A VALU takes EXEC as a source after a VALU wrote it", cdna3Table, fromCdna3},
       writes(valu, exec), reads(valu, namedExec), waitStates(2)},
      {{"valu-exec-lane", "An instruction on one lane follows a VALU's write of EXEC", cdna3Table, fromCdna3},
       writes(valu, exec), is(with<Trait::ReadsLane, Trait::ReadsFirstLane, Trait::WritesLane>), waitStates(4)},
      // The guide names v_readlane alone. LLVM takes that to cover v_readfirstlane, which reads in the same way.
      {{"valu-readlane", "v_readlane or v_readfirstlane reads a VGPR that a VALU wrote", cdna3Table, fromCdna3},
       writes(valu, vgpr), reads(anyOf<readsLane, readsFirstLane>, vgpr), waitStates(1)},
      {{"shifted-result", "A VALU uses a result that op_sel or SDWA put in part of a VGPR", cdna3Table, fromCdna3},
       writes(shiftsResult, vgpr), reads(valu, vgpr), waitStates(1)},
      {{"shifted-result-overwritten", "A VALU overwrites a result that op_sel or SDWA put in part of a VGPR",
        precaution, fromCdna3},
       writes(shiftsResult, vgpr), writes(valu, vgpr), waitStates(1)},
      {{"byte-result", "A VALU uses a byte that a conversion has just written", precaution, cdna4},
       writes(with<Trait::SelectsResultByte>, vgpr), touches(valu, vgpr), waitStates(1)},
      {{"trans-result", "A VALU of another kind uses a transcendental's result", cdna3Table, fromCdna3},
       writes(trans, vgpr), reads(allOf<valu, noneOf<trans>>, vectorSource), waitStates(1)},
      {{"cmpx-permlane", "v_permlane follows v_cmpx", cdna4Table, cdna4},
       is(cmpx), is(permlane), waitStates(4)},
      {{"valu-permlane", "v_permlane reads a VGPR that a VALU wrote", cdna4Table, cdna4},
       writes(valu, vgpr), reads(permlane, vgpr), waitStates(2)},
  };
  // clang-format on
}

} // namespace wavecheck::hazards
