#include "verify/static/launch/launch.h"

#include "codegen/abi/chain.h"
#include "support/errors.h"
#include "verify/static/launch/rules.h"
#include "verify/static/launch/source_facts.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Module.h>

namespace wavecheck {
namespace launch {
namespace {

using std::to_string;

constexpr Rule waveSizeRule{"wave-size", "Kernel Descriptor"};
constexpr Rule vgprRule{"vgpr-count", "compute_pgm_rsrc1"};
constexpr Rule sgprRule{"sgpr-count", "compute_pgm_rsrc1"};

/// An instruction that only a wave of the other size can run.
Peak needsOtherSize(const EntryPoint& entry, int64_t lanes) {
  for (size_t index = 0; index < entry.code.size(); ++index) {
    const Description& description = entry.code[index];
    auto isMisfit = [&](const RegisterUse& use) {
      return use.role == OperandRole::LaneMask && use.operand != RegisterUse::unnamed &&
             32 * use.reg.count != lanes;
    };
    if ((description.isDual && lanes == 64) || llvm::any_of(description.reads, isMisfit) ||
        llvm::any_of(description.writes, isMisfit))
      return entry.at(index);
  }
  return {};
}

void checkWaveSize(const EntryPoint& entry) {
  const Declaration& declared = entry.declared;
  if (declared.isPal && !hasOwnRegisters(entry))
    return;
  // A register that PAL's metadata leaves out is zero. For a kernel, llc leaves it to the driver.
  const llvm::Function* source = entry.subject.source;
  const bool isLeftOut = !declared.waveSize && entry.code.function.settings.contains("pal.rsrc1") && source &&
                         llvm::is_contained({llvm::CallingConv::AMDGPU_CS, llvm::CallingConv::AMDGPU_PS,
                                             llvm::CallingConv::AMDGPU_VS, llvm::CallingConv::AMDGPU_GS,
                                             llvm::CallingConv::AMDGPU_HS},
                                            source->getCallingConv());
  for (const Stated& size :
       {isLeftOut ? Declared{64, "the stage's W32_EN", 0} : declared.waveSize, declared.metadataWaveSize}) {
    if (!size)
      continue;
    const std::string launched =
        size->text() + ", which launches waves of " + to_string(size->value) + " lanes";
    const char* other = size->value == 32 ? "64" : "32";
    const std::string fix = std::string("a wave size of ") + other;
    if (const Peak misfit = needsOtherSize(entry, size->value))
      return entry.fault(waveSizeRule, launched + ", but " + cite(misfit) + " is for waves of " + other, fix,
                         misfit);
    if (source && size->value != entry.subject.target.waveSize)
      return entry.fault(waveSizeRule, launched + ", but the function is compiled for " + other, fix);
  }
  if (declared.waveSize && declared.metadataWaveSize &&
      declared.waveSize->value != declared.metadataWaveSize->value)
    entry.fault(waveSizeRule, declared.waveSize->text() + ", but " + declared.metadataWaveSize->text(),
                "one wave size in both");
}

/// `beneath` are the registers of the same allocation that are not numbered among `used`.
void checkCount(const EntryPoint& entry, const Rule& rule, const Stated& allocated, const Peak& used,
                char letter, int64_t beneath = 0, const char* whose = "") {
  if (!allocated || !used || used.amount + beneath <= allocated->value)
    return;
  const std::string extra = beneath != 0 ? ", and " + to_string(beneath) + " more are " + whose : "";
  entry.fault(rule,
              cite(used) + " uses " + letter + to_string(used.amount - 1) + extra + ", but " +
                  allocated->text() + ", which gives " + to_string(allocated->value) + " registers",
              "room for " + to_string(used.amount + beneath), used);
}

void checkRegisterCounts(const EntryPoint& entry) {
  const Declaration& declared = entry.declared;
  const Usage& usage = entry.usage;
  const Target& target = entry.subject.target;
  checkCount(entry, vgprRule, declared.vgprs, usage.vgprs, 'v');
  checkCount(entry, vgprRule, declared.accumOffset, usage.vgprs, 'v');
  // From gfx90a, the AGPRs follow the VGPRs in one file.
  const int64_t firstAgpr = declared.accumOffset ? declared.accumOffset->value : usage.vgprs.amount;
  checkCount(entry, vgprRule, declared.vgprs, usage.agprs, 'a', target.has("gfx90a-insts") ? firstAgpr : 0,
             "VGPRs");
  checkCount(entry, sgprRule, declared.sgprs, usage.sgprs, 's',
             specialSgprs(target, bool(usage.vcc), false, bool(usage.flatScratch)),
             usage.flatScratch ? "for FLAT_SCRATCH and VCC" : "for VCC");
}

/// PAL counts the functions that are called among the compute stage's.
bool isCompute(const llvm::Function& source) {
  using namespace llvm::CallingConv;
  return !llvm::is_contained({AMDGPU_PS, AMDGPU_VS, AMDGPU_GS, AMDGPU_HS, AMDGPU_ES, AMDGPU_LS},
                             source.getCallingConv());
}

bool isAloneInStage(const llvm::Function& source) {
  return llvm::none_of(*source.getParent(), [&](const llvm::Function& other) {
    return &other != &source && !other.isDeclaration() &&
           (other.getCallingConv() == source.getCallingConv() || (isCompute(other) && isCompute(source)));
  });
}

} // namespace

std::string cite(const Peak& peak) { return cite(placeOf(*peak.instruction)); }

void EntryPoint::fault(const Rule& rule, std::string message, std::string fix, const Peak& at,
                       Verdict verdict) const {
  if (llvm::any_of(report.faults, [&](const StaticFault& earlier) { return earlier.rule == rule.id; }))
    return;
  report.faults.push_back({.check = "launch",
                           .rule = rule.id,
                           .source = std::string("AMDGPUUsage, ") + rule.section,
                           .verdict = verdict,
                           .message = std::move(message),
                           .fix = std::move(fix),
                           .second = at ? std::optional(placeOf(*at.instruction)) : std::nullopt,
                           .callee = at && at.function != &code.function ? at.function->name : ""});
}

bool hasOwnRegisters(const EntryPoint& entry) {
  const llvm::Function* source = entry.subject.source;
  if (!source)
    return entry.subject.assembly.functions.size() == 1;
  const llvm::Module& module = *source->getParent();
  // A front end may give the registers values of its own, to which the backend's are added.
  if ((module.getNamedMetadata("amdgpu.pal.metadata.msgpack") ||
       module.getNamedMetadata("amdgpu.pal.metadata")) &&
      entry.code.function.settings.contains("pal.rsrc1"))
    return false;
  return isAloneInStage(*source);
}

namespace {

bool passesListedRegisters(const StaticSubject& subject) {
  const Stated vgprs = settingIn(subject.code, "callable.vgpr_count"),
               sgprs = settingIn(subject.code, "callable.sgpr_count");
  const auto passes = [&](const RegisterUse& use) {
    const Stated& listed = use.reg.file == RegisterFile::Vgpr ? vgprs : sgprs;
    return listed && (use.reg.file == RegisterFile::Vgpr || use.reg.file == RegisterFile::Sgpr) &&
           use.reg.index + use.reg.count > listed->value;
  };
  return (vgprs || sgprs) && llvm::any_of(subject.code.instructions, [&](const Instruction& instruction) {
           return llvm::any_of(describeInstruction(instruction, subject.target).writes, passes);
         });
}

} // namespace
} // namespace launch

void checkLaunch(const StaticSubject& subject, StaticReport& report) {
  using namespace launch;
  // PAL reads what a function needs from its metadata, when it links a pipeline.
  if (subject.source && llvm::isCallableCC(subject.source->getCallingConv()) &&
      subject.target.os == OperatingSystem::Pal) {
    report.assume("launch-settings");
    if (passesListedRegisters(subject))
      report.obstacle = "the function uses more registers than PAL's metadata lists";
  }
  // HSA launches no shaders, though llc gives them a descriptor.
  if (subject.source && (llvm::isCallableCC(subject.source->getCallingConv()) ||
                         (subject.target.os == OperatingSystem::Hsa && !isKernel(*subject.source))))
    return;
  const std::optional<Declaration> declared = declarationOf(subject.code, subject.target);
  if (declared && subject.code.settings.contains("metadata.unreadable"))
    throw Unsupported("malformed metadata");
  if (!declared) {
    if (subject.source)
      report.assume("launch-settings");
    if (subject.source && !subject.assembly.targetId.empty() && subject.target.os == OperatingSystem::Pal &&
        !isChained(*subject.source) && isAloneInStage(*subject.source))
      report.obstacle = "the metadata does not list the entry point";
    return;
  }
  const DescribedCode code(subject.code, subject.target);
  EntryPoint entry{subject, code, *declared, report};
  checkWaveSize(entry);
  EntryValues values = entryValuesOf(*declared, subject.target);
  values.ownsProgramCounter =
      subject.source && !subject.source->getParent()->getFunction("llvm.amdgcn.s.getpc");
  entry.usage = usageOf(subject, code, values,
                        [&](size_t index, const TracedRegisters& registers, const Usage* callee) {
                          checkScratchSetUp(entry, index, registers, callee);
                          checkArgumentLoad(entry, index, registers);
                        });
  checkRegisterCounts(entry);
  checkInputs(entry);
  checkScratchSize(entry);
  checkLdsSize(entry);
  checkArguments(entry);
  checkPreloadPrologue(entry);
  checkFloatMode(entry);
  checkAdmission(entry);
  if (entry.usage.callsUnknownCode)
    report.assume("callee-resources");
  if (declared->isPal && !hasOwnRegisters(entry))
    report.assume("launch-settings");
}

} // namespace wavecheck
