#include "verify/testing/show.h"

#include "semantics/state/call_record.h"
#include "semantics/state/fixed_function.h"
#include "semantics/term/float_math.h"
#include "support/hex.h"
#include "verify/testing/step_values.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <bit>
#include <charconv>
#include <cmath>

namespace wavecheck {
namespace {

constexpr size_t mostAccessesShown = 16;

std::string numberOf(const ShownElement& scalar) {
  if (!scalar.format || widthOf(*scalar.format) != scalar.bits.getBitWidth())
    return llvm::toString(scalar.bits, 10, /*Signed=*/scalar.bits.getBitWidth() > 1);
  const uint64_t bits = scalar.bits.getZExtValue();
  const double value = valueOfBits(*scalar.format, bits);
  if (std::isnan(value))
    return std::string(scalar.bits.isNegative() ? "-" : "") +
           (bits & quietMask(*scalar.format) ? "nan" : "snan");
  char text[40];
  const char* end = (*scalar.format == Format::Double ? std::to_chars(text, std::end(text), value)
                                                      : std::to_chars(text, std::end(text), float(value)))
                        .ptr;
  const std::string shown(static_cast<const char*>(text), end);
  return shown.find_first_of(".ei") == std::string::npos ? shown + ".0" : shown;
}

ShownValue show(std::string name, std::string type, llvm::ArrayRef<ShownElement> scalars) {
  std::vector<std::string> hex, numbers;
  for (const ShownElement& scalar : scalars) {
    hex.push_back(scalar.poison ? "poison" : hexOf(scalar.bits));
    numbers.push_back(scalar.poison ? "poison" : numberOf(scalar));
  }
  const auto joined = [](const std::vector<std::string>& parts) {
    return parts.size() == 1 ? parts[0] : "<" + llvm::join(parts, ", ") + ">";
  };
  return {std::move(name), std::move(type), joined(hex), joined(numbers), scalars.vec()};
}

std::optional<Format> formatOf(const Described& value, size_t index) {
  return index < value.formats.size() ? value.formats[index] : std::nullopt;
}

/// What a side leaves in the bytes of one store.
ShownValue showFinal(Batch& batch, Side side, const LoggedAccess& store) {
  const unsigned bytes = store.step->access.bytes;
  llvm::APInt bits(8 * bytes, 0);
  bool written = false, poison = true;
  for (unsigned i = 0; i < bytes; ++i) {
    const Cell& cell = batch.memory().cell(0, store.lane, store.address + i);
    const unsigned shift = 8 * ((store.address + i) % 8);
    bits.insertBits(cell.valueFor(side) >> shift & 0xff, 8 * i, 8);
    written |= (cell.of(side).mask >> shift & 1) != 0;
    poison &= (cell.of(side).poison >> shift & 1) != 0;
  }
  ShownValue shown = showBytes(store.address, typedAccess(*store.step), bits, poison);
  if (!written) {
    shown.hex = shown.number = "not written";
    shown.elements.clear();
  }
  return shown;
}

uint64_t firstWrongByte(Batch& batch, const Difference& difference) {
  return batch.memory().cells()[difference.index].address +
         std::countr_zero(batch.read(difference).wrong) / 8;
}

ShownValue showResult(const Batch& batch, const Described& result, Side side, unsigned lane) {
  std::vector<ShownElement> scalars;
  for (const TestPlan::Element& element : batch.plan().elements) {
    const Slot& poison = side == Side::Source ? element.poison : element.actualPoison;
    scalars.push_back({batch.value(side == Side::Source ? element.expected : element.actual, 0, lane),
                       formatOf(result, scalars.size()),
                       poison && batch.value(poison.column, 0, lane).isOne()});
  }
  return show(result.name, result.type, scalars);
}

} // namespace

ShownValue showEvent(std::string name, const std::string& text) { return {std::move(name), "", text, text}; }

ShownValue showArgument(const Described& argument, llvm::ArrayRef<llvm::APInt> elements) {
  std::vector<ShownElement> scalars;
  for (const llvm::APInt& bits : elements)
    scalars.push_back({bits, formatOf(argument, scalars.size())});
  return show(argument.name, argument.type, scalars);
}

ShownValue showBytes(uint64_t address, const Access& access, const llvm::APInt& bits, bool poison) {
  static constexpr const char* formatNames[] = {"half", "bfloat", "float", "double"};
  const bool isFloat =
      access.element.kind == Hint::Kind::Float && 8 * access.elementBytes == widthOf(access.element.format);
  const unsigned total = bits.getBitWidth();
  const unsigned width =
      access.elementBytes != 0 && total % (8 * access.elementBytes) == 0 ? 8 * access.elementBytes : total;
  std::vector<ShownElement> scalars;
  for (unsigned low = 0; low < total; low += width)
    scalars.push_back({bits.extractBits(width, low),
                       isFloat ? std::optional(access.element.format) : std::nullopt, poison});
  const std::string element =
      isFloat ? formatNames[size_t(access.element.format)] : "i" + std::to_string(width);
  return show(memoryName(address),
              scalars.size() == 1 ? element : "<" + std::to_string(scalars.size()) + " x " + element + ">",
              scalars);
}

std::string storeReason(uint64_t wrong, uint64_t sourceWrote, uint64_t targetWrote) {
  if ((wrong & ~sourceWrote) != 0)
    return "a store that the source does not make";
  return (wrong & targetWrote) != 0 ? "wrong value stored" : "a store is missing";
}

std::string barrierReason(bool inSource, bool inTarget) {
  return !inTarget   ? "a barrier is missing"
         : !inSource ? "a barrier that the source does not have"
                     : "the barriers differ";
}

std::string faultReason(const Step& step) {
  return step.text.empty() ? "undefined behaviour that the source does not have" : step.text;
}

std::string memoryName(uint64_t address) {
  if (isPrivate(address) && (address & unitOutputMask) == unitOutputStart)
    return "export, message, image or format write";
  if (isPrivate(address) && (address & call_record::mask) == call_record::start)
    return call_record::nameOf(address);
  const bool inAperture = isShared(address) || isPrivate(address);
  return std::string(isShared(address)    ? "LDS"
                     : isPrivate(address) ? "private memory"
                                          : "memory") +
         " at 0x" + llvm::utohexstr(inAperture ? uint32_t(address) : address, /*LowerCase=*/true);
}

std::vector<ShownValue> showInputs(Batch& batch, const Comparison& comparison, unsigned lane) {
  std::vector<ShownValue> shown;
  for (const auto [argument, columns] : llvm::zip(comparison.arguments(), batch.plan().arguments))
    shown.push_back(showArgument(argument, llvm::map_to_vector(columns, [&](const Column& column) {
                                   return batch.value(column, 0, lane);
                                 })));
  for (const TestPlan::Input& input : batch.plan().inputs) {
    const Hint::Kind kind = input.variable.hint.kind;
    if (input.side == Side::Source && (kind == Hint::Kind::WorkItem || kind == Hint::Kind::Below) &&
        !input.variable.name.starts_with('%'))
      shown.push_back(
          show(input.variable.name, "i32", ShownElement{batch.value(input.column, 0, lane).zextOrTrunc(32)}));
  }
  std::vector<const LoggedAccess*> loads;
  for (const LoggedAccess& access : batch.log(Side::Source, 0).accesses) {
    const auto isRepeatOf = [&](const LoggedAccess* earlier) {
      return earlier->address == access.address && llvm::APInt::isSameValue(earlier->value, access.value) &&
             earlier->value.getBitWidth() == access.value.getBitWidth();
    };
    if (access.lane == lane && !access.writes() && access.step->value && loads.size() < mostAccessesShown &&
        std::ranges::none_of(loads, isRepeatOf))
      loads.push_back(&access);
  }
  for (const LoggedAccess* load : loads)
    shown.push_back(showBytes(load->address, load->step->access, load->value));
  return shown;
}

std::vector<ShownValue> showOutputs(Batch& batch, const Described& result, Side side, unsigned lane) {
  std::vector<ShownValue> shown;
  if (!batch.plan().elements.empty())
    shown.push_back(showResult(batch, result, side, lane));
  // Both sides are shown at the same places: the source's stores, then the target's other ones.
  std::vector<const LoggedAccess*> stores;
  for (const Side each : {Side::Source, Side::Target})
    for (const LoggedAccess& access : batch.log(each, 0).accesses)
      if (access.lane == lane && access.writes() && stores.size() < mostAccessesShown &&
          std::ranges::none_of(stores,
                               [&](const LoggedAccess* earlier) { return earlier->covers(access.address); }))
        stores.push_back(&access);
  for (const LoggedAccess* store : stores)
    shown.push_back(showFinal(batch, side, *store));
  return shown;
}

ShownValue showDifference(Batch& batch, const Described& result, Side side, const Difference& difference) {
  switch (difference.kind) {
  case Difference::Kind::Result: return showResult(batch, result, side, difference.lane);
  case Difference::Kind::Undefined:
    return showEvent("behaviour", side == Side::Source ? "defined" : "undefined");
  case Difference::Kind::Barriers:
    return showEvent("barrier operations", std::to_string(batch.barriers(side, 0)));
  case Difference::Kind::Preserved: {
    const TestPlan::Preserved& preserved = batch.plan().preserved[difference.index];
    const llvm::APInt bits =
        batch.value(side == Side::Source ? preserved.before : preserved.after, 0, difference.lane);
    return show(preserved.name, "i" + std::to_string(bits.getBitWidth()), ShownElement{bits});
  }
  case Difference::Kind::Memory: break;
  }
  for (const Side each : {Side::Source, Side::Target})
    if (const LoggedAccess* store = lastStore(batch, each, difference))
      return showFinal(batch, side, *store);
  return {memoryName(firstWrongByte(batch, difference))};
}

const LoggedAccess* lastStore(Batch& batch, Side side, const Difference& difference) {
  const uint64_t address = firstWrongByte(batch, difference);
  for (const LoggedAccess& access : llvm::reverse(batch.log(side, 0).accesses))
    if (access.writes() && access.covers(address) && (access.lane == difference.lane || !isPrivate(address)))
      return &access;
  return nullptr;
}

std::string whereUndefined(const Batch::Statistics& statistics) {
  const auto commonest = llvm::max_element(statistics.undefined, [](const auto& a, const auto& b) {
    return std::pair(a.first->instruction != nullptr, a.second) <
           std::pair(b.first->instruction != nullptr, b.second);
  });
  return commonest != statistics.undefined.end() && commonest->first->instruction
             ? ", at " + quote(*commonest->first->instruction)
             : "";
}

Trace traceOf(const Batch& batch, Side side, unsigned lane, size_t notes) {
  Trace trace;
  for (const Batch::Note& note : llvm::ArrayRef(batch.log(side, 0).notes).take_front(notes))
    if (note.lanes >> lane & 1)
      trace.push_back({note.step, note.values[lane]});
  return trace;
}

} // namespace wavecheck
