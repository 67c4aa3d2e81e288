#include "verify/comparisons/given_inputs.h"

#include "semantics/term/walk.h"
#include "support/errors.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Function.h>

namespace wavecheck {
namespace {

/// `NAME`, or `NAME[ELEMENT]`.
struct Reference {
  llvm::StringRef name;
  llvm::StringRef element;

  explicit Reference(llvm::StringRef text) : name(text.split('[').first), element(text.split('[').second) {
    element.consume_back("]");
  }

  bool means(llvm::StringRef argument, size_t position) const {
    // HIP's front end adds this to a kernel's pointers.
    const llvm::StringRef inSource = argument.ends_with(".coerce") ? argument.rsplit('.').first : argument;
    return llvm::all_of(name, llvm::isDigit) ? name == std::to_string(position)
                                             : name == argument || name == inSource;
  }
};

std::optional<size_t> positionOf(const Reference& reference, llvm::ArrayRef<Described> arguments) {
  for (const auto [position, argument] : llvm::enumerate(arguments))
    if (reference.means(llvm::StringRef(argument.name).drop_front(), position))
      return position;
  return std::nullopt;
}

/// The one input that an element is made from.
const Variable& inputOf(const Described& argument, size_t element) {
  const std::vector<Term> inputs = variablesOf(argument.elements[element]);
  if (inputs.size() != 1 || inputs[0].graph().variable(inputs[0]).hint.kind == Hint::Kind::Fixed)
    throw InputError(argument.type + " " + argument.name +
                     " is no plain number or pointer, so it takes no value");
  return inputs[0].graph().variable(inputs[0]);
}

void giveValues(const Reference& reference, const Described& argument, const Values& values,
                GivenInputs& given, Launch& launch) {
  const size_t before = given.arguments.size();
  for (size_t element = 0; element < argument.elements.size(); ++element) {
    if (!reference.element.empty() && reference.element != std::to_string(element))
      continue;
    const Term variable = inputOf(argument, element).term;
    if (!values.fit(argument.formats[element], variable.width()))
      throw InputError("--arg: the value does not fit " + argument.type + " " + argument.name);
    given.arguments.push_back({variable, argument.formats[element], &values});
    launch.precondition = launch.precondition & values.contain(variable, argument.formats[element]);
  }
  if (given.arguments.size() == before)
    throw InputError("--arg: " + argument.type + " " + argument.name + " has no element " +
                     reference.element.str());
}

GivenInputs::Buffer bufferOf(const Described& argument, const Launch& launch) {
  const Hint::Kind kind = argument.elements.size() == 1 ? inputOf(argument, 0).hint.kind : Hint::Kind::Junk;
  if (kind != Hint::Kind::GlobalPointer && kind != Hint::Kind::FlatPointer &&
      kind != Hint::Kind::LocalPointer)
    throw InputError(argument.type + " " + argument.name + " is no pointer to global memory or LDS");
  const Term pointer = argument.elements[0];
  return {.pointer = pointer,
          .flatAddress = kind == Hint::Kind::LocalPointer ? concat(launch.sharedAperture, pointer) : pointer};
}

} // namespace

void applyKnowledge(const Knowledge& knowledge, llvm::ArrayRef<Described> arguments, Launch& launch) {
  GivenInputs given;
  for (const auto& [name, values] : knowledge.arguments)
    if (const std::optional<size_t> position = positionOf(Reference(name), arguments))
      giveValues(Reference(name), arguments[*position], values, given, launch);
  for (const auto& [name, known] : knowledge.buffers)
    if (const std::optional<size_t> position = positionOf(Reference(name), arguments)) {
      GivenInputs::Buffer& buffer = given.buffers.emplace_back(bufferOf(arguments[*position], launch));
      buffer.argument = int(*position);
      buffer.known = &known;
    }
  launch.given = std::make_shared<GivenInputs>(std::move(given));
}

void checkArgumentNames(const Knowledge& knowledge, llvm::ArrayRef<const llvm::Function*> functions) {
  const auto check = [&](const std::string& name) {
    for (const llvm::Function* function : functions)
      for (const llvm::Argument& argument : function->args())
        if (Reference(name).means(argument.getName(), argument.getArgNo()))
          return;
    throw InputError("no function has an argument '" + name +
                     "'; give its name in the IR, or its position from 0");
  };
  llvm::for_each(llvm::make_first_range(knowledge.arguments), check);
  llvm::for_each(llvm::make_first_range(knowledge.buffers), check);
}

} // namespace wavecheck
