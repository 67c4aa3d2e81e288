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
  // Under a filter, a pass on the whole module prints only the function.
  std::vector<IrDump> parts;
  for (llvm::StringRef part : llvm::drop_begin(llvm::split(log, "*** IR Dump After "))) {
    auto [heading, body] = part.split('\n');
    const std::string title = heading.split(" ***").first.str();
    if (const size_t start = body.find("define "); !body.starts_with("; ModuleID")) {
      const llvm::StringRef function = body.substr(start).split("\n}").first;
      const std::vector<IrDump>& earlier = parts.empty() ? dumps : parts;
      if (!body.starts_with("#") && !function.empty() &&
          (earlier.empty() || !llvm::StringRef(earlier.back().ir).contains(function)))
        parts.push_back({title, function.str()});
      continue;
    }
    llvm::StringRef ir = body.take_front(body.rfind('\n'));
    for (const IrDump& each : std::exchange(parts, {}))
      dumps.push_back({each.title, ir.contains(each.ir) ? ir.str() : ""});
    // The structurizer prints only blocks, so its work shows after the next pass, which only adds metadata.
    const bool isStructured = llvm::StringRef(title).ends_with("(amdgpu-annotate-uniform)");
    if (dumps.empty() || dumps.back().ir != ir)
      dumps.push_back({isStructured ? "Structurize control flow (structurizecfg)" : title, ir.str()});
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
