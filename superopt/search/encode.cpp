#include "superopt/search/encode.h"

#include "semantics/isa/constants.h"

#include <llvm/ADT/StringExtras.h>

namespace wavecheck::superopt {
namespace {

using From = Match::Input::From;

/// Instructions so far, and the temporaries of each kind that they have taken.
struct Draft {
  std::vector<std::string> instructions;
  std::array<unsigned, 3> temporaries{};
};

class Encoder {
public:
  Encoder(const Slice& slice, const Match& match) : slice_(slice), match_(match), machine_(slice.machine()) {}

  std::vector<Recipe> run() {
    std::vector<Draft> drafts(1);
    for (size_t link = 0; link < match_.links.size() && !drafts.empty(); ++link) {
      drafts = extend(drafts[0], link);
      std::ranges::sort(drafts, {}, [&](const Draft& draft) {
        return std::pair(machine_.rank(*machine_.assembler.costOfAll(draft.instructions)),
                         draft.instructions);
      });
    }
    std::vector<Recipe> recipes;
    recipes.reserve(drafts.size());
    for (Draft& draft : drafts)
      recipes.push_back({std::move(draft.instructions), match_.used});
    return recipes;
  }

private:
  Register temporary(Draft& draft, Kind kind) const {
    return temporaryStandIn(slice_, kind, draft.temporaries[size_t(kind)]++);
  }

  std::string move(const Register& to, uint32_t bits) const {
    std::string text = constantText(bits, OperandType::B32, machine_.target.generation).value();
    if (!isVector(to) && text.starts_with("0x") && llvm::isInt<16>(int32_t(bits)))
      return "s_movk_i32 " + registerName(to) + ", 0x" + llvm::utohexstr(bits & 0xffff, true);
    return (isVector(to) ? "v_mov_b32 " : "s_mov_b32 ") + registerName(to) + ", " + text;
  }

  /// Each digit of `homes`, in base 3, leaves a constant where it is or moves it to an SGPR or a VGPR.
  std::optional<std::vector<Argument>> argumentsOf(const Match::Link& link, unsigned homes,
                                                   Draft& draft) const {
    std::vector<Argument> arguments;
    for (auto [input, type] : llvm::zip(link.inputs, link.form->sources)) {
      Argument& argument = arguments.emplace_back(Argument{.view = input.view});
      unsigned home = std::exchange(homes, homes / 3) % 3;
      if (home != 0 && (input.from != From::Constant || widthOf(type) == 64))
        return std::nullopt;
      if (input.from != From::Constant) {
        argument.reg = input.from == From::Value ? valueStandIn(slice_, input.index) : results_[input.index];
      } else if (home == 0) {
        argument.constant = input.index;
      } else {
        argument.reg = temporary(draft, home == 1 ? Kind::Scalar : Kind::Vector);
        draft.instructions.push_back(move(*argument.reg, uint32_t(input.index)));
      }
    }
    return homes == 0 ? std::optional(arguments) : std::nullopt;
  }

  std::vector<Draft> extend(Draft start, size_t index) {
    const Match::Link& link = match_.links[index];
    const Form& form = *link.form;
    bool last = index + 1 == match_.links.size();
    bool givesFlag = form.result == OperandType::Mask;
    Kind word = form.operation->unit == AluUnit::Scalar ? Kind::Scalar : Kind::Vector;
    Register result = last && !givesFlag ? resultStandIn(slice_) : temporary(start, word);
    // A carry that nothing reads does not use its register up.
    Draft scratch = start;
    Register mask =
        last && givesFlag ? resultStandIn(slice_) : temporary(givesFlag ? start : scratch, Kind::Mask);
    results_.push_back(givesFlag ? mask : result);

    std::vector<Register> masks{mask};
    if (!givesFlag && form.operation->has(WritesFlag) && word == Kind::Vector &&
        machine_.target.generation >= gfx10)
      masks.push_back({RegisterFile::Null});

    std::vector<Draft> drafts;
    for (unsigned homes = 0; homes < 27 && (homes != 1 || drafts.empty()); ++homes) {
      Draft draft = start;
      std::optional<std::vector<Argument>> arguments = argumentsOf(link, homes, draft);
      for (unsigned order = 0; arguments && order < (form.operation->has(Commutes) ? 2 : 1); ++order) {
        for (const Register& flag : masks)
          for (const std::string& text :
               spellings(machine_, form, result, flag, *arguments, last ? match_.field : Field()))
            if (machine_.assembler.costOf(text))
              drafts.emplace_back(draft).instructions.push_back(text);
        if (arguments->size() > 1)
          std::swap((*arguments)[0], (*arguments)[1]);
      }
    }
    return drafts;
  }

  const Slice& slice_;
  const Match& match_;
  Machine& machine_;
  std::vector<Register> results_; ///< Of the links so far.
};

} // namespace

std::vector<Recipe> encode(const Slice& slice, const Match& match) { return Encoder(slice, match).run(); }

} // namespace wavecheck::superopt
