#pragma once

#include "verify/testing/recording.h"

namespace wavecheck {

/// One lane's access, outside its side's own memory.
struct LoggedAccess {
  const Step* step = nullptr;
  uint64_t address = 0;
  unsigned lane = 0;
  llvm::APInt value;

  bool writes() const { return step->kind == Step::Kind::Store || step->kind == Step::Kind::AtomicWrite; }
  bool covers(uint64_t byte) const { return byte - address < step->access.bytes; }
};

/// One wave's accesses on one side, in order.
using AccessLog = std::vector<LoggedAccess>;

/// Whether one lane writes a byte that another reads or writes, so that the order of lanes may matter.
bool lanesRace(const AccessLog& source);

struct AccessFault {
  std::string reason;
  unsigned lane = 0;
  uint64_t address = 0;
};

/// A volatile access of the source that the target does not make in its turn, or a load of global memory that
/// the source gives no right to.
std::optional<AccessFault> findAccessFault(const AccessLog& source, const AccessLog& target);

} // namespace wavecheck
