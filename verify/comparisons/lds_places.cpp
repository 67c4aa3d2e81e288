#include "verify/comparisons/lds_places.h"

#include "semantics/term/walk.h"
#include "support/errors.h"
#include "verify/comparisons/survey.h"
#include "verify/core/comparison.h"
#include "verify/core/side_effects.h"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

namespace wavecheck {
namespace {

/// While it is probed, the source has each variable at a multiple of this, far from any real address.
constexpr uint32_t spacing = 1 << 24;
constexpr uint32_t mostVariables = 64;
constexpr uint32_t mostKernelsTried = 16;

Term sampleOf(const Variable& variable) {
  using enum Hint::Kind;
  if (variable.role != Role::Input)
    return variable.term.like(0);
  switch (variable.hint.kind) {
  case Fixed: return variable.term.like(int64_t(variable.hint.number));
  case LaneMask: return variable.term.like(1);
  // These lead away from every variable, as does what lies beyond the compiler's table.
  case Junk:
  case LocalPointer: return variable.term.like(own_memory::ldsEnd);
  default: return variable.term.like(0);
  }
}

/// Collects the bytes of LDS that one lane reaches, on every path and in the first iteration of each loop.
class Probe final : public SideEffects {
public:
  Probe(const Launch& launch, Side side)
      : SideEffects(launch, side), sampled_(graph_, [this](Term term, llvm::ArrayRef<Term>) {
          return term.is(Op::LaneId) ? term.like(0)
                 : term.is(Op::Var)  ? sampleOf(graph_.variable(term))
                                     : Term();
        }) {}

  /// Whether each is written.
  std::map<uint32_t, bool> bytes;

  void dereferenceable(const Access& /*access*/) override {}
  void undefinedIf(Term /*condition*/) override {}
  void unmodelledIf(Term /*condition*/, std::string_view /*reason*/) override {}
  std::vector<Term> loop(std::vector<Term> values,
                         const std::function<LoopState(std::vector<Term>)>& iteration) override {
    return iteration(std::move(values)).values;
  }

private:
  Term note(const Access& access, bool writes) {
    if (const Term address = sampled_(flatAddress(access));
        address.isConstant() && address.value().getZExtValue() >> 32 == test_layout::sharedAperture)
      for (unsigned byte = 0; byte < access.bytes; ++byte)
        bytes[uint32_t(address.value().getZExtValue()) + byte] |= writes;
    return graph_.constant(8 * access.bytes, 0);
  }

  Bytes read(const Access& access) override {
    return {note(access, false), graph_.constant(access.bytes, 0)};
  }
  void write(const Access& access, Bytes /*value*/) override { note(access, true); }
  Term update(const Access& access, const std::function<Term(Term)>& /*change*/) override {
    return note(access, true);
  }

