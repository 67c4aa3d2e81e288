#include "fuzzers/input.h"

#include "codegen/compile/source_module.h"
#include "fuzzers/knobs.h"
#include "support/shell.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

namespace wavecheck {
namespace {

struct Processor {
  const char* name;
  unsigned weight;
  unsigned firstRelease;
  bool hasBothWaveSizes = false;
  bool isComputeOnly = false; ///< It has no shaders, and only waves of 32.
};

/// One or two of each generation, and those with instructions of their own.
constexpr Processor processors[] = {
    {"gfx600", 2, 13},        {"gfx700", 3, 13},        {"gfx803", 4, 13},
    {"gfx900", 4, 13},        {"gfx906", 4, 13},        {"gfx908", 1, 13},
    {"gfx90a", 2, 13},        {"gfx942", 2, 17},        {"gfx950", 4, 20},
    {"gfx1010", 2, 13, true}, {"gfx1030", 3, 13, true}, {"gfx1100", 4, 15, true},
    {"gfx1150", 1, 17, true}, {"gfx1200", 4, 19, true}, {"gfx1250", 3, 22, false, true},
};

constexpr llvm::StringLiteral drawnFlags[] = {"mtriple", "mcpu", "mattr", "O", "global-isel"};

} // namespace

FuzzInput FuzzInput::read(std::string_view text) {
  FuzzInput input;
  llvm::StringRef rest = text;
  for (const bool hasHeader = rest.starts_with("; flags:"); hasHeader && rest.starts_with("; ");) {
    const auto [line, after] = rest.split('\n');
    const auto [key, value] = line.drop_front(2).split(':');
    if (key == "flags")
      input.flags = LlcFlags(splitWords(value));
    else
      input.notes[key.str()] = value.trim().str();
    rest = after;
  }
  input.ir = rest.str();
  return input;
}

std::string FuzzInput::text() const {
  std::string header = "; flags: " + flags.text() + "\n";
  for (const auto& [key, value] : notes)
    header += "; " + key + ": " + printable(value) + "\n";
  return header + ir;
}

std::string FuzzInput::name() const { return digest(flags.text() + "\n" + ir); }

std::string FuzzInput::note(std::string_view key) const {
  const auto found = notes.find(key);
  return found == notes.end() ? "" : found->second;
}

std::string digest(std::string_view text) { return llvm::utohexstr(llvm::xxh3_64bits(text), true, 16); }

LlcFlags Configurations::draw(Dice& dice, unsigned palPercent) const {
  LlcFlags flags;
  if (!fixed_.has("mtriple") && !fixed_.has("march"))
    flags.set("mtriple", dice.percent(100 - palPercent) ? "amdgcn-amd-amdhsa" : "amdgcn-amd-amdpal");
  if (!fixed_.has("mcpu")) {
    const bool needsWave32 = llvm::StringRef(fixed_.features()).contains("+wavefrontsize32");
    const bool needsShaders =
        !llvm::StringRef(flags.value("mtriple", fixed_.value("mtriple"))).contains("hsa");
    const bool fixesWaves = llvm::StringRef(fixed_.features()).contains("wavefrontsize");
    const Processor* chosen = dice.weighted(processors, [&](const Processor& each) {
      const bool suits =
          (each.hasBothWaveSizes || !needsWave32) && !(each.isComputeOnly && (needsShaders || fixesWaves));
      return each.firstRelease <= release_ && suits ? each.weight : 0;
    });
    flags.set("mcpu", chosen->name);
    if (!fixed_.has("mattr") && chosen->hasBothWaveSizes && dice.percent(20))
      flags.set("mattr", "+wavefrontsize64");
  }
  const bool isForLlc = !fixed_.has("passes");
  if (isForLlc && !fixed_.has("O"))
    flags.set("O", dice.percent(80) ? "2" : dice.pick({"0", "0", "0", "1", "3"}));
  if (isForLlc && !fixed_.has("global-isel") && dice.percent(35))
    flags.set("global-isel");
  for (const LlcFlags::Flag& flag : fixed_.all())
    flags.add(flag);
  return flags;
}

bool Configurations::allows(const LlcFlags& flags) const {
  const auto isUnknownProcessor = [&](const Processor& each) {
    return each.name == flags.value("mcpu") && each.firstRelease > release_;
  };
  return flags.has("mcpu") && llvm::none_of(processors, isUnknownProcessor) &&
         llvm::all_of(fixed_.all(),
                      [&](const auto& flag) { return llvm::is_contained(flags.all(), flag); }) &&
         llvm::all_of(flags.all(), [&](const auto& flag) {
           return llvm::is_contained(fixed_.all(), flag) ||
                  ((llvm::is_contained(drawnFlags, flag.name) || Knobs::isKnob(flag.name)) &&
                   !fixed_.has(flag.name));
         });
}

Target Configurations::targetOf(const LlcFlags& flags) const {
  Target target = describeTarget(tripleOf(flags, ""), flags.value("mcpu"), flags.features());
  target.llvmRelease = release_;
  target.optLevel = flags.optLevel();
  target.globalISel = flags.globalISel();
  return target;
}

} // namespace wavecheck
