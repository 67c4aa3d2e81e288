#include "verify/static/launch/declaration.h"
#include "codegen/read/kernel_descriptor.h"
#include "codegen/target/cdna5.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/MathExtras.h>

namespace wavecheck::launch {
namespace {

struct UserInputRow {
  const char* name;
  unsigned sgprs;
};
constexpr UserInputRow userInputRows[userInputCount] = {
    {"private_segment_buffer", 4}, {"dispatch_ptr", 2}, {"queue_ptr", 2},
    {"kernarg_segment_ptr", 2},    {"dispatch_id", 2},  {"flat_scratch_init", 2},
    {"private_segment_size", 1}};

Stated field(const Stated& word, const char* name, unsigned low, unsigned width = 1) {
  if (!word)
    return std::nullopt;
  const int64_t value = word->value >> low & ((int64_t{1} << width) - 1);
  return Declared{value, std::string(name) + " of " + word->setting, value};
}

template <class Meaning>
Stated meaning(Stated stated, Meaning ofWritten) {
  if (stated)
    stated->value = ofWritten(stated->written);
  return stated;
}

void lower(Stated& size, const Stated& other) {
  if (other && (!size || other->value < size->value))
    size = other;
}

class DeclarationReader {
public:
  DeclarationReader(const MachineFunction& code, const Target& target) : code_(code), target_(target) {}

  std::optional<Declaration> read() {
    if (hasSettings(".amdhsa_"))
      readDescriptor();
    else if (get("user_sgpr_count"))
      readKernelHeader();
    else if (hasSettings("pal."))
      readPal();
    else if (hasSettings("config."))
      readConfig();
    else
      return std::nullopt;
    out_.metadataWaveSize = get("metadata.wavefront_size");
    lower(out_.scratchBytes, get("metadata.private_segment_fixed_size"));
    lower(out_.ldsBytes, get("metadata.group_segment_fixed_size"));
    lower(out_.kernargBytes, get("metadata.kernarg_segment_size"));
    lower(out_.dynamicStack, get("metadata.uses_dynamic_stack"));
    if (from(Generation::Gfx10))
      out_.sgprs.reset();
    if (from(Generation::Gfx12))
      out_.ieee = out_.dx10Clamp = std::nullopt;
    return std::move(out_);
  }

private:
  bool from(Generation generation) const { return target_.generation >= generation; }
  Stated get(const std::string& key) const { return settingIn(code_, key); }
  /// With the assembler's default.
  Declared directive(const std::string& name, int64_t otherwise = 0) const {
    return get(".amdhsa_" + name).value_or(Declared{otherwise, "`.amdhsa_" + name + "`", otherwise});
  }
  Stated named(const std::string& key, const char* name) const {
    Stated stated = get(key);
    if (stated)
      stated->setting = name;
    return stated;
  }

  bool hasSettings(std::string_view prefix) const {
    const auto first = code_.settings.lower_bound(prefix);
    return first != code_.settings.end() && first->first.starts_with(prefix);
  }

  int64_t vgprBlock() const {
    const int64_t waveSize = out_.waveSize ? out_.waveSize->value : target_.waveSize;
    return isCdna5(target_) ? 16 : target_.has("gfx90a-insts") || waveSize == 32 ? 8 : 4;
  }
  int64_t sgprBlock() const { return from(Generation::Gfx8) ? 16 : 8; }
  static int64_t inBlocks(int64_t count, int64_t block) {
    return llvm::alignTo(std::max<int64_t>(count, 1), block);
  }

  void readWaveSize(const Stated& isWave32) {
    if (from(Generation::Gfx10))
      out_.waveSize = meaning(isWave32, [](int64_t set) { return set ? 32 : 64; });
  }

  void readBlockCounts(const Stated& vgprs, const Stated& sgprs) {
    out_.vgprs = meaning(vgprs, [&](int64_t blocks) { return (blocks + 1) * vgprBlock(); });
    out_.sgprs = meaning(sgprs, [&](int64_t blocks) { return inBlocks((blocks + 1) * 8, sgprBlock()); });
  }

