#pragma once

#include "codegen/read/assembly.h"
#include "codegen/read/assembly_scanner.h"

namespace wavecheck {

/// Larger data is left out of an Assembly, and so is unknown to the model.
constexpr uint64_t maxDataBytes = 64 << 20;

/// Gathers the bytes that data directives give to labels.
class DataReader {
public:
  explicit DataReader(Assembly& assembly) : objects_(assembly.data) {}

  /// Whether a label is taking bytes.
  bool isOpen() const { return !open_.empty(); }
  void begin(const std::string& name);
  void end() { open_.clear(); }
  void enterSection(bool isWritable);
  void align(uint64_t alignment);

  /// Numbers of `size` bytes, or strings if that is 0.
  void readItems(unsigned size, bool terminated, AssemblyScanner& scanner, const ExpressionScope& scope);
  void fill(std::optional<int64_t> count, std::optional<int64_t> size, std::optional<int64_t> value);
  /// What follows `.comm` or `.lcomm`.
  void readCommon(AssemblyScanner& scanner, const ExpressionScope& scope);
  /// For a directive that may have put any bytes here.
  void skipUnknown();

private:
  void append(std::optional<int64_t> value, unsigned size, const DataObject::Address& address = {});

  decltype(Assembly::data)& objects_;
  std::vector<decltype(Assembly::data)::iterator> open_; ///< Labels at one place.
  uint64_t budget_ = maxDataBytes;
  uint64_t alignment_ = 1; ///< Of a place that is `offset_` bytes back.
  uint64_t offset_ = 0;
  bool isWritable_ = false;
};

} // namespace wavecheck
