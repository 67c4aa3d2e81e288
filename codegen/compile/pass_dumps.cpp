#include "codegen/compile/pass_dumps.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Regex.h>

namespace wavecheck {

std::string IrDump::pass() const {
  llvm::StringRef rest = title;
  return rest.consume_back(")") && rest.contains(" (") ? rest.rsplit(" (").second.str()
                                                       : llvm::StringRef(title).split(" on ").first.str();
}

LlcFlags printingAfterEachPass(LlcFlags flags, std::string_view function) {
  flags.set("print-after-all");
  flags.set("print-module-scope");
  if (!function.empty() && !llvm::StringRef(function).contains(','))
    flags.set("filter-print-funcs", std::string(function));
  return flags;
}

std::vector<IrDump> readIrDumps(std::string_view log) {
  std::vector<IrDump> dumps;
  for (llvm::StringRef part : llvm::drop_begin(llvm::split(log, "*** IR Dump After "))) {
    auto [heading, body] = part.split('\n');
    if (!body.starts_with("; ModuleID"))
      continue;
    llvm::StringRef ir = body.take_front(body.rfind('\n'));
    if (dumps.empty() || dumps.back().ir != ir)
      dumps.push_back({heading.split(" ***").first.str(), ir.str()});
  }
  return dumps;
}

std::vector<MachinePass> readMachinePasses(std::string_view log) {
  std::vector<MachinePass> passes;
  llvm::StringMap<unsigned> runs;
  llvm::Regex slotIndex("^[0-9]*B?\t");
  std::string latest;
  for (llvm::StringRef part : llvm::drop_begin(llvm::split(log, "*** IR Dump After "))) {
    auto [heading, body] = part.split('\n');
    if (!body.starts_with("# Machine code for function"))
      continue;
    std::string code;
    for (llvm::StringRef line : llvm::drop_begin(llvm::split(body.split("# End machine code").first, '\n')))
      code += slotIndex.sub("", line);
    const std::string flag = IrDump{heading.split(" ***").first.str()}.pass();
    if (const unsigned instance = runs[flag]++; std::exchange(latest, code) != code)
      passes.push_back({flag, instance});
  }
  return passes;
}

} // namespace wavecheck