  void readCounts(const Stated& vgprs, const Stated& sgprs, unsigned special) {
    if (vgprs)
      out_.vgprs = meaning(vgprs, [&](int64_t count) { return inBlocks(count, vgprBlock()); });
    if (sgprs)
      out_.sgprs = meaning(sgprs, [&](int64_t count) { return inBlocks(count + special, sgprBlock()); });
  }

  void readFloatMode(const Stated& mode) {
    out_.roundSingle = field(mode, "the f32 rounding", 0, 2);
    out_.roundOthers = field(mode, "the f16 and f64 rounding", 2, 2);
    out_.denormalSingle = field(mode, "the f32 denormal mode", 4, 2);
    out_.denormalOthers = field(mode, "the f16 and f64 denormal mode", 6, 2);
  }

  void readDescriptor() {
    readWaveSize(get(".amdhsa_wavefront_size32"));
    readBlockCounts(get("granulated_workitem_vgpr_count"), get("granulated_wavefront_sgpr_count"));
    const bool isArchitected = target_.has("architected-flat-scratch");
    readCounts(get(".amdhsa_next_free_vgpr"), get(".amdhsa_next_free_sgpr"),
               specialSgprs(target_, directive("reserve_vcc", 1).value,
                            directive("reserve_xnack_mask", target_.has("xnack-support")).value,
                            isArchitected || directive("reserve_flat_scratch", 1).value));
    out_.accumOffset =
        meaning(get("granulated_accum_offset"), [](int64_t blocks) { return 4 * (blocks + 1); });
    lower(out_.accumOffset, get(".amdhsa_accum_offset"));

    out_.scratchBytes = directive("private_segment_fixed_size");
    out_.scratchEnabled =
        directive(isArchitected ? "enable_private_segment" : "system_sgpr_private_segment_wavefront_offset");
    out_.dynamicStack = get(".amdhsa_uses_dynamic_stack");
    out_.ldsBytes = directive("group_segment_fixed_size");
    // Zero leaves the size unsaid.
    if (directive("kernarg_size").value != 0)
      out_.kernargBytes = directive("kernarg_size");

    out_.roundSingle = directive("float_round_mode_32");
    out_.roundOthers = directive("float_round_mode_16_64");
    out_.denormalSingle = directive("float_denorm_mode_32");
    out_.denormalOthers = directive("float_denorm_mode_16_64", 3);
    out_.ieee = directive("ieee_mode", 1);
    out_.dx10Clamp = directive("dx10_clamp", 1);
    out_.halfOverflow = directive("fp16_overflow");

    for (auto [input, row] : llvm::zip(out_.userInputs, userInputRows))
      input = directive(std::string("user_sgpr_") + row.name);
    out_.userSgprs = get(".amdhsa_user_sgpr_count");
    out_.preloadedWords = directive("user_sgpr_kernarg_preload_length").value & 0x7f;
    out_.firstPreloadedWord = directive("user_sgpr_kernarg_preload_offset").value & 0x1ff;
    for (unsigned axis = 0; axis < 3; ++axis)
      out_.workGroupIds[axis] = directive(std::string("system_sgpr_workgroup_id_") + "xyz"[axis], axis == 0);
    out_.workGroupInfo = directive("system_sgpr_workgroup_info").value;
    out_.workItemIds = directive("system_vgpr_workitem_id");
  }

