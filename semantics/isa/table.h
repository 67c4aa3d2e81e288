#pragma once

#include "semantics/isa/wave.h"
#include "semantics/state/float_unit.h"

#include <llvm/ADT/StringMap.h>

#include <deque>
#include <functional>
#include <memory>

namespace wavecheck {

using Meaning = std::function<void(Wave&, const Instruction&)>;

struct AluOperation;

/// The processors on which a mnemonic has one meaning.
struct Spelling {
  std::string mnemonic;
  Generation first = gfx6;
  Generation last = gfx12;
  TargetFeature feature;     ///< If the generations are not enough.
  TargetFeature droppedWith; ///< That of the first processors that no longer have it.

  bool existsOn(const Target& target) const;
};

/// One instruction, under all its names.
struct Definition {
  std::string family; ///< Its heading in the table of supported instructions.
  std::vector<Spelling> spellings;
  Meaning meaning;
  std::shared_ptr<AluOperation> operation; ///< For ALU instructions: see alu_operation.h.

  /// These five limit the latest name.
  Definition& only(Generation first, Generation last);
  Definition& since(Generation first);
  Definition& until(Generation last);
  Definition& needs(TargetFeature feature);
  Definition& droppedWith(TargetFeature feature);
  /// Another name, which exists on all generations until it is limited.
  Definition& also(std::string mnemonic);
  /// Another name, or else the latest again, on gfx1250.
  Definition& alsoOnCdna5(std::string mnemonic = {});
  /// Ends the latest name before `generation`, where `mnemonic` takes over.
  Definition& renamed(Generation generation, std::string mnemonic);
};

class InstructionTable {
public:
  /// Sets the family of the instructions that are added next.
  void beginFamily(std::string name) { family_ = std::move(name); }
  /// The meaning must check its operands and modifiers: see expectOperands and allowModifiers.
  Definition& add(std::string mnemonic, Meaning meaning);

  /// Null if the processor has no such instruction, or it is not modelled.
  const Definition* find(std::string_view mnemonic, const Target& target) const;
  /// On any processor.
  bool hasMnemonic(std::string_view mnemonic) const { return byMnemonic_.contains(mnemonic); }
  const std::deque<Definition>& definitions() const { return definitions_; }

private:
  friend const InstructionTable& instructionTable();
  void index();

  std::string family_;
  std::deque<Definition> definitions_;
  llvm::StringMap<std::vector<std::pair<const Spelling*, const Definition*>>> byMnemonic_;
};

/// Every modelled instruction. The families are listed in table.cpp.
const InstructionTable& instructionTable();

/// Applies one instruction, with its dual-issue partner if it has one. Throws Unsupported or InputError.
void execute(Wave& wave, const Instruction& instruction);

/// Throws InputError unless the instruction has that many operands.
void expectOperands(const Wave& wave, const Instruction& instruction, size_t count);
/// Throws Unsupported if the instruction has any modifier but these.
void allowModifiers(const Instruction& instruction, llvm::ArrayRef<std::string_view> names);

} // namespace wavecheck
