#pragma once

#include "semantics/ir/memory.h"
#include "semantics/state/flow.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

namespace llvm {
class AllocaInst;
class AttributeSet;
class BasicBlock;
class CallBase;
class Constant;
class DataLayout;
class GEPOperator;
class GlobalValue;
class Instruction;
class LoadInst;
class Operator;
class StoreInst;
class Type;
class Value;
} // namespace llvm

namespace wavecheck::ir {

class Host;

/// The types of a value's elements. Throws Unsupported.
std::vector<ScalarType> flatten(const llvm::Type& type, const llvm::DataLayout& layout);
/// The size of an object that can be no larger than it is declared here.
std::optional<uint64_t> sizeOfObject(const llvm::Value& object, const llvm::DataLayout& layout);
Flags flagsOf(const llvm::Operator& user, const FunctionRules& rules);

/// The addresses of global variables and functions, for one run.
class Globals {
public:
  Globals(Context& context, const llvm::Function& root) : context_(context), root_(root) {}
  Term addressOf(const llvm::GlobalValue& global);

private:
  Term place(const llvm::GlobalValue& global);

  Context& context_;
  const llvm::Function& root_;
  llvm::DenseMap<const llvm::GlobalValue*, Term> addresses_;
};

/// One call of an IR function. source.cpp follows its control flow, values.cpp gives its operands, and
/// instructions.cpp and calls.cpp turn its instructions into operations.
class Frame {
public:
  Frame(Context& context, Globals& globals, const llvm::Function& function, const Frame* caller, Host* host);
  /// host.h describes `alive`.
  Elements run(llvm::ArrayRef<Elements> arguments, Term* alive = nullptr);

private:
  struct Plan;

  void enterRoot();
  std::vector<Edge> trap(const Plan& plan);
  bool endsProgram(const llvm::Instruction& instruction) const;
  std::vector<Edge> endProgram(const Plan& plan, const llvm::CallBase& call);
  Edge endEarly(const Plan& plan, bool isTrap, Term condition);
  /// Runs an intrinsic that kills lanes or asks about them, if it is one, and narrows `survives`.
  bool controlLanes(const llvm::Instruction& instruction, Term& survives);
  std::vector<Edge> runBlock(const Plan& plan, const llvm::BasicBlock& block);
  std::vector<Edge> leave(const Plan& plan, const llvm::Instruction& terminator);
  Edge edgeTo(const Plan& plan, const llvm::BasicBlock& target, Term condition);
  void define(const llvm::Instruction& instruction, Elements value);
  void excludeNaNs(Elements& value, const llvm::Type& type) const;
  Elements fromSlots(size_t first, const llvm::Type& type) const;

  Elements valueOf(const llvm::Value& value);
  Operand operandOf(const llvm::Value& value);
  Elements constant(const llvm::Constant& value);
  PointerFacts factsOf(const llvm::Value& pointer);
  Place placeAt(const llvm::Value& pointer, uint64_t alignment);

  Elements evaluate(const llvm::Operator& user);
  Elements tabulated(const llvm::Operator& user);
  Elements elementPointer(const llvm::GEPOperator& gep);
  Elements member(const llvm::Instruction& instruction);
  Elements allocate(const llvm::AllocaInst& alloca);
  Elements loadValue(const llvm::LoadInst& instruction);
  void markVariablesReadable(const llvm::Value& pointer);
  void storeValue(const llvm::StoreInst& instruction);
  Elements atomicValue(const llvm::Instruction& instruction);
  Place accessedPlace(const llvm::Instruction& instruction, const llvm::Value& pointer, uint64_t alignment);

  void findMixedPointers(size_t& slotCount);
  Term objectOf(const llvm::Value& pointer);
  void keepWithinObject(const llvm::Value& pointer, const Place& place, Term bytes);
  void keepApart(const llvm::Instruction& instruction, const Place& place, Term bytes, bool writes);

  Elements call(const llvm::CallBase& call);
  Elements callIntrinsic(const llvm::CallBase& call, std::vector<Operand> arguments);
  Term relocatedConstant(const llvm::CallBase& call) const;
  bool readsWholeQuads(const llvm::CallBase& call) const;
  Elements callFunction(const llvm::CallBase& call, std::vector<Operand> arguments);
  Elements callUnknown(const llvm::CallBase& call, std::vector<Operand> arguments);
  Elements inlineAssembly(const llvm::CallBase& call, const std::vector<Operand>& arguments);
  void assumeBundles(const llvm::CallBase& call);
  void applyAttributes(Elements& value, const llvm::Type& type, llvm::AttributeSet attributes,
                       bool maySpeculate = true);
  void requireReturned(const Elements& result, const Elements& argument);
  void applyMetadata(Elements& value, const llvm::Instruction& instruction);

  Context& context_;
  Globals& globals_;
  const llvm::Function& function_;
  const llvm::DataLayout& layout_;
  const Frame* caller_;
  /// An alloca of variable size is modelled up to this many bytes.
  static constexpr int64_t largestDynamicAlloca = 4096;
  std::vector<std::pair<Term, Term>> variableAllocas_; ///< The address and the size of each so far.
  Host* host_;                                         ///< May be null.
  bool controlsLanes_ = false;
  llvm::DenseMap<const llvm::Value*, Elements> values_;
  /// The first State slot of each value that outlives an iteration of its loop.
  llvm::DenseMap<const llvm::Value*, size_t> slots_;
  /// For each phi or select of pointers into different objects, the State slot that says which it is.
  llvm::DenseMap<const llvm::Value*, size_t> objectSlots_;
  /// The numbers of those objects whose size is known, from 1.
  llvm::DenseMap<const llvm::Value*, unsigned> objectNumbers_;
  llvm::DenseSet<const llvm::Value*> wholeWave_;
  /// An access with alias metadata, made outside any loop or in the current block.
  struct Tagged {
    const llvm::Instruction* instruction;
    Place place;
    Term bytes;
    bool writes;
    Term guard;
    bool inLoop;
  };
  std::vector<Tagged> tagged_;
  const llvm::BasicBlock* block_ = nullptr;
  bool inLoop_ = false;
  State state_;
};

} // namespace wavecheck::ir
