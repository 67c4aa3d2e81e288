#pragma once

#include "superopt/code/dataflow.h"
#include "superopt/edit/hazards.h"
#include "superopt/edit/rewrite.h"
#include "verify/static/waits/waits.h"

namespace wavecheck::superopt {

/// A proposal for one region. It gets no trust. Lines are named by their place in the current code.
struct Edit {
  size_t position = 0; ///< `inserted` goes before this line.
  std::vector<std::string> inserted;
  std::set<size_t> removed;
  std::map<size_t, std::string> respelt; ///< Lines that read other registers than before.
  /// Lines that stay, and whose meaning the proof needs.
  std::vector<size_t> context;
  /// More of those, for a second attempt: they read a mask, and may ignore its inactive lanes.
  std::vector<size_t> readers;
};

/// The only way in which a function is changed. It takes an edit if that is proved, misses no wait, breaks no
/// hazard rule and makes the code cheaper.
class Editor {
public:
  /// Throws Unsupported, also if the code's own waits are wrong.
  Editor(Listing original, WaitContext waits);

  /// It lasts until an edit is taken.
  const Dataflow& flow() const { return *flow_; }
  /// Proves a whole changed function, where a change cannot be proved on its own.
  using WholeProof = llvm::function_ref<bool(const Listing&)>;
  /// `seconds` is the time for one question to the prover.
  bool attempt(const Edit& edit, double seconds, WholeProof proveWhole = {});

  std::vector<Rewrite> rewrites() const;

private:
  /// A rewrite, with its instructions by their ids, which are in the order of the original code and then of
  /// their making.
  struct Change {
    std::map<unsigned, std::string> before;
    std::vector<std::pair<unsigned, std::string>> after;
    std::set<unsigned> respelt;
    Rewrite rewrite;
  };

  bool tryEdit(const Edit& edit, double seconds, WholeProof proveWhole);
  Listing apply(const Edit& edit, Change& change) const;
  bool isSaving(Cost saving) const;
  bool proves(const Edit& edit, const Dataflow& edited, double seconds) const;
  Verdict judgeWaits(const Listing& listing) const;
  void record(Change change);

  std::unique_ptr<Dataflow> flow_;
  WaitContext waits_;
  Verdict originalWaits_;
  HazardGuard hazards_;
  Cost cost_;
  std::vector<Change> changes_;
};

} // namespace wavecheck::superopt