  void readKernelHeader() {
    readWaveSize(get("enable_wavefront_size32"));
    readBlockCounts(get("granulated_workitem_vgpr_count"), get("granulated_wavefront_sgpr_count"));
    out_.scratchBytes = get("workitem_private_segment_byte_size");
    out_.scratchEnabled = get("enable_sgpr_private_segment_wave_byte_offset");
    out_.ldsBytes = get("workgroup_group_segment_byte_size");
    out_.kernargBytes = get("kernarg_segment_byte_size");
    readFloatMode(get("float_mode"));
    out_.ieee = get("enable_ieee_mode");
    out_.dx10Clamp = get("enable_dx10_clamp");
    for (auto [input, row] : llvm::zip(out_.userInputs, userInputRows))
      input = get(std::string("enable_sgpr_") + row.name);
    out_.userSgprs = get("user_sgpr_count");
    for (unsigned axis = 0; axis < 3; ++axis)
      out_.workGroupIds[axis] = get(std::string("enable_sgpr_workgroup_id_") + "xyz"[axis]);
    out_.workGroupInfo = get("enable_sgpr_workgroup_info").value_or(Declared()).value;
    out_.workItemIds = get("enable_vgpr_workitem_id");
  }

  void readProgramModes(const Stated& rsrc1) {
    Stated mode = field(rsrc1, "FLOAT_MODE", 12, 8);
    readFloatMode(mode);
    out_.dx10Clamp = field(rsrc1, "DX10_CLAMP", 21);
    out_.ieee = field(rsrc1, "IEEE_MODE", 23);
  }

  void readComputeInputs(const Stated& rsrc2) {
    out_.userSgprs = field(rsrc2, "USER_SGPR", 1, isCdna5(target_) ? 6 : 5);
    out_.workGroupIds = {field(rsrc2, "TGID_X_EN", 7), field(rsrc2, "TGID_Y_EN", 8),
                         field(rsrc2, "TGID_Z_EN", 9)};
    out_.workGroupInfo = rsrc2 && (rsrc2->value >> 10 & 1);
    out_.workItemIds = field(rsrc2, "TIDIG_COMP_CNT", 11, 2);
    out_.ldsBytes = meaning(field(rsrc2, "LDS_SIZE", 15, 9),
                            [&](int64_t) { return int64_t(ldsBytesIn(rsrc2->value, target_)); });
  }

  void readPal() {
    out_.isPal = true;
    if (from(Generation::Gfx10))
      out_.waveSize = get("pal.wavefront_size");
    out_.scratchBytes = get("pal.scratch_memory_size");
    const Stated rsrc1 = named("pal.rsrc1", "PGM_RSRC1");
    const Stated rsrc2 = named("pal.rsrc2", "PGM_RSRC2");
    if (!rsrc1) {
      readCounts(get("pal.vgpr_count"), get("pal.sgpr_count"), 0);
      out_.scratchEnabled = get("pal.scratch_en");
      out_.ldsBytes = get("pal.lds_size");
      out_.ieee = get("pal.ieee_mode");
      readFloatMode(get("pal.float_mode"));
      return;
    }
    readBlockCounts(field(rsrc1, "VGPRS", 0, 6), field(rsrc1, "SGPRS", 6, 4));
    readProgramModes(rsrc1);
    out_.scratchEnabled = field(rsrc2, "SCRATCH_EN", 0);
    if (from(Generation::Gfx9))
      for (const auto& [stage, bit] :
           {std::pair(".cs", 26), {".ps", 29}, {".hs", 30}, {".vs", 31}, {".gs", 31}})
        if (get(std::string("pal.stage") + stage))
          out_.halfOverflow = field(rsrc1, "FP16_OVFL", bit);
    if (get("pal.compute"))
      readComputeInputs(rsrc2);
  }

