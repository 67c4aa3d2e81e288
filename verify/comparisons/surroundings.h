#pragma once

#include "verify/comparisons/machine_call.h"
#include "verify/comparisons/machine_comparison.h"
#include "verify/comparisons/survey.h"
#include "verify/comparisons/work_group.h"

namespace wavecheck {

/// Builds the Launch of one call: ids, float mode, what the runtime provides, and the module's symbols.
class Surroundings {
public:
  /// Builds all that does not depend on the arguments.
  Surroundings(Graph& graph, const Subject& subject, const Abi& abi, const Survey& survey,
               const MachineCode& code);

  /// Lays out those arguments that travel in memory.
  void addArguments(llvm::ArrayRef<ArgumentBits> arguments);
  /// Makes EXEC the one that llvm.amdgcn.init.exec sets, by a precondition and the argument that it reads.
  void matchInitialExec(std::vector<Described>& arguments);
  /// For a function that is no kernel.
  void placeLdsVariable(const std::string& name, uint32_t address);
  /// Narrows the inputs to what the user has said of them.
  void addKnowledge(llvm::ArrayRef<Described> arguments);

  /// For a comparison with machine code, whose proof also covers commands and the use of scratch memory.
  void addMachineRules(const ScratchSetUp& setUp, std::optional<uint32_t> declaredStackBytes);

  const Launch& launch() const { return launch_; }

private:
  Term newAddress(const std::string& name, uint64_t alignment, bool isSegment);
  Term addSegment(const std::string& name, uint64_t alignment, std::vector<Term> words);
  std::vector<Term> unknownWords(const std::string& name, size_t count) const;
  void setFloatMode();
  void addIds();
  void addRuntimeData();
  std::vector<Term> implicitArguments();
  void addSymbol(const llvm::GlobalValue& global);
  void addSymbols(const MachineCode& code);
  void addCodeAddress(const MachineCode& code);
  void layOutLds(const MachineCode& code);

  Graph& graph_;
  const Subject& subject_;
  const Abi& abi_;
  const Survey& survey_;
  WorkGroup group_;
  Launch launch_;
  uint64_t nextSegment_ = test_layout::segmentsStart;
  uint64_t nextSymbol_ = test_layout::segmentsEnd;
};

} // namespace wavecheck
