#pragma once

#include <llvm/ADT/DenseMap.h>

namespace llvm {
class Function;
class GlobalVariable;
} // namespace llvm

namespace wavecheck::pieces {

/// Where the backend is likely to have put a kernel's LDS variables. The source may have them anywhere, so
/// any layout is sound in which they are aligned and apart. With a wrong one, the proof just fails.
class LdsLayout {
public:
  /// Throws Unsupported unless the variable gets such a place below `end`.
  uint32_t placeOf(const llvm::GlobalVariable& variable, const llvm::Function& kernel, uint64_t alignment,
                   uint32_t end);

private:
  llvm::DenseMap<const llvm::GlobalVariable*, std::pair<uint64_t, uint64_t>> extents_;
};

} // namespace wavecheck::pieces
