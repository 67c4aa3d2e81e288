// Dual issue, clauses, and single instructions that some processor gets wrong.

#include "verify/static/hazards/vocabulary.h"

#include <llvm/ADT/SmallSet.h>

namespace wavecheck::hazards {
namespace {

using MaybeBreach = std::optional<Breach>;

constexpr Source dualIssue = guide("RDNA 3 guide, 7.6; RDNA 4 guide, 7.8");
constexpr Source clauses = guide("S_CLAUSE in the RDNA guides");
constexpr const char* apart = "two instructions in place of the pair";

bool isDual(const Site& site) { return site.isDual; }
constexpr Test clause = with<Trait::Clause>;

std::string vgprName(const RegisterUse& use) { return "v" + std::to_string(use.reg.index); }

/// The first two VGPRs, one from each of `x` in X and `y` in Y, that clash.
std::optional<std::string> findClash(const RegisterUses& x, const RegisterUses& y,
                                     llvm::function_ref<bool(const RegisterUse&, const RegisterUse&)> clash) {
  for (const RegisterUse& first : x)
    for (const RegisterUse& second : y)
      if (vgpr(first) && vgpr(second) && !first.inSecondHalf && second.inSecondHalf && clash(first, second))
        return vgprName(first) + (first.reg.index == second.reg.index ? "" : " and " + vgprName(second));
  return std::nullopt;
}

MaybeBreach dualInWave64(const LinkedCode& code, SiteIndex index) {
  return code.target.waveSize == 64 ? MaybeBreach({index, "is in a wave of 64 lanes", apart}) : std::nullopt;
}

/// gfx1250's longer encoding, VOPD3, is freer in its registers, but has no room for a literal.
bool mayBeLongPair(const Site& site, const Target& target) {
  const auto hasLiteral = [](const Instruction& half) {
    return llvm::any_of(half.operands, [](const Operand& operand) { return literalOf(operand).has_value(); });
  };
  return isCdna5(target) && !hasLiteral(*site.instruction) && !hasLiteral(site.instruction->dual[0]);
}

MaybeBreach dualResults(const LinkedCode& code, SiteIndex index) {
  const Site& site = code.sites[index];
  const bool isLong = mayBeLongPair(site, code.target);
  auto names = findClash(site.writes, site.writes, [&](const RegisterUse& x, const RegisterUse& y) {
    return isLong ? overlap(x.reg, y.reg) : x.reg.index % 2 == y.reg.index % 2;
  });
  return names ? MaybeBreach({index, "writes " + *names, "one even and one odd result"}) : std::nullopt;
}

MaybeBreach dualBanks(const LinkedCode& code, SiteIndex index) {
  const Site& site = code.sites[index];
  bool isGfx12 = gfx<12>(code.target);
  bool movesTwice = site.has(Trait::Move) && hasTrait(site.instruction->dual[0], {Trait::Move});
  constexpr int thirdPort = 2;
  auto portOf = [&](const RegisterUse& use) {
    return use.role == OperandRole::Accumulator || (isGfx12 && movesTwice && use.inSecondHalf)
               ? thirdPort
               : use.operand - 1;
  };
  auto names = findClash(site.reads, site.reads, [&](const RegisterUse& x, const RegisterUse& y) {
    unsigned banks = portOf(x) == thirdPort && !mayBeLongPair(site, code.target) ? 2 : 4;
    return portOf(x) == portOf(y) && x.reg.index % banks == y.reg.index % banks &&
           !(isGfx12 && x.reg.index == y.reg.index);
  });
  return names ? MaybeBreach({index, "reads " + *names + " through one port of one bank", apart})
               : std::nullopt;
}

MaybeBreach dualConstants(const LinkedCode& code, SiteIndex index) {
  const Site& site = code.sites[index];
  llvm::SmallSet<uint64_t, 4> literals;
  for (const Instruction* half : {site.instruction, site.instruction->dual.data()})
    for (const Operand& operand : half->operands)
      if (std::optional<uint64_t> literal = literalOf(operand))
        literals.insert(*literal);
  llvm::SmallSet<std::pair<RegisterFile, unsigned>, 4> scalars;
  for (const RegisterUse& use : site.reads)
    if (namedScalar(use) || vcc(use))
      scalars.insert({use.reg.file, use.reg.index});
  if (literals.size() > 1)
    return Breach{index, "has two literals", apart};
  return literals.size() + scalars.size() > 2 ? MaybeBreach({index, "has over two scalar sources", apart})
                                              : std::nullopt;
}

bool sameRegister(const RegisterUse& x, const RegisterUse& y) { return overlap(x.reg, y.reg); }

MaybeBreach dualOverwrite(const LinkedCode& code, SiteIndex index) {
  const Site& site = code.sites[index];
  auto name = findClash(site.writes, site.reads, sameRegister);
  return name ? MaybeBreach(
                    {index, "overwrites " + *name + " in its first half, which its second half reads", apart})
              : std::nullopt;
}

/// LLVM makes such pairs on purpose where both halves read in one cycle. That leaves those whose halves share
/// a source in one place, and those that would be wrong in either order.
MaybeBreach dualOverwriteInTurn(const LinkedCode& code, SiteIndex index) {
  const Site& site = code.sites[index];
  const bool sharesSource = findClash(site.reads, site.reads, [](const RegisterUse& x, const RegisterUse& y) {
                              return x.operand == y.operand && sameRegister(x, y);
                            }).has_value();
  return sharesSource || findClash(site.reads, site.writes, sameRegister) ? dualOverwrite(code, index)
                                                                          : std::nullopt;
}

/// On gfx1250 only f64 takes more than one cycle.
MaybeBreach dualOverwriteSlowly(const LinkedCode& code, SiteIndex index) {
  return code.sites[index].has(Trait::Double) ? dualOverwrite(code, index) : std::nullopt;
}

MaybeBreach dualOverwriteAtOnce(const LinkedCode& code, SiteIndex index) {
  return dualOverwriteInTurn(code, index) ? std::nullopt : dualOverwrite(code, index);
}

llvm::ArrayRef<Site> clauseBody(const LinkedCode& code, SiteIndex index) {
  const Site& site = code.sites[index];
  return llvm::ArrayRef(code.sites)
      .slice(index + 1, std::min(site.clauseLength(), code.functions[site.function].end - index - 1));
}

constexpr Test isInternal = allOf<salu, with<Trait::Nop, Trait::DelayHint, Trait::Sleeps, Trait::CounterWait,
                                             Trait::DependencyWait, Trait::SelectsBanks>>;

bool isBarredFromClauses(const Site& site) {
  return (salu(site) && !isInternal(site) && site.branching != Branching::Trap) || exports(site) ||
         site.space == MemorySpace::Gds || site.unit == ExecutionUnit::LdsDirect ||
         (smem(site) && site.has(Trait::Invalidates));
}

/// What the guides of GFX11 and GFX12 bar besides, from the clause that `first` begins.
bool isBarredFromLaterClauses(const Site& site, const Site& first, const Target& target) {
  return (&site == &first && isInternal(site)) || site.unit == ExecutionUnit::Interpolation ||
         (site.has(Trait::DelayHint) && valu(first)) ||
         (gfx<11>(target) ? site.hasAny({Trait::CounterWait, Trait::DependencyWait})
                          : site.has(Trait::Sleeps));
}

/// Equal for two instructions that may share a clause.
auto clauseType(const Site& site, Generation generation) {
  ExecutionUnit unit = valu(site) ? ExecutionUnit::Valu : site.unit;
  bool isImageApart = generation == Generation::Gfx11 && unit == ExecutionUnit::Image;
  if (vmem(site) && unit != ExecutionUnit::Flat && !isImageApart)
    unit = ExecutionUnit::Buffer;
  MemoryClass memory = vmem(site) && site.memory != MemoryClass::None ? site.memory : MemoryClass::Load;
  return std::tuple(unit, memory, isImageApart && site.has(Trait::Samples),
                    isImageApart && site.has(Trait::RayTracing));
}

MaybeBreach inClause(const LinkedCode& code, SiteIndex index, llvm::function_ref<bool(const Site&)> isWrong) {
  llvm::ArrayRef<Site> body = clauseBody(code, index);
  const Site* wrong = llvm::find_if(body, isWrong);
  if (wrong == body.end())
    return std::nullopt;
  auto kept = static_cast<SiteIndex>(wrong - body.begin());
  return Breach{index + 1 + kept,
                "cannot be part of the clause of " + cite(placeOf(*code.sites[index].instruction)),
                kept < 2 ? "the clause taken out" : "`s_clause " + std::to_string(kept - 1) + "`"};
}

MaybeBreach clauseMember(const LinkedCode& code, SiteIndex index) {
  return inClause(code, index, [&](const Site& site) {
    return isBarredFromClauses(site) ||
           (gfx<11, 12>(code.target) && isBarredFromLaterClauses(site, code.sites[index + 1], code.target));
  });
}

/// On RDNA 2, LLVM counts an atomic among the loads.
bool isAtomicBesideLoad(const Site& a, const Site& b, const Target& target) {
  const auto first = clauseType(a, target.generation), second = clauseType(b, target.generation);
  const auto isRead = [](const Site& site) {
    return site.memory == MemoryClass::Load || site.memory == MemoryClass::Atomic;
  };
  return gfx<10>(target) && std::get<ExecutionUnit>(first) == std::get<ExecutionUnit>(second) && isRead(a) &&
         isRead(b);
}

template <bool OfAtomicAndLoad>
MaybeBreach clauseMixture(const LinkedCode& code, SiteIndex index) {
  return inClause(code, index, [&](const Site& site) {
    const Site& first = code.sites[index + 1];
    // The CDNA 5 guide does not part loads from stores.
    if (isCdna5(code.target))
      return !OfAtomicAndLoad && !salu(site) && !salu(first) && !site.has(Trait::Async) &&
             !first.has(Trait::Async) &&
             std::get<ExecutionUnit>(clauseType(site, Generation::Gfx12)) !=
                 std::get<ExecutionUnit>(clauseType(first, Generation::Gfx12));
    return !salu(site) && !salu(first) && isAtomicBesideLoad(site, first, code.target) == OfAtomicAndLoad &&
           clauseType(site, code.target.generation) != clauseType(first, code.target.generation);
  });
}

MaybeBreach clauseWithAddressList(const LinkedCode& code, SiteIndex index) {
  return inClause(code, index, [](const Site& site) {
    return llvm::any_of(site.instruction->operands,
                        [](const Operand& operand) { return operand.registers.size() > 1; });
  });
}

template <unsigned Longest>
MaybeBreach clauseSize(const LinkedCode& code, SiteIndex index) {
  unsigned length = code.sites[index].clauseLength();
  if (length >= 2 && length <= Longest)
    return std::nullopt;
  return Breach{index, "gives its clause a length of " + std::to_string(length),
                "a length from 2 to " + std::to_string(Longest)};
}

MaybeBreach shiftByLastVgpr(const LinkedCode& code, SiteIndex index) {
  const Site& site = code.sites[index];
  unsigned vgprs = code.functions[site.function].vgprs;
  for (const RegisterUse& use : site.reads)
    if (vgpr(use) && use.operand == 1 && use.reg.index + 1 == vgprs && vgprs % 8 == 0)
      return Breach{index, "shifts by " + vgprName(use) + ", which may be the wave's last VGPR",
                    "the amount in another register"};
  return std::nullopt;
}

MaybeBreach multiplyIntoSource(const LinkedCode& code, SiteIndex index) {
  const Site& site = code.sites[index];
  // Compilers let the result overlap a half of the addend whose value does not matter.
  auto isOverwritten = [&](const RegisterUse& use) {
    return use.reg == site.writes[0].reg || (use.reg.count == 1 && overlap(use.reg, site.writes[0].reg));
  };
  if (site.writes.empty() || site.writes[0].reg.count != 2 || llvm::none_of(site.reads, isOverwritten))
    return std::nullopt;
  return Breach{index, "overwrites one of its own sources", "its result in other registers"};
}

bool isFlat(const Site& site) { return site.unit == ExecutionUnit::Flat; }

MaybeBreach flatOffset(const LinkedCode& code, SiteIndex index) {
  const Modifier* offset = code.sites[index].instruction->modifier("offset");
  if (!offset || llvm::equal(offset->values, std::array{0}))
    return std::nullopt;
  return Breach{index, "has an offset", "the offset added to its address"};
}

bool ignoresFlatOffsets(const Target& target) { return target.has("flat-segment-offset-bug"); }
bool isRdna2(const Target& target) { return gfx<10>(target) && target.has("gfx10-3-insts"); }
bool forbidsMixedClauses(const Target& target) { return gfx<11, 12>(target) || isRdna2(target); }
bool hasShortClauses(const Target& target) {
  return target.has("max-hard-clause-length-32") && !isCdna5(target);
}
bool hasAddressListBug(const Target& target) { return target.has("nsa-clause-bug"); }
bool hasMultiplyBug(const Target& target) { return target.has("mad-intra-fwd-bug"); }

// clang-format off
constexpr FormRule rules[] = {
    {{"dual-wave64", "A dual-issue pair is in a wave of 64 lanes", dualIssue, gfx<11, 12>}, isDual, dualInWave64},
    {{"dual-results", "The results of a pair are both even or both odd", dualIssue, gfx<11, 12>}, isDual, dualResults},
    {{"dual-banks", "Like sources of a pair lie in one bank of VGPRs", dualIssue, gfx<11, 12>}, isDual, dualBanks},
    {{"dual-constants", "A pair has two literals, or over two scalar sources", dualIssue, gfx<11, 12>}, isDual, dualConstants},
    {{"dual-overwrites-source", "The first half of a pair overwrites a source of the second, which does the same or shares a source",
      guide("RDNA 4 guide, 7.8"), rdna4}, isDual, dualOverwriteInTurn},
    {{"dual-overwrites-source", "The first half of a pair is of f64, and overwrites a source of the second",
      guide("CDNA 5 guide, 7.8"), isCdna5}, isDual, dualOverwriteSlowly},
    {{"dual-reads-first", "The first half of any other pair overwrites a source of the second",
      {Evidence::Liberty, "RDNA 4 guide, 7.8"}, rdna4}, isDual, dualOverwriteAtOnce},

    {{"clause-length", "A clause is not 2 to 63 instructions long", clauses, gfx<10, 12>}, clause, clauseSize<63>},
    {{"clause-over-32", "A clause is over 32 instructions long", llvmOnly, hasShortClauses}, clause, clauseSize<32>},
    {{"clause-member", "A clause holds a scalar ALU instruction, an export, GDS or the like", clauses, gfx<10, 12>},
     clause, clauseMember},
    {{"clause-mixed", "A clause holds instructions of two types", clauses, forbidsMixedClauses}, clause, clauseMixture<false>},
    {{"atomics-join-loads", "A clause holds an atomic and a load", {Evidence::Liberty, "S_CLAUSE in the RDNA 2 guide"}, isRdna2},
     clause, clauseMixture<true>},
    {{"clause-address-list", "A clause holds an image instruction with a list of addresses", llvmAndAco, hasAddressListBug},
     clause, clauseWithAddressList},

    {{"flat-offset-ignored", "A flat instruction has an offset, which is ignored in global memory", llvmOnly, ignoresFlatOffsets},
     isFlat, flatOffset},
    {{"shift-by-last-vgpr", "A 64-bit shift takes its amount from the last VGPR that the wave has", llvmOnly, cdna2},
     with<Trait::WideShift>, shiftByLastVgpr},
    {{"multiply-into-source", "v_mad_u64_u32 or v_mad_i64_i32 overwrites one of its sources", llvmOnly, hasMultiplyBug},
     allOf<with<Trait::CarryOut>, noneOf<with<Trait::Double>>>, multiplyIntoSource},
};
// clang-format on

} // namespace

llvm::ArrayRef<FormRule> formRules() { return rules; }

} // namespace wavecheck::hazards
