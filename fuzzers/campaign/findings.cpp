#include "fuzzers/campaign/findings.h"

#include "codegen/spelling/for_release.h"
#include "reports/causes/known.h"
#include "reports/record.h"
#include "support/files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

#include <dlfcn.h>

namespace wavecheck {
namespace {

using Shelf = CampaignFolder::Shelf;

constexpr double secondsToReduce = 5;

/// The llc program, or the library that holds the linked LLVM.
std::string fileOf(const Compiler& compiler) {
  if (!compiler.isLinked()) {
    const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(compiler.name());
    return path ? *path : "";
  }
  Dl_info info{};
  return dladdr(dlsym(RTLD_DEFAULT, "LLVMInitializeAMDGPUTarget"), &info) ? info.dli_fname : "";
}

std::string differenceId(const std::string& name) { return "difference-" + name; }

std::optional<Finding> loadIfWhole(const std::string& folder) try {
  return loadFinding(folder);
} catch (const InputError&) {
  return std::nullopt;
}

} // namespace

std::string stampOf(const Compiler& compiler) {
  // Builds from a development branch all have one version, but hardly ever one size.
  uint64_t size = 0;
  std::ignore = llvm::sys::fs::file_size(fileOf(compiler), size);
  return "LLVM " + compiler.version() + ", " + std::to_string(size) + " bytes, features " +
         std::to_string(featureScheme);
}

std::optional<StoredFinding> storeFinding(const CampaignFolder& folder, const FuzzInput& failing,
                                          const CampaignOptions& options) {
  RecordOptions recording{.seconds = secondsToReduce, .byFuzzer = true, .check = options.examine.check};
  recording.check.prove = true;
  recording.check.seconds = 2 * options.solverSeconds;
  Reproducer input{spellForRelease(failing.ir, options.compiler.release()), "f", failing.flags};
  const FindingStore store(folder.path());
  std::optional<Recorded> recorded = recordFault(store, input, options.compiler, recording);
  // An llc that prints no warnings does not say that it fell back to SelectionDAG, whose fault it then is.
  if (!recorded && input.flags.globalISel() && !options.flags.has("global-isel")) {
    input.flags.erase("global-isel");
    recorded = recordFault(store, input, options.compiler, recording);
  }
  if (!recorded)
    return std::nullopt;
  return StoredFinding{recorded->id,
                       {recorded->reduced.input.flags, recorded->reduced.input.ir},
                       recorded->cause,
                       findKnownCause(recorded->cause) != nullptr};
}

void updateFindings(const CampaignFolder& folder, std::vector<CampaignFinding>& findings) {
  const auto isListed = [&](const std::string& path) {
    return llvm::any_of(findings, [&](const CampaignFinding& each) { return each.path == path; });
  };
  for (const std::string& path : FindingStore(folder.path()).folders())
    if (const std::optional<Finding> finding = isListed(path) ? std::nullopt : loadIfWhole(path))
      findings.push_back(
          {finding->id, std::string(nameOf(finding->result.verdict)), path, finding->title, finding->cause});
  for (const std::string& name : folder.list(Shelf::Differences)) {
    const std::string path = folder.pathOf(Shelf::Differences, name);
    if (const std::optional<FuzzInput> input =
            isListed(path) ? std::nullopt : folder.read(Shelf::Differences, name))
      findings.push_back({differenceId(name), "difference", path,
                          input->note("fault").empty()
                              ? "two compilations disagree on " + input->note("unsupported")
                              : input->note("fault")});
  }
}

std::set<std::string> readBaseline(const std::string& path) {
  std::set<std::string> ids;
  if (llvm::sys::fs::is_directory(path)) {
    for (const std::string& folder : findFindings(path))
      if (const std::optional<Finding> finding = loadIfWhole(folder))
        ids.insert(finding->cause); // Not its id, which another cause may have in another campaign.
      else
        ids.insert(llvm::sys::path::filename(folder).str());
    return ids;
  }
  const std::string text = readFile(path);
  for (const llvm::StringRef line : llvm::split(text, '\n'))
    if (const llvm::StringRef id = llvm::getToken(line).first; !id.empty() && !id.starts_with("#"))
      ids.insert(id.str());
  return ids;
}

} // namespace wavecheck
