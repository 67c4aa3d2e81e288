// gfx1250, where transcendentals and matrix instructions run on beside later VALUs.

#include "verify/static/hazards/vocabulary.h"

#include <llvm/ADT/STLExtras.h>

namespace wavecheck::hazards {
namespace {

constexpr Source cases = guide("CDNA 5 guide, 5.7.2");

/// The f32 product does not run on the matrix unit.
bool matrix(const Site& site) { return site.has(Trait::Wmma) && site.matrix.input != "f32"; }
constexpr Test plainValu = allOf<valu, noneOf<trans>>;
constexpr Test beside = allOf<plainValu, noneOf<with<Trait::Wmma>>>;

/// A, B or the indices.
bool factor(const RegisterUse& use) {
  return vgpr(use) && use.role == OperandRole::Plain && use.operand <= 3;
}

/// By Site::passes, which for these instructions is the number of VALUs that they overlap.
constexpr Gap untilMatrixEnds(uint8_t more) {
  return {Gap::Unit::VectorOperations,
          {uint8_t(2 + more), uint8_t(4 + more), uint8_t(8 + more)},
          nullptr,
          "v_nop"};
}

bool setsMode(const Site& site) { return setreg(site) && site.hardwareField().name == "MODE"; }
bool waitsForIdle(const Site& site) {
  return (site.has(Trait::DependencyWait) && site.drains(Dependency::ValuVgprWrite)) ||
         llvm::count(site.waits, 0) == counterCount;
}
bool getsLiveState(const Site& site) {
  return getreg(site) && llvm::is_contained({"STATUS", "STATE_PRIV", "EXCP_FLAG_PRIV", "EXCP_FLAG_USER"},
                                            site.hardwareField().name);
}

/// The two halves of FLAT_SCRATCH_BASE are forwarded as if they were s102 and s103.
template <unsigned Half>
bool writesTwinOfBase(const Site& site) {
  return alu(site) && llvm::any_of(site.writes, [](const RegisterUse& use) {
           return overlap(use.reg, {RegisterFile::Sgpr, 102 + Half});
         });
}
template <unsigned Half>
bool readsBase(const Site& site) {
  return llvm::any_of(site.instruction->operands, [](const Operand& operand) {
    return operand.name == (Half == 0 ? "src_flat_scratch_base_lo" : "src_flat_scratch_base_hi");
  });
}
constexpr Gap untilForwarded{Gap::Unit::WaitStates,
                             {10, 10, 10, 10},
                             allOf<drains<Dependency::SaluWrite>, drains<Dependency::ValuSgprWrite>>,
                             "s_wait_alu 0xf1fe"};

constexpr Test arrivesLater = allOf<lds, with<Trait::Async>>;
constexpr Test drainsSources = drains<Dependency::MemorySource>;
constexpr Gap untilSourcesAreRead{Gap::Unit::WaitStates, {1, 1, 1, 1}, nullptr, "s_wait_alu 0xffe3"};

} // namespace

// clang-format off
std::vector<Rule> cdna5Rules() {
  constexpr Gap oneValu = vectorOperations(1, "v_nop");
  return {
      {{"trans-result", "The next VALU reads a transcendental's result", cases, isCdna5},
       writes(trans, vgpr), reads(plainValu, vectorSource), oneValu},
      {{"trans-source", "The next VALU overwrites a transcendental's source", cases, isCdna5},
       reads(trans, vectorSource), writes(plainValu, vgpr), oneValu},
      {{"wmma-result", "The next VALU uses a WMMA's result", cases, isCdna5},
       writes(matrix, vgpr), touches(beside, vectorSource), oneValu},
      {{"wmma-source", "The next VALU overwrites a WMMA's A, B or index", cases, isCdna5},
       reads(matrix, factor), writes(beside, vgpr), oneValu},
      {{"wmma-result-running", "A VALU uses the result of a WMMA that is still running", llvmOnly, isCdna5},
       writes(matrix, vgpr), touches(beside, vectorSource), untilMatrixEnds(0)},
      {{"wmma-source-running", "A VALU overwrites the A, B or index of a WMMA that is still running", llvmOnly, isCdna5},
       reads(matrix, factor), writes(beside, vgpr), untilMatrixEnds(0)},
      {{"wmma-wmma-running", "A WMMA's A, B or index is the result of one that is still running", llvmOnly, isCdna5},
       writes(matrix, vgpr), reads(matrix, factor), untilMatrixEnds(1)},
      {{"mode-banks", "s_set_vgpr_msb comes straight after an s_setreg of MODE", cases, isCdna5},
       is(setsMode), is(with<Trait::SelectsBanks>), waitStates(1)},
      {{"getreg-busy", "s_getreg reads the wave's status with no wait for it to be idle", cases, isCdna5},
       is(noneOf<waitsForIdle>), is(getsLiveState), {Gap::Unit::WaitStates, {1, 1, 1, 1}, nullptr, "s_wait_alu 0x0"}},
      {{"scratch-base-forwarded", "The low word of FLAT_SCRATCH_BASE is read soon after s102 is written", llvmOnly, isCdna5},
       is(writesTwinOfBase<0>), is(readsBase<0>), untilForwarded},
      {{"scratch-base-forwarded", "Its high word is read soon after s103 is written", llvmOnly, isCdna5},
       is(writesTwinOfBase<1>), is(readsBase<1>), untilForwarded},
      {{"async-barrier", "No wait for vm_vsrc comes straight before an asynchronous barrier", llvmOnly, isCdna5},
       is(noneOf<drainsSources>), is(arrivesLater), untilSourcesAreRead},
      {{"async-barrier", "No such wait comes straight after it", llvmOnly, isCdna5},
       is(arrivesLater), is(noneOf<drainsSources>), untilSourcesAreRead},
  };
}
// clang-format on

} // namespace wavecheck::hazards
