#include "verify/proving/gradients.h"

#include "verify/proving/commands.h"

namespace wavecheck {
namespace {

using Sample = SymbolicEffects::PlacedCommand;
using Samples = std::vector<const Sample*>;

constexpr std::string_view quadDiffers = "another lane of a quad may give a sample the wrong coordinates";

Samples ofSameForm(Samples samples, const Sample& like) {
  std::erase_if(samples, [&](const Sample* sample) {
    return sample->name != like.name || sample->operand.width() != like.operand.width();
  });
  return samples;
}

/// A guess, which the claims then check.
const Sample& twinOf(const Sample& made, const Samples& wanted, const Samples& all, Term launched) {
  const Term address = given(launched, given(made.served, made.operand));
  const auto hasAddress = [&](const Sample* sample) {
    return given(launched, given(sample->served, sample->operand)) == address;
  };
  const Sample* inTurn = wanted[std::min<size_t>(llvm::find(all, &made) - all.begin(), wanted.size() - 1)];
  const auto alike = llvm::find_if(wanted, hasAddress);
  return hasAddress(inTurn) || alike == wanted.end() ? *inTurn : **alike;
}

} // namespace

std::vector<Claim> gradientClaims(const Launch& launch, const SymbolicEffects& source,
                                  const SymbolicEffects& target) {
  std::vector<Claim> claims;
  const auto never = [&](Term condition, Claim::Lanes lanes = Claim::Lanes::Active) {
    if (!condition.isZero())
      claims.push_back(plainFormClaim(condition, quadDiffers, lanes));
  };
  const Samples inSource = ofKind(source, WaveCommand::Kind::Gradients),
                inTarget = ofKind(target, WaveCommand::Kind::Gradients);
  for (const Sample* made : inTarget) {
    const Samples wanted = ofSameForm(inSource, *made);
    if (wanted.empty()) {
      never(made->guard);
      continue;
    }
    const Sample& twin = twinOf(*made, wanted, ofSameForm(inTarget, *made), launch.active());
    const Term differs = made->guard & ne(twin.operand, given(made->guard, made->operand));
    if (wanted.size() > 1)
      never(made->served & ~twin.guard);
    never(differs & twin.guard);
    if (launch.hasHelperLanes)
      never(differs, Claim::Lanes::Inactive);
  }
  return claims;
}

} // namespace wavecheck
