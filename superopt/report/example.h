#pragma once

#include "superopt/report/units.h"

namespace wavecheck::superopt {

/// What a newer compiler makes of an example.
enum class NewerCode : uint8_t {
  Unknown,
  Misses,  ///< Its code has the same pattern.
  Differs, ///< It has not, but costs more than the improved code.
  Matches, ///< It is as cheap as the improved code.
};

/// A small IR function whose code has a pattern.
struct Example {
  std::string source; ///< IR that stands alone.
  std::string flags;
  Measured before, after; ///< Its code, and the proved improvement of it.
  std::string title;      ///< Of the pattern, as this code has it.
  bool hasHints = false;  ///< Its processor has s_delay_alu.
  NewerCode newer = NewerCode::Unknown;
  std::vector<std::string> generalisations; ///< See generaliseConstants.
  std::string tableGen;
};

/// Cuts examples out of functions. It keeps what it has compiled and searched for the next pattern.
class ExampleFinder {
public:
  /// It must not outlive `options`, or the units that it is asked about.
  explicit ExampleFinder(const ImproveOptions& options);
  ~ExampleFinder();

  std::optional<Example> find(const Unit& unit, const std::string& function, const Rewrite& rewrite);

private:
  struct Batch;
  struct Piece {
    std::shared_ptr<Batch> batch; ///< Null if it could not be compiled.
    const llvm::Function* function = nullptr;
    std::optional<Improvement> improvement;
  };

  void compile(llvm::ArrayRef<std::string> pieces, const LlcFlags& flags);
  /// The first piece whose code has the pattern and no other, or null.
  const std::string* search(llvm::ArrayRef<std::string> pieces, const LlcFlags& flags,
                            const Rewrite& rewrite);
  Example exampleOf(const std::string& piece, const LlcFlags& flags, const Rewrite& rewrite);
  NewerCode askNewer(const std::string& piece, const LlcFlags& flags, const Example& example,
                     const Rewrite& rewrite);

  const ImproveOptions& options_;
  Optimizer optimizer_;
  std::map<const Unit*, Program> programs_;
  std::map<std::pair<std::string, std::string>, Piece> pieces_; ///< By flags and text.
};

/// The instructions of a listing, without its labels.
std::vector<std::string> instructionsIn(const Measured& measured);

} // namespace wavecheck::superopt