  Substitution sampled_;
};

struct LdsVariable {
  std::string name;
  uint32_t size = 0;
  uint32_t alignment = 1;
  std::optional<uint32_t> stated; ///< The address that !absolute_symbol gives.
  std::vector<uint32_t> candidates;
};

std::optional<uint32_t> statedAddressOf(const llvm::GlobalVariable& variable) {
  const std::optional<llvm::ConstantRange> range = variable.getAbsoluteSymbolRange();
  const llvm::APInt* address = range ? range->getSingleElement() : nullptr;
  return address && address->ult(own_memory::ldsEnd) ? std::optional<uint32_t>(address->getZExtValue())
                                                     : std::nullopt;
}

std::vector<LdsVariable> variablesOf(const llvm::Function& function) {
  std::vector<LdsVariable> variables;
  const auto isLds = [](const llvm::GlobalValue& global) {
    return global.getAddressSpace() == llvm::AMDGPUAS::LOCAL_ADDRESS;
  };
  if (!llvm::isCallableCC(function.getCallingConv()) || llvm::none_of(function.getParent()->globals(), isLds))
    return variables;
  const llvm::DataLayout& layout = function.getDataLayout();
  for (const llvm::GlobalValue* global : surveyFunction(function).globals)
    if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(global); variable && isLds(*variable))
      variables.push_back(
          {variable->getName().str(), uint32_t(layout.getTypeAllocSize(variable->getValueType())),
           uint32_t(variable->getPointerAlignment(layout).value()), statedAddressOf(*variable)});
  return variables;
}

/// The addresses at which the code makes all that the source does to the variable that it has at `start`.
std::vector<uint32_t> candidatesFor(const LdsVariable& variable, uint32_t start, const Probe& source,
                                    const Probe& target) {
  const auto wanted =
      llvm::make_range(source.bytes.lower_bound(start), source.bytes.lower_bound(start + spacing));
  std::vector<uint32_t> candidates;
  if (wanted.empty())
    return candidates;
  for (const uint32_t made : llvm::make_first_range(target.bytes)) {
    const uint32_t address = made - (wanted.begin()->first - start);
    const auto isMade = [&](const auto& byte) {
      const auto found = target.bytes.find(address + (byte.first - start));
      return found != target.bytes.end() && found->second == byte.second;
    };
    if (address < own_memory::ldsEnd && address % variable.alignment == 0 && llvm::all_of(wanted, isMade))
      candidates.push_back(address);
  }
  return candidates;
}

/// Adds up to two ways to go on from `chosen` without overlap.
void findLayouts(llvm::ArrayRef<LdsVariable> variables, std::vector<uint32_t>& chosen,
                 std::vector<std::vector<uint32_t>>& layouts, unsigned& stepsLeft) {
  if (chosen.size() == variables.size())
    return layouts.push_back(chosen);
  const LdsVariable& variable = variables[chosen.size()];
  for (const uint32_t address : variable.candidates) {
    if (layouts.size() > 1 || stepsLeft == 0)
      return;
    --stepsLeft;
    const auto overlaps = [&](const auto& earlier) {
      return address - earlier.value() < variables[earlier.index()].size ||
             earlier.value() - address < variable.size;
    };
    if (llvm::any_of(llvm::enumerate(chosen), overlaps))
      continue;
    chosen.push_back(address);
    findLayouts(variables, chosen, layouts, stepsLeft);
    chosen.pop_back();
  }
}

/// `places` has the probe's addresses, and is given the real ones if they are found.
bool settle(std::vector<LdsVariable> variables, LdsPlaces& places, const Target& target,
            MakeComparison compare) {
  Graph graph(target.waveSize);
  const std::unique_ptr<Comparison> comparison = compare(graph, places);
  Probe source(comparison->launch(), Side::Source), code(comparison->launch(), Side::Target);
  comparison->runSource(source);
  comparison->runTarget(code);
  for (LdsVariable& variable : variables)
    variable.candidates = variable.stated
                              ? std::vector{*variable.stated}
                              : candidatesFor(variable, places.addresses.at(variable.name), source, code);
  std::vector<uint32_t> chosen;
  std::vector<std::vector<uint32_t>> layouts;
  unsigned stepsLeft = 100'000;
  findLayouts(variables, chosen, layouts, stepsLeft);
  if (layouts.size() != 1 || stepsLeft == 0)
    return false;
  for (const auto& [variable, address] : llvm::zip(variables, layouts.front()))
    places.addresses[variable.name] = address;
  return true;
}

} // namespace

LdsPlaces findLdsPlaces(const Subject& subject, MakeComparison compare) {
  const std::vector<LdsVariable> variables = variablesOf(subject.source);
  LdsPlaces places;
  if (variables.empty())
    return places;
  for (const auto [index, variable] : llvm::enumerate(variables))
    places.addresses[variable.name] = (index + 1) * spacing;
  const bool hasTable = subject.assembly.data.contains("llvm.amdgcn.lds.offset.table") ||
                        subject.assembly.data.contains("llvm.amdgcn.dynlds.offset.table");
  const uint32_t kernels = llvm::count_if(*subject.source.getParent(), [](const llvm::Function& function) {
    return function.getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL;
  });
  // The last row shows most of how the code finds its row.
  for (uint32_t rows = hasTable ? std::min(kernels, mostKernelsTried) : 1;
       rows > 0 && variables.size() <= mostVariables; --rows) {
    places.kernel = hasTable ? std::optional(rows - 1) : std::nullopt;
    if (settle(variables, places, subject.target, compare))
      return places;
  }
  throw Unsupported("LDS variable outside a kernel, whose address the code does not show");
}

} // namespace wavecheck
