#include "semantics/isa/constants.h"
#include "superopt/search/forms.h"

#include <llvm/ADT/StringExtras.h>

namespace wavecheck::superopt {
namespace {

using enum OperandType;

enum class Style { Plain, Sdwa };

std::string selectorName(Field field) {
  return field.width == 32 ? "DWORD"
                           : (field.width == 8 ? "BYTE_" : "WORD_") + std::to_string(field.low / field.width);
}

/// Nothing if all bits have their default.
std::string bitList(const std::string& name, llvm::ArrayRef<bool> bits, bool byDefault = false) {
  if (!llvm::is_contained(bits, !byDefault))
    return "";
  return " " + name + ":[" +
         llvm::join(llvm::map_range(bits, [](bool set) { return llvm::StringRef(set ? "1" : "0"); }), ",") +
         "]";
}

class Speller {
public:
  Speller(const Machine& machine, const Form& form, llvm::ArrayRef<Argument> arguments, Field field)
      : machine_(machine), form_(form), operation_(*form.operation), arguments_(arguments), field_(field) {
    for (auto [argument, type] : llvm::zip(arguments_, form.sources))
      splat(argument, type);
  }

  bool allows(Style style) const {
    bool halvesOnly =
        field_.width == 32 || (field_.width == 16 && widthOf(form_.result) == 16 && !field_.signExtends);
    bool selects = field_.width < 32;
    for (auto [argument, type] : llvm::zip(arguments_, form_.sources)) {
      selects |= argument.view.field.width < 32;
      halvesOnly &=
          argument.view.field.width == 32 || (argument.view.field.width == 16 && widthOf(type) == 16);
    }
    return style == Style::Plain
               ? halvesOnly
               : selects && operation_.unit == AluUnit::Vector && machine_.target.has("sdwa");
  }

  std::string spell(Style style, const Register& result, const Register& mask) const {
    bool vector = operation_.unit == AluUnit::Vector;
    std::vector<std::string> operands;
    if (operation_.result != Mask)
      operands.push_back(nameOf(result, operation_.has(Packed) ? B32 : operation_.result, field_));
    if (vector && (operation_.result == Mask || operation_.has(WritesFlag)))
      operands.push_back(registerName(mask));
    for (auto [index, argument, type] : llvm::enumerate(arguments_, form_.sources))
      if (type == Mask ? vector : !operation_.has(Accumulates) || index + 1 != operation_.sources.size())
        operands.push_back(textOf(argument, type, style));
    std::string text = form_.mnemonic + (style == Style::Sdwa ? "_sdwa " : " ") + llvm::join(operands, ", ");
    return style == Style::Sdwa             ? text + form_.modifiers + sdwaSelectors()
           : operation_.ownModifier.empty() ? text + halfSelectors() + form_.modifiers
                                            : text + form_.modifiers + halfSelectors();
  }

private:
  /// An inline constant fills only the low half of a packed source, so equal halves are best taken from
  /// there.
  void splat(Argument& argument, OperandType type) const {
    if (argument.reg || !operation_.has(Packed) || form_.isWide ||
        argument.constant >> 16 != (argument.constant & 0xffff))
      return;
    argument.constant =
        type == PackedB16 ? uint32_t(int16_t(argument.constant)) : uint32_t(argument.constant & 0xffff);
    argument.view.highFromLow = argument.constant != 0;
  }

  bool namesHalves() const { return machine_.target.has("real-true16") && !operation_.has(Mixed); }

  std::string nameOf(Register reg, OperandType type, Field field) const {
    if (namesHalves() && isVector(reg) && widthOf(type) == 16)
      reg.half = field.low == 16 ? RegisterHalf::High : RegisterHalf::Low;
    return registerName(reg);
  }

  std::string textOf(const Argument& argument, OperandType type, Style style) const {
    if (!argument.reg)
      return constantText(widthOf(type) == 16 ? argument.constant & 0xffff : argument.constant, type,
                          machine_.target.generation)
          .value();
    const View& view = argument.view;
    std::string text = nameOf(*argument.reg, type, view.field);
    if (operation_.has(Packed))
      return text;
    if (style == Style::Sdwa && view.field.signExtends)
      text = "sext(" + text + ")";
    if (view.cleared != 0)
      text = "|" + text + "|";
    return view.flipped != 0 ? "-" + text : text;
  }

  std::string sdwaSelectors() const {
    std::string text;
    if (operation_.result != Mask)
      text = " dst_sel:" + selectorName(field_) + " dst_unused:UNUSED_" +
             (field_.preserves     ? "PRESERVE"
              : field_.signExtends ? "SEXT"
                                   : "PAD");
    for (size_t source = 0; source < std::min<size_t>(operation_.sources.size(), 2); ++source)
      text += " src" + std::to_string(source) + "_sel:" + selectorName(arguments_[source].view.field);
    return text;
  }

  std::string halfSelectors() const {
    llvm::SmallVector<bool, 4> low, high, negLow, negHigh;
    for (size_t source = 0; source < operation_.sources.size(); ++source) {
      const Argument& argument = arguments_[source];
      const View& view = argument.view;
      low.push_back(view.lowFromHigh || view.field.low == 16);
      high.push_back(operation_.has(Mixed) ? form_.sources[source] == F16 : !view.highFromLow);
      negLow.push_back((view.flipped & 0x8000) != 0);
      negHigh.push_back((view.flipped >> 31) != 0);
    }
    if (operation_.has(Packed))
      return bitList("op_sel", low) + bitList("op_sel_hi", high, true) + bitList("neg_lo", negLow) +
             bitList("neg_hi", negHigh);
    if (operation_.has(Mixed))
      return bitList("op_sel", low) + bitList("op_sel_hi", high);
    low.push_back(field_.low == 16);
    bool scalarHalf = llvm::any_of(
        arguments_, [](const Argument& a) { return a.reg && !isVector(*a.reg) && a.view.field.low == 16; });
    return namesHalves() && !scalarHalf ? "" : bitList("op_sel", low);
  }

  const Machine& machine_;
  const Form& form_;
  const AluOperation& operation_;
  llvm::SmallVector<Argument, 3> arguments_;
  Field field_;
};

} // namespace

std::vector<std::string> spellings(const Machine& machine, const Form& form, const Register& result,
                                   const Register& mask, llvm::ArrayRef<Argument> arguments, Field field) {
  Speller speller(machine, form, arguments, field);
  std::vector<std::string> texts;
  for (Style style : {Style::Plain, Style::Sdwa})
    if (speller.allows(style))
      texts.push_back(speller.spell(style, result, mask));
  return texts;
}

} // namespace wavecheck::superopt
