#include "codegen/read/mnemonics.h"

#include "codegen/target/llvm_setup.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>

#include <memory>

namespace wavecheck {
namespace {

using llvm::StringRef;

llvm::DenseSet<StringRef> printedMnemonics() {
  const llvm::Triple triple("amdgcn-amd-amdhsa");
  const llvm::Target& target = findLlvmTarget(triple);
  std::unique_ptr<llvm::MCRegisterInfo> registers(target.createMCRegInfo(triple));
  std::unique_ptr<llvm::MCAsmInfo> syntax(target.createMCAsmInfo(*registers, triple, {}));
  std::unique_ptr<llvm::MCInstrInfo> opcodes(target.createMCInstrInfo());
  std::unique_ptr<llvm::MCInstPrinter> printer(
      target.createMCInstPrinter(triple, 0, *syntax, *opcodes, *registers));

  llvm::DenseSet<const char*> seen;
  llvm::DenseSet<StringRef> mnemonics;
  llvm::MCInst instruction;
  for (unsigned opcode = 0; opcode < opcodes->getNumOpcodes(); ++opcode) {
    instruction.setOpcode(opcode);
    const char* start = printer->getMnemonic(instruction).first;
    if (!start || seen.contains(start))
      continue;
    seen.insert(start);
    StringRef mnemonic = StringRef(start).take_front(StringRef(start).find_first_of(" \t"));
    for (StringRef suffix : {"_dpp", "_sdwa", "_e32", "_e64"})
      mnemonic.consume_back(suffix);
    mnemonics.insert(mnemonic);
  }
  return mnemonics;
}

} // namespace

bool isPrintedMnemonic(std::string_view mnemonic) {
  static const llvm::DenseSet<StringRef> mnemonics = printedMnemonics();
  return mnemonics.contains(mnemonic);
}

} // namespace wavecheck
