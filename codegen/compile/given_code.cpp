#include "codegen/compile/given_code.h"

#include "codegen/read/device_images.h"
#include "codegen/target/release.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Function.h>
#include <llvm/TargetParser/TargetParser.h>

#include <llvm/Support/Regex.h>
#include <set>

namespace wavecheck {
namespace {

using llvm::StringRef;
using Names = std::set<std::string>;

/// `fiji` is gfx803.
std::string numberOf(StringRef processor) {
  StringRef number = llvm::AMDGPU::getArchNameAMDGCN(llvm::AMDGPU::parseArchAMDGCN(processor));
  return (number.empty() ? processor : number).str();
}

/// A file states the processor of -mcpu, whatever single functions say.
Names processorsOf(const Program& program) {
  if (program.flags().has("mcpu"))
    return {numberOf(program.flags().value("mcpu"))};
  Names processors;
  for (const llvm::Function* function : program.functions())
    if (StringRef name = function->getFnAttribute("target-cpu").getValueAsString(); !name.empty())
      processors.insert(numberOf(name));
  return processors;
}

/// What llc states without -mcpu.
bool isDefaultProcessor(StringRef processor) { return processor == "gfx600" || processor == "gfx700"; }

/// Whether the program has a setting on that the image needs off, or the other way round.
bool contradicts(const Program& program, const DeviceImage& image) {
  std::string features = program.flags().features();
  for (const llvm::Function* function : program.functions())
    features += "," + function->getFnAttribute("target-features").getValueAsString().str();
  return llvm::any_of(image.settings, [&](const std::string& setting) {
    return llvm::is_contained(llvm::split(features, ','),
                              (setting[0] == '+' ? "-" : "+") + setting.substr(1));
  });
}

/// How many of the program's functions the image seems to hold. A symbol's name ends in a zero byte.
size_t functionsHeld(const Program& program, const DeviceImage& image) {
  return llvm::count_if(program.functions(), [&](const llvm::Function* function) {
    std::string name = function->getName().str();
    return isCodeObject(image.bytes) ? StringRef(image.bytes).contains('\0' + name + '\0')
                                     : StringRef(image.bytes).contains('\n' + name + ':');
  });
}

std::string listTargets(const std::vector<DeviceImage>& images) {
  Names ids;
  for (const DeviceImage& image : images)
    ids.insert(image.targetId());
  return llvm::join(ids, ", ");
}

[[noreturn]] void refuseProcessor(const std::string& path, const std::string& stated,
                                  const std::string& asked) {
  throw InputError(path + ": its code is for " + stated + ", not for " + asked);
}

} // namespace

std::string processorOfCode(const InputFile& code) {
  Names processors;
  for (const DeviceImage& image : readDeviceImages(code.bytes, code.path))
    processors.insert(image.processor);
  return processors.size() == 1 ? *processors.begin() : "";
}

std::optional<unsigned> laterReleaseOfCode(std::string_view bytes) {
  constexpr size_t longestId = 60;
  const llvm::Regex namesEnvironment("amdgpu[0-9.a-f]*-|amdgcn-[a-z]*-[a-z0-9]*-unknown-gfx");
  for (StringRef key : {".amdgcn_target", ".amd_amdgpu_isa", "amdhsa.target"})
    if (namesEnvironment.match(StringRef(bytes).split(key).second.take_front(longestId).split('\n').first))
      return static_cast<unsigned>(Change::TargetIdNamesEnvironment);
  return std::nullopt;
}

std::string codeFor(const Program& program, const InputFile& code) {
  std::vector<DeviceImage> images = readDeviceImages(code.bytes, code.path);
  std::string held = listTargets(images);
  Names asked = processorsOf(program);
  bool byDefault = !program.flags().has("mcpu") || asked.begin()->starts_with("generic");
  std::erase_if(images, [&](const DeviceImage& image) {
    bool statesNone = image.processor.empty() || (byDefault && isDefaultProcessor(image.processor));
    return !statesNone && !asked.empty() && !asked.contains(image.processor);
  });
  if (images.empty())
    refuseProcessor(code.path, held, llvm::join(asked, ", "));
  if (images.size() == 1)
    return std::move(images[0].bytes);

  std::erase_if(images, [&](const DeviceImage& image) { return contradicts(program, image); });
  if (images.empty())
    refuseProcessor(code.path, held, "the settings of " + program.input().path);
  if (llvm::any_of(images,
                   [&](const DeviceImage& image) { return image.targetId() != images[0].targetId(); }))
    throw InputError(code.path + ": it holds code for " + listTargets(images) + "; choose with -mcpu");
  // Each source file of a program has an image of its own.
  std::vector<size_t> counts;
  counts.reserve(images.size());
  for (const DeviceImage& image : images)
    counts.push_back(functionsHeld(program, image));
  return std::move(images[llvm::max_element(counts) - counts.begin()].bytes);
}

void checkSameProcessor(const std::string& path, const std::string& stated, const std::string& asked) {
  if (!stated.empty() && !asked.empty() && numberOf(asked) != stated)
    refuseProcessor(path, stated, asked);
}

} // namespace wavecheck
