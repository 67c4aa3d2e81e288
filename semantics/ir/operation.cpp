#include "semantics/ir/operation.h"

#include "semantics/ir/float_rules.h"
#include "support/errors.h"

namespace wavecheck::ir {

uint64_t Operation::immediate(size_t operand) const {
  const Term bits = scalar(operand).bits;
  if (!bits.isConstant())
    throw Unsupported("variable operand where an intrinsic takes a constant");
  return bits.value().getLimitedValue();
}

Element Operation::packed(size_t operand) const {
  const Operand& value = operands.at(operand);
  return regroup(value.elements, ScalarType{unsigned(value.elements.size()) * value.type.width})[0];
}

Elements Operation::unpacked(const Element& whole) const { return regroup(whole, results); }

unsigned Operation::resultWidth() const {
  unsigned width = 0;
  for (const ScalarType& type : results)
    width += type.width;
  return width;
}

Site::Site(const Operation& operation, size_t index)
    : operation(operation), context(operation.context), flags(operation.flags),
      type(operation.results[index]), poison(context.graph.boolean(false)), index_(index) {
  for (size_t operand = 0; operand < operation.operands.size(); ++operand) {
    poisonIf(element(operand).poison);
    if (typeOf(operand).format)
      poisonIf(breaksFlags(raw(operand), flags));
  }
}

const Element& Site::element(size_t operand) const {
  const Elements& elements = operation.operands.at(operand).elements;
  return elements.at(elements.size() == 1 ? 0 : index_);
}

Float Site::raw(size_t operand) const { return {element(operand).bits, formatOf(typeOf(operand))}; }
Float Site::input(size_t operand) const { return asInput(context, raw(operand)); }
Format Site::format() const { return formatOf(type); }

Elements Meaning::operator()(Operation& operation) const {
  operation.variant = variant;
  if (whole)
    return whole(operation);
  if (packs) {
    Operation scalars = operation;
    for (size_t index = 0; index < scalars.operands.size(); ++index)
      if (const Element bits = operation.packed(index); operation.operands[index].elements.size() > 1)
        scalars.operands[index] = {{bits}, ScalarType{bits.bits.width()}};
    if (operation.results.size() > 1)
      scalars.results = {ScalarType{operation.resultWidth()}};
    return operation.unpacked(Meaning{.elementwise = elementwise, .variant = variant}(scalars)[0]);
  }
  Elements results(operation.results.size());
  const size_t count = results.size() / (pair ? 2 : 1);
  for (size_t index = 0; index < count; ++index) {
    Site site(operation, index);
    const Term bits = elementwise(site);
    results[index] = withValueFlags({bits, site.poison, site.origin}, site.type, site.flags);
    if (pair)
      results[count + index] =
          withValueFlags({site.second, results[index].poison}, operation.results[count + index], site.flags);
  }
  return results;
}

const OperationTable& OperationTable::instance() {
  static const OperationTable table = [] {
    OperationTable all;
    addIntegerOperations(all);
    addFloatOperations(all);
    addMathFunctions(all);
    addVectorOperations(all);
    addMemoryOperations(all);
    addHints(all);
    addBarriers(all);
    addModeOperations(all);
    addAmdgcnArithmetic(all);
    addSmallFloatOperations(all);
    addMatrixOperations(all);
    addWaveOperations(all);
    addBufferOperations(all);
    addTileLoads(all);
    addGraphicsOperations(all);
    addInterpolation(all);
    addRayOperations(all);
    addMessageOperations(all);
    return all;
  }();
  return table;
}

const Meaning& OperationTable::operator[](std::string_view name) const {
  const auto found = entries_.find(name);
  if (found == entries_.end())
    throw Unsupported((name.starts_with("llvm.") ? "intrinsic " : "IR instruction ") + std::string(name));
  return found->second;
}

void OperationTable::each(std::string_view name, Meaning::Elementwise meaning, unsigned variant) {
  entries_.emplace(name, Meaning{.elementwise = meaning, .variant = variant, .family = family_});
}

void OperationTable::eachPair(std::string_view name, Meaning::Elementwise meaning, unsigned variant) {
  entries_.emplace(name,
                   Meaning{.elementwise = meaning, .variant = variant, .pair = true, .family = family_});
}

void OperationTable::packed(std::string_view name, Meaning::Elementwise meaning, unsigned variant) {
  entries_.emplace(name,
                   Meaning{.elementwise = meaning, .variant = variant, .packs = true, .family = family_});
}

void OperationTable::whole(std::string_view name, Meaning::Whole meaning, unsigned variant) {
  entries_.emplace(name, Meaning{.whole = meaning, .variant = variant, .family = family_});
}

Elements perform(std::string_view name, Operation operation) {
  return OperationTable::instance()[name](operation);
}

Element performOn(std::string_view name, Context& context, const ScalarType& type,
                  llvm::ArrayRef<Element> operands, const Flags& flags) {
  Operation operation{context, {}, {type}, flags};
  for (const Element& operand : operands)
    operation.operands.push_back({{operand}, type});
  return perform(name, std::move(operation))[0];
}

Elements regroup(llvm::ArrayRef<Element> elements, llvm::ArrayRef<ScalarType> types) {
  Elements results;
  unsigned used = 0; // Bits of the first remaining element.
  for (const ScalarType& type : types) {
    std::vector<Term> pieces;
    Term poison;
    for (unsigned missing = type.width; missing > 0;) {
      const Element& from = elements.front();
      const unsigned width = std::min(missing, from.bits.width() - used);
      pieces.push_back(extract(from.bits, used, width));
      poison = poison ? poison | from.poison : from.poison;
      missing -= width;
      used = (used + width) % from.bits.width();
      if (used == 0)
        elements = elements.drop_front();
    }
    results.push_back({join(pieces), poison});
  }
  return results;
}

Element choose(Term condition, const Element& then, const Element& otherwise) {
  if (condition.isConstant())
    return condition.isZero() ? otherwise : then;
  return {ite(condition, then.bits, otherwise.bits), ite(condition, then.poison, otherwise.poison)};
}

Format formatOf(const ScalarType& type) {
  if (type.format)
    return *type.format;
  for (const Format format : {Format::Half, Format::Single, Format::Double})
    if (widthOf(format) == type.width)
      return format;
  throw Unsupported("float of " + std::to_string(type.width) + " bits");
}

} // namespace wavecheck::ir