  /// A function that is called has a compute shader's registers there too, with nothing in them.
  void readConfig() {
    const Stated rsrc2 = named("config.0xb84c", "COMPUTE_PGM_RSRC2");
    Stated rsrc1 = rsrc2 ? named("config.0xb848", "COMPUTE_PGM_RSRC1") : std::nullopt;
    if (rsrc1 && rsrc1->value == 0 && rsrc2->value == 0)
      return;
    if (rsrc2) {
      readProgramModes(rsrc1);
      readComputeInputs(rsrc2);
      out_.scratchEnabled = field(rsrc2, "SCRATCH_EN", 0);
    }
    for (const char* address : {"b028", "b128", "b228", "b328", "b428", "b528"})
      if (!rsrc1)
        rsrc1 = named(std::string("config.0x") + address, "SPI_SHADER_PGM_RSRC1");
    if (!rsrc1)
      return;
    readBlockCounts(field(rsrc1, "VGPRS", 0, 6), field(rsrc1, "SGPRS", 6, 4));
    const Stated ring = named(rsrc2 ? "config.0xb860" : "config.0x286e8", "TMPRING_SIZE");
    const int64_t block = from(Generation::Gfx11) ? 256 : 1024;
    out_.scratchBytes = meaning(field(ring, "WAVESIZE", 12, 18),
                                [&](int64_t blocks) { return blocks * block / target_.waveSize; });
  }

  const MachineFunction& code_;
  const Target& target_;
  Declaration out_;
};

bool isSet(const Stated& flag) { return flag && flag->value != 0; }

} // namespace

unsigned Declaration::sgprsBefore(size_t end) const {
  unsigned count = 0;
  for (size_t index = 0; index < end; ++index)
    count += isSet(userInputs[index]) ? userInputRows[index].sgprs : 0;
  return count;
}

std::optional<Declaration> declarationOf(const MachineFunction& code, const Target& target) {
  std::optional<Declaration> declaration = DeclarationReader(code, target).read();
  const bool isEmpty = declaration && !declaration->vgprs && !declaration->scratchBytes;
  return isEmpty ? std::nullopt : declaration;
}

EntryValues entryValuesOf(const Declaration& declaration, const Target& target) {
  using Base = TracedValue::Base;
  EntryValues entry;
  auto set = [&](unsigned first, unsigned count, TracedValue value) {
    entry.registers.push_back({{RegisterFile::Sgpr, first, count}, value});
  };
  // Only a descriptor says what each SGPR holds. Elsewhere, any of the first may hold the wave's offset.
  if (!declaration.input(UserInput::KernargPointer)) {
    constexpr unsigned mostInputs = 106;
    set(0, mostInputs, {origin::waveOffset | origin::untraced});
    if (target.os == OperatingSystem::Mesa)
      set(0, 2, {origin::scratch});
    return entry;
  }
  constexpr TracedValue inputs[userInputCount] = {{origin::scratch, Base::ScratchBuffer},
                                                  {origin::launchPointer},
                                                  {origin::launchPointer},
                                                  {origin::launchPointer, Base::Kernarg},
                                                  {},
                                                  {origin::scratch},
                                                  {}};
  for (size_t index = 0; index < userInputCount; ++index)
    if (isSet(declaration.userInputs[index]))
      set(declaration.sgprsBefore(index), userInputRows[index].sgprs, inputs[index]);
  const unsigned users = declaration.userSgprs ? declaration.userSgprs->value & 63
                                               : declaration.sgprsBefore() + declaration.preloadedWords;
  const unsigned ids = llvm::count_if(declaration.workGroupIds, isSet) + declaration.workGroupInfo;
  set(users, ids, {});
  if (isSet(declaration.scratchEnabled))
    set(users + ids, 1, {origin::waveOffset});
  return entry;
}

Stated settingIn(const MachineFunction& code, const std::string& key) {
  const auto found = code.settings.find(key);
  if (found == code.settings.end())
    return std::nullopt;
  llvm::StringRef name = key;
  const bool isMetadata = name.consume_front("metadata") || name.consume_front("pal");
  return Declared{found->second, (isMetadata ? "the metadata's `" : "`") + name.str() + "`", found->second};
}

unsigned specialSgprs(const Target& target, bool vcc, bool xnackMask, bool flatScratch) {
  const bool hasXnackMask = target.generation >= Generation::Gfx8;
  if (flatScratch && target.generation >= Generation::Gfx7)
    return hasXnackMask ? 6 : 4;
  if (xnackMask && hasXnackMask)
    return 4;
  return vcc ? 2 : 0;
}

} // namespace wavecheck::launch
