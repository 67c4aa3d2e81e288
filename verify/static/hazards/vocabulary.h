#pragma once

#include "codegen/target/cdna5.h"
#include "verify/static/hazards/rule.h"

#include <llvm/ADT/STLExtras.h>

// The words in which the tables of rules are written.
namespace wavecheck::hazards {

// Sources.

constexpr Source guide(const char* section) { return {Evidence::Guide, section}; }
constexpr Source llvmOnly{Evidence::Compilers, "LLVM"};
constexpr Source llvmAndAco{Evidence::Compilers, "LLVM and Mesa's ACO"};
constexpr Source precaution{Evidence::Precaution, "LLVM"};

// Processors.

template <int First, int Last = First>
bool gfx(const Target& target) {
  return target.generation >= Generation(First) && target.generation <= Generation(Last);
}
inline bool cdna1(const Target& target) { return target.has("mai-insts") && !target.has("gfx90a-insts"); }
inline bool fromCdna2(const Target& target) { return target.has("gfx90a-insts"); }
inline bool fromCdna3(const Target& target) { return target.has("gfx940-insts"); }
inline bool cdna4(const Target& target) { return target.has("gfx950-insts"); }
inline bool rdna4(const Target& target) { return gfx<12>(target) && !isCdna5(target); }
inline bool cdna2(const Target& target) { return fromCdna2(target) && !fromCdna3(target); }
inline bool cdna3(const Target& target) { return fromCdna3(target) && !cdna4(target); }

// Instructions.

inline bool anything(const Site&) { return true; }
inline bool valu(const Site& site) { return site.isVectorAlu(); }
inline bool vmem(const Site& site) { return site.isVectorMemory(); }
template <ExecutionUnit... Units>
bool in(const Site& site) {
  return ((site.unit == Units) || ...);
}
template <Trait... Any>
bool with(const Site& site) {
  return site.hasAny({Any...});
}
template <Dependency Which>
bool drains(const Site& site) {
  return site.drains(Which);
}

template <Test... Tests>
bool allOf(const Site& site) {
  return (Tests(site) && ...);
}
template <Test... Tests>
bool anyOf(const Site& site) {
  return (Tests(site) || ...);
}
template <Test... Tests>
bool noneOf(const Site& site) {
  return !(Tests(site) || ...);
}

constexpr Test salu = in<ExecutionUnit::Salu>;
constexpr Test smem = in<ExecutionUnit::Smem>;
constexpr Test lds = in<ExecutionUnit::Lds>;
constexpr Test exports = in<ExecutionUnit::Export>;
constexpr Test trans = in<ExecutionUnit::Transcendental>;
constexpr Test alu = anyOf<salu, valu>;
constexpr Test vectorMemoryOrExport = anyOf<vmem, lds, exports>;
constexpr Test mfma = with<Trait::Mfma>;
constexpr Test cmpx = allOf<with<Trait::Compare>, with<Trait::WritesExec>>;
constexpr Test permlane = with<Trait::PermutesLanes>;
constexpr Test setreg = with<Trait::SetRegister>;
constexpr Test getreg = with<Trait::GetRegister>;

// Registers.

inline bool isNamed(const RegisterUse& use) { return use.operand != RegisterUse::unnamed; }
template <RegisterFile... Files>
bool file(const RegisterUse& use) {
  return ((use.reg.file == Files) || ...);
}
template <OperandRole Role>
bool as(const RegisterUse& use) {
  return use.role == Role;
}

constexpr Selector vgpr = file<RegisterFile::Vgpr>;
constexpr Selector agpr = file<RegisterFile::Agpr>;
constexpr Selector vector = file<RegisterFile::Vgpr, RegisterFile::Agpr>;
constexpr Selector sgpr = file<RegisterFile::Sgpr, RegisterFile::Ttmp>;
constexpr Selector vcc = file<RegisterFile::Vcc>;
constexpr Selector exec = file<RegisterFile::Exec>;
constexpr Selector m0 = file<RegisterFile::M0>;
constexpr Selector sgprOrVcc = file<RegisterFile::Sgpr, RegisterFile::Ttmp, RegisterFile::Vcc>;
inline bool scalar(const RegisterUse& use) { return !vector(use); }
inline bool namedScalar(const RegisterUse& use) { return scalar(use) && isNamed(use); }
/// Not a result that is read only because part of it is left alone.
inline bool vectorSource(const RegisterUse& use) { return vector(use) && use.role != OperandRole::Kept; }

// Events and gaps.

constexpr Event is(Test test) { return {test}; }
constexpr Event reads(Test test, Selector selects) { return {test, Direction::Read, selects}; }
constexpr Event writes(Test test, Selector selects) { return {test, Direction::Write, selects}; }
constexpr Event touches(Test test, Selector selects) { return {test, Direction::Either, selects}; }

constexpr Gap waitStates(uint8_t count, Test isClosedBy = nullptr) {
  return {Gap::Unit::WaitStates, {count, count, count, count}, isClosedBy};
}
constexpr Gap vectorOperations(uint8_t count, const char* repair, Test isClosedBy = nullptr) {
  return {Gap::Unit::VectorOperations, {count, count, count, count}, isClosedBy, repair};
}
constexpr Gap until(Test isClosedBy, const char* repair) {
  return {.isClosedBy = isClosedBy, .repair = repair};
}
constexpr Gap withRemedy(Gap gap, const char* remedy) {
  gap.remedy = remedy;
  return gap;
}

} // namespace wavecheck::hazards
