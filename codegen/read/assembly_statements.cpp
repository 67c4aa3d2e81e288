#include "codegen/read/assembly_statements.h"

#include "codegen/read/assembly_scanner.h"

#include <llvm/ADT/StringSwitch.h>

namespace wavecheck::statements {

using llvm::StringRef;

bool emitsNothing(StringRef directive) {
  static const NameSet known = {".addrsig", ".addrsig_sym", ".extern", ".file",     ".global",
                                ".globl",   ".hidden",      ".ident",  ".internal", ".loc",
                                ".local",   ".protected",   ".size",   ".type",     ".weak"};
  return known.contains(std::string_view(directive)) || directive.starts_with(".cfi_") ||
         directive.starts_with(".amd") || directive.starts_with(".hsa_code_object");
}

unsigned bytesOfNumber(StringRef directive) {
  return llvm::StringSwitch<unsigned>(directive)
      .Case(".byte", 1)
      .Cases({".short", ".hword", ".2byte"}, 2)
      .Cases({".long", ".int", ".4byte"}, 4)
      .Cases({".quad", ".8byte"}, 8)
      .Default(0);
}

bool isAlignment(StringRef directive) {
  return directive.starts_with(".align") || directive.starts_with(".balign") ||
         directive.starts_with(".p2align");
}

bool needsPreprocessing(StringRef directive) {
  return directive == ".macro" || directive.starts_with(".rep") || directive.starts_with(".irp") ||
         directive.starts_with(".if") || directive.starts_with(".inc");
}

int blocksOpenedBy(StringRef directive) {
  if (llvm::is_contained({".endm", ".endmacro", ".endr", ".endif"}, directive))
    return -1;
  return needsPreprocessing(directive) && !directive.starts_with(".inc") ? 1 : 0;
}

bool actsElsewhere(StringRef directive) {
  return directive == ".end" || directive == ".reloc" || directive == ".symver" ||
         directive.starts_with(".lto_");
}

bool fallsThrough(const Instruction& instruction) {
  StringRef mnemonic = instruction.mnemonic;
  return !(mnemonic.starts_with("s_endpgm") || mnemonic.starts_with("s_setpc") ||
           mnemonic.starts_with("s_set_pc") || mnemonic == "s_add_pc_i64" || mnemonic == "s_branch" ||
           mnemonic == "s_code_end");
}

NameSet branchTargetsIn(StringRef text) {
  NameSet targets;
  for (size_t at = text.find("branch"); at != StringRef::npos; at = text.find("branch")) {
    AssemblyScanner scanner(text.drop_front(at));
    scanner.word();
    text = scanner.rest();
    targets.insert(scanner.word().str());
  }
  return targets;
}

} // namespace wavecheck::statements
