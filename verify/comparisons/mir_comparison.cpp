#include "verify/comparisons/mir_comparison.h"

#include "codegen/mir/mir_interface.h"
#include "support/errors.h"
#include "verify/comparisons/selected_mir.h"

namespace wavecheck {
namespace {

using ir::MirResult;
using ir::MirSide;
using ir::MirSurroundings;

class MirComparison : public Comparison {
public:
  MirComparison(Graph& graph, const MirSubject& subject)
      : before_(subject.before), after_(subject.after),
        surroundings_(graph, subject.before, subject.after, subject.target) {
    for (const MirSurroundings::Input& input : surroundings_.inputs())
      arguments_.push_back(
          {input.name, "s" + std::to_string(input.value.width()), {input.value}, {input.format}});
    if (stageOf(after_) != MirStage::Generic)
      selected_.emplace(subject, surroundings_);
  }

  const Launch& launch() const override { return surroundings_.launch(); }
  const std::vector<Described>& arguments() const override { return arguments_; }
  std::vector<CodeLine> targetLines() const override {
    return selected_ ? selected_->lines() : std::vector<CodeLine>();
  }
  Outcome runSource(Effects& effects) override { return run(before_, MirSide::Reference, effects); }
  Outcome runTarget(Effects& effects) override { return run(after_, MirSide::Checked, effects); }

private:
  struct Piece {
    size_t result;
    unsigned low;
    unsigned width;
  };

  /// Cuts results into words, and further wherever poison or undef begins or ends.
  void cut(const std::vector<MirResult>& results) {
    for (size_t index = 0; index < results.size(); ++index) {
      const MirResult& result = results[index];
      widths_.push_back(result.value.bits.width());
      for (unsigned low = 0; low < widths_.back(); ++low) {
        if (low % 32 == 0 || result.undefBits.value()[low] != result.undefBits.value()[low - 1] ||
            (low % 8 == 0 && bit(result.value.poison, low / 8) != bit(result.value.poison, low / 8 - 1)))
          pieces_.push_back({index, low, 0});
        ++pieces_.back().width;
      }
    }
  }

  Outcome run(const llvm::MachineFunction& function, MirSide side, Effects& effects) {
    const std::vector<MirResult> results = selected_ && side == MirSide::Checked
                                               ? selected_->run(effects)
                                               : runGenericMir(function, side, surroundings_, effects);
    if (!std::exchange(isCut_, true))
      cut(results);
    if (!std::ranges::equal(results, widths_, {},
                            [](const MirResult& result) { return result.value.bits.width(); }))
      throw Unsupported("pass that changes the values a function hands on");
    Outcome outcome;
    for (const MirResult& result : results)
      outcome.result.name += (outcome.result.name.empty() ? "" : ", ") + result.name;
    for (const auto [index, low, width] : pieces_) {
      const MirResult& result = results[index];
      outcome.result.type += (outcome.result.type.empty() ? "s" : ", s") + std::to_string(width);
      outcome.result.elements.push_back(extract(result.value.bits, low, width));
      outcome.result.formats.emplace_back();
      // Since the checked side has no poison, undef allows as much as poison does.
      const Term poison = extract(result.value.poison, low / 8, (low + width + 7) / 8 - low / 8);
      if (side == MirSide::Reference)
        outcome.poison.push_back(ne(poison, 0) | eq(extract(result.undefBits, low, width), -1));
    }
    return outcome;
  }

  const llvm::MachineFunction& before_;
  const llvm::MachineFunction& after_;
  MirSurroundings surroundings_;
  std::optional<SelectedMir> selected_;
  std::vector<Described> arguments_;
  bool isCut_ = false;
  std::vector<unsigned> widths_;
  std::vector<Piece> pieces_;
};

} // namespace

std::unique_ptr<Comparison> compareMir(Graph& graph, const MirSubject& subject) {
  return std::make_unique<MirComparison>(graph, subject);
}

} // namespace wavecheck
