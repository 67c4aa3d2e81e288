#pragma once

#include "semantics/ir/context.h"

#include <map>

namespace wavecheck::ir {

/// What the program promises of a pointer.
struct PointerFacts {
  unsigned alignment = 1;
  int argument = -1; ///< The checked function's argument that it is surely based on.
  bool noAlias = false;
  Term objectStart; ///< Of the alloca or variable that it is surely based on.
  uint64_t objectBytes = 0;
  unsigned baseAlignment = 1; ///< Of a pointer that is a constant away.
};

/// A scalar or a vector.
struct Operand {
  Elements elements;
  ScalarType type;
  PointerFacts facts;
};

/// One use of an instruction or intrinsic.
struct Operation {
  Context& context;
  std::vector<Operand> operands;
  std::vector<ScalarType> results; ///< One for each element of the result.
  Flags flags;
  unsigned variant = 0; ///< What the table's entry gave, where several entries share a function.

  const Element& scalar(size_t operand) const { return operands.at(operand).elements.at(0); }
  /// Throws Unsupported unless the operand is a constant.
  uint64_t immediate(size_t operand) const;
  /// An operand's elements as one, the first lowest.
  Element packed(size_t operand) const;
  /// `whole`, cut into the result's elements.
  Elements unpacked(const Element& whole) const;
  unsigned resultWidth() const;
};

/// One element's share of an operation that works element by element. A scalar operand serves all.
class Site {
public:
  Site(const Operation& operation, size_t index);

  const Element& element(size_t operand) const;
  const ScalarType& typeOf(size_t operand) const { return operation.operands.at(operand).type; }
  Term operator[](size_t operand) const { return element(operand).bits; }
  /// An operand's very bits, as a float.
  Float raw(size_t operand) const;
  /// An operand as arithmetic sees it: flushed, if the mode says so.
  Float input(size_t operand) const;
  Format format() const;
  void poisonIf(Term condition) { poison = poison | condition; }

  const Operation& operation;
  Context& context;
  const Flags& flags;
  const ScalarType& type; ///< Of the result.
  Term poison;            ///< At first, whether any operand is poison or breaks `nnan` or `ninf`.
  Term second;            ///< The other member, where the result is a pair.
  const Origin* origin = nullptr;

private:
  size_t index_;
};

/// What an instruction or intrinsic means. Exactly one of the functions is set.
struct Meaning {
  using Elementwise = Term (*)(Site&);
  using Whole = Elements (*)(const Operation&);

  Elementwise elementwise = nullptr;
  Whole whole = nullptr;
  unsigned variant = 0;
  bool pair = false;
  bool packs = false;
  std::string_view family;

  Elements operator()(Operation& operation) const;
};

/// Every operation, by its name in IR: `add`, or `llvm.smax` without any types.
class OperationTable {
public:
  using Entries = std::map<std::string, Meaning, std::less<>>;

  static const OperationTable& instance();
  const Entries& entries() const { return entries_; }
  /// Throws Unsupported.
  const Meaning& operator[](std::string_view name) const;

  /// Starts a heading in the list of supported IR.
  void family(std::string_view title) { family_ = title; }
  void add(std::string_view name, const Meaning& meaning) { entries_.emplace(name, meaning); }
  void each(std::string_view name, Meaning::Elementwise meaning, unsigned variant = 0);
  /// For a result of two scalars or two vectors.
  void eachPair(std::string_view name, Meaning::Elementwise meaning, unsigned variant = 0);
  /// For a meaning that takes each vector, and gives its result, as one integer.
  void packed(std::string_view name, Meaning::Elementwise meaning, unsigned variant = 0);
  void whole(std::string_view name, Meaning::Whole meaning, unsigned variant = 0);

private:
  Entries entries_;
  std::string_view family_;
};

void addIntegerOperations(OperationTable& table);
void addFloatOperations(OperationTable& table);
void addMathFunctions(OperationTable& table);
void addVectorOperations(OperationTable& table);
void addMemoryOperations(OperationTable& table);
void addHints(OperationTable& table);
void addBarriers(OperationTable& table);
void addModeOperations(OperationTable& table);
void addAmdgcnArithmetic(OperationTable& table);
void addSmallFloatOperations(OperationTable& table);
void addMatrixOperations(OperationTable& table);
void addWaveOperations(OperationTable& table);
void addBufferOperations(OperationTable& table);
void addTileLoads(OperationTable& table);
void addGraphicsOperations(OperationTable& table);
void addInterpolation(OperationTable& table);
void addRayOperations(OperationTable& table);
void addMessageOperations(OperationTable& table);

/// Runs the operation of that name.
Elements perform(std::string_view name, Operation operation);
/// The same for scalars of one type.
Element performOn(std::string_view name, Context& context, const ScalarType& type,
                  llvm::ArrayRef<Element> operands, const Flags& flags = {});

/// Regroups bits. A piece is poison if any of its bits comes from poison.
Elements regroup(llvm::ArrayRef<Element> elements, llvm::ArrayRef<ScalarType> types);
Element choose(Term condition, const Element& then, const Element& otherwise);
/// The format of a float of that type. Generic MIR tells only the width.
Format formatOf(const ScalarType& type);

} // namespace wavecheck::ir
