#include "superopt/report/output.h"

#include "codegen/target/llvm_setup.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCAsmBackend.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCObjectWriter.h>
#include <llvm/MC/MCParser/MCAsmParser.h>
#include <llvm/MC/MCParser/MCTargetAsmParser.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/SourceMgr.h>

namespace wavecheck::superopt {
namespace {

llvm::Triple tripleFor(const Target& target) {
  switch (target.os) {
  case OperatingSystem::Hsa: return llvm::Triple("amdgcn-amd-amdhsa");
  case OperatingSystem::Pal: return llvm::Triple("amdgcn-amd-amdpal");
  case OperatingSystem::Mesa: return llvm::Triple("amdgcn-mesa-mesa3d");
  case OperatingSystem::None: break;
  }
  return llvm::Triple("amdgcn--");
}

/// The assembler wants the very settings that the text states, as in `gfx90a:xnack-`.
std::string featuresFor(const Target& target, llvm::StringRef targetId) {
  std::string features = "+wavefrontsize" + std::to_string(target.waveSize);
  if (target.generation >= gfx11)
    features += target.has("real-true16") ? ",+real-true16" : ",-real-true16";
  for (llvm::StringRef setting : llvm::drop_begin(llvm::split(targetId, ':')))
    features.append(",").append(setting.take_back()).append(setting.drop_back());
  return features;
}

} // namespace

std::string applyPatch(const std::string& assembly, const Patch& patch) {
  std::map<unsigned, std::vector<std::string>> old;
  for (const MachineFunction& function : readAssembly(assembly, "the code").functions)
    for (const Instruction& instruction : function.instructions)
      old[instruction.line].push_back(instruction.text);
  std::string text;
  text.reserve(assembly.size());
  unsigned number = 0;
  for (llvm::StringRef line : llvm::split(assembly, '\n')) {
    if (number++ > 0)
      text += '\n';
    const auto replacement = patch.find(number);
    if (replacement == patch.end()) {
      text += line;
      continue;
    }
    const size_t start = old[number].size() == 1 ? line.find(old[number][0]) : llvm::StringRef::npos;
    if (start == llvm::StringRef::npos)
      throw InputError("line " + std::to_string(number) +
                       " of the code is not one plain instruction, so it cannot be rewritten");
    const llvm::StringRef front = line.take_front(start);
    if (replacement->second.empty() && front.trim().empty() && !text.empty())
      text.pop_back();
    else
      text.append(front).append(llvm::join(replacement->second, "\n\t"));
  }
  return text;
}

std::string assembleObject(const std::string& assembly, const Target& target) {
  const std::string targetId = readAssembly(assembly, "the code").targetId;
  const size_t processor = targetId.find("-gfx");
  const llvm::Triple triple =
      processor == std::string::npos ? tripleFor(target) : llvm::Triple(targetId.substr(0, processor));
  const llvm::Target& backend = findLlvmTarget(triple);
  const llvm::MCTargetOptions options;
  const std::unique_ptr<llvm::MCRegisterInfo> registers(backend.createMCRegInfo(triple));
  const std::unique_ptr<llvm::MCAsmInfo> syntax(backend.createMCAsmInfo(*registers, triple, options));
  const std::unique_ptr<llvm::MCInstrInfo> opcodes(backend.createMCInstrInfo());
  const std::unique_ptr<llvm::MCSubtargetInfo> subtarget(backend.createMCSubtargetInfo(
      triple,
      processor == std::string::npos ? target.processor
                                     : llvm::StringRef(targetId).substr(processor + 1).split(':').first.str(),
      featuresFor(target, targetId)));

  std::string refusal;
  auto note = [](const llvm::SMDiagnostic& diagnostic, void* first) {
    if (auto& text = *static_cast<std::string*>(first);
        diagnostic.getKind() == llvm::SourceMgr::DK_Error && text.empty())
      text = "line " + std::to_string(diagnostic.getLineNo()) + ": " + diagnostic.getMessage().str();
  };
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(assembly), {});
  sources.setDiagHandler(note, &refusal);
  llvm::MCContext context(triple, syntax.get(), registers.get(), subtarget.get(), &sources, &options);
  context.setDiagnosticHandler(
      [&](const llvm::SMDiagnostic& diagnostic, auto&&...) { note(diagnostic, &refusal); });
  const std::unique_ptr<llvm::MCObjectFileInfo> sections(backend.createMCObjectFileInfo(context, true));
  context.setObjectFileInfo(sections.get());

  llvm::SmallString<0> object;
  llvm::raw_svector_ostream out(object);
  std::unique_ptr<llvm::MCAsmBackend> layout(backend.createMCAsmBackend(*subtarget, *registers, options));
  std::unique_ptr<llvm::MCObjectWriter> writer = layout->createObjectWriter(out);
  const std::unique_ptr<llvm::MCStreamer> streamer(backend.createMCObjectStreamer(
      triple, context, std::move(layout), std::move(writer),
      std::unique_ptr<llvm::MCCodeEmitter>(backend.createMCCodeEmitter(*opcodes, context)), *subtarget));
  const std::unique_ptr<llvm::MCAsmParser> parser(
      llvm::createMCAsmParser(sources, context, *streamer, *syntax));
  const std::unique_ptr<llvm::MCTargetAsmParser> dialect(
      backend.createMCAsmParser(*subtarget, *parser, *opcodes, options));
  parser->setTargetParser(*dialect);
  if (parser->Run(/*NoInitialTextSection=*/false) || !refusal.empty())
    throw InputError("LLVM's assembler refuses the code: " + refusal);
  return std::string(object);
}

} // namespace wavecheck::superopt
