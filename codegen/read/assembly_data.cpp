#include "codegen/read/assembly_data.h"

#include <llvm/Support/MathExtras.h>

namespace wavecheck {
namespace {

/// A name, with any number added to it or taken from it, if that is all that the item is.
DataObject::Address addressIn(AssemblyScanner scanner, const ExpressionScope& scope) {
  if (!scanner.atName())
    return {};
  DataObject::Address address{scanner.name()};
  if (scanner.peek() == '+' || scanner.peek() == '-') {
    const std::optional<int64_t> addend = readPrimaryExpression(scanner, scope);
    if (!addend)
      return {};
    address.addend = *addend;
  }
  return scanner.atEnd() || scanner.peek() == ',' ? address : DataObject::Address();
}

} // namespace

void DataReader::begin(const std::string& name) {
  constexpr size_t mostLabelsAtOnePlace = 4;
  if (isOpen() && (!open_.back()->second.bytes.empty() || open_.size() == mostLabelsAtOnePlace))
    end();
  const auto [object, isNew] = objects_.try_emplace(
      name, DataObject{.alignment = llvm::MinAlign(alignment_, offset_), .isWritable = isWritable_});
  if (isNew)
    open_.push_back(object);
}

void DataReader::enterSection(bool isWritable) {
  end();
  isWritable_ = isWritable;
  alignment_ = 1;
  offset_ = 0;
}

void DataReader::align(uint64_t alignment) {
  end();
  alignment_ = std::max(llvm::MinAlign(alignment_, offset_), alignment);
  offset_ = 0;
}

void DataReader::readItems(unsigned size, bool terminated, AssemblyScanner& scanner,
                           const ExpressionScope& scope) {
  do {
    if (size) {
      const AssemblyScanner start = scanner;
      const std::optional<int64_t> value = readExpression(scanner, scope);
      append(value, size, value ? DataObject::Address() : addressIn(start, scope));
      continue;
    }
    for (const char c : scanner.quoted())
      append(c, 1);
    if (terminated)
      append(0, 1);
  } while (scanner.take(","));
  scanner.expectEnd();
}

void DataReader::fill(std::optional<int64_t> count, std::optional<int64_t> size,
                      std::optional<int64_t> value) {
  if (!count || !size || !value || *size < 1 || *size > 8)
    return skipUnknown();
  if (uint64_t(*count) > budget_ / *size) {
    for (const auto object : open_)
      objects_.erase(object);
    return enterSection(isWritable_);
  }
  budget_ -= *count * *size;
  // The assembler repeats at most the low four bytes of the value.
  for (int64_t i = 0; i < *count; ++i)
    append(uint32_t(*value), *size);
}

void DataReader::readCommon(AssemblyScanner& scanner, const ExpressionScope& scope) {
  const std::string name = scanner.name();
  scanner.expect(",");
  const auto size = uint64_t(readExpression(scanner, scope).value_or(-1));
  // On this target, the alignment is given as a power of two.
  const uint64_t alignment = uint64_t{1}
                             << (scanner.take(",") ? readExpression(scanner, scope).value_or(0) & 31 : 0);
  if (size > budget_)
    return;
  budget_ -= size;
  objects_[name] = {.bytes = std::vector<uint8_t>(size), .alignment = alignment};
}

void DataReader::skipUnknown() {
  append(std::nullopt, 0);
  enterSection(isWritable_);
}

void DataReader::append(std::optional<int64_t> value, unsigned size, const DataObject::Address& address) {
  offset_ += size;
  for (const auto entry : open_) {
    DataObject& object = entry->second;
    if (!value) {
      object.hasRelocations = true;
      object.addresses[object.bytes.size()] = {address.symbol, address.addend, size};
    }
    for (unsigned i = 0; i < size; ++i)
      object.bytes.push_back(uint64_t(value.value_or(0)) >> (8 * i));
  }
}

} // namespace wavecheck
