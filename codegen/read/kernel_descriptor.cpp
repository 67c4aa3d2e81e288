#include "codegen/read/kernel_descriptor.h"

#include "codegen/target/cdna5.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>

#include <span>

namespace wavecheck {
namespace {

/// Bits of the 32-bit word at a byte offset. The layouts are in LLVM's AMDGPUUsage.
struct Field {
  const char* name;
  unsigned offset;
  unsigned low = 0;
  unsigned width = 32;
};

constexpr unsigned rsrc3 = 44;
constexpr unsigned rsrc1 = 48;
constexpr unsigned rsrc2 = 52;
constexpr unsigned properties = 56;

constexpr Field descriptorFields[] = {
    {".amdhsa_group_segment_fixed_size", 0},
    {".amdhsa_private_segment_fixed_size", 4},
    {".amdhsa_kernarg_size", 8},
    {"granulated_workitem_vgpr_count", rsrc1, 0, 6},
    {"granulated_wavefront_sgpr_count", rsrc1, 6, 4},
    {".amdhsa_float_round_mode_32", rsrc1, 12, 2},
    {".amdhsa_float_round_mode_16_64", rsrc1, 14, 2},
    {".amdhsa_float_denorm_mode_32", rsrc1, 16, 2},
    {".amdhsa_float_denorm_mode_16_64", rsrc1, 18, 2},
    {".amdhsa_user_sgpr_count", rsrc2, 1, 5},
    {".amdhsa_system_sgpr_workgroup_id_x", rsrc2, 7, 1},
    {".amdhsa_system_sgpr_workgroup_id_y", rsrc2, 8, 1},
    {".amdhsa_system_sgpr_workgroup_id_z", rsrc2, 9, 1},
    {".amdhsa_system_sgpr_workgroup_info", rsrc2, 10, 1},
    {".amdhsa_system_vgpr_workitem_id", rsrc2, 11, 2},
    {".amdhsa_exception_fp_ieee_invalid_op", rsrc2, 24, 1},
    {".amdhsa_exception_fp_denorm_src", rsrc2, 25, 1},
    {".amdhsa_exception_fp_ieee_div_zero", rsrc2, 26, 1},
    {".amdhsa_exception_fp_ieee_overflow", rsrc2, 27, 1},
    {".amdhsa_exception_fp_ieee_underflow", rsrc2, 28, 1},
    {".amdhsa_exception_fp_ieee_inexact", rsrc2, 29, 1},
    {".amdhsa_exception_int_div_zero", rsrc2, 30, 1},
    {".amdhsa_user_sgpr_dispatch_ptr", properties, 1, 1},
    {".amdhsa_user_sgpr_queue_ptr", properties, 2, 1},
    {".amdhsa_user_sgpr_kernarg_segment_ptr", properties, 3, 1},
    {".amdhsa_user_sgpr_dispatch_id", properties, 4, 1},
    {".amdhsa_user_sgpr_private_segment_size", properties, 6, 1},
    {".amdhsa_uses_dynamic_stack", properties, 11, 1},
};
constexpr Field bufferScratchFields[] = {
    {".amdhsa_system_sgpr_private_segment_wavefront_offset", rsrc2, 0, 1},
    {".amdhsa_user_sgpr_private_segment_buffer", properties, 0, 1},
    {".amdhsa_user_sgpr_flat_scratch_init", properties, 5, 1},
};
constexpr Field flatScratchFields[] = {{".amdhsa_enable_private_segment", rsrc2, 0, 1}};
constexpr Field preloadFields[] = {{".amdhsa_user_sgpr_kernarg_preload_length", properties, 16, 7},
                                   {".amdhsa_user_sgpr_kernarg_preload_offset", properties, 23, 9}};
constexpr Field beforeGfx12Fields[] = {{".amdhsa_dx10_clamp", rsrc1, 21, 1},
                                       {".amdhsa_ieee_mode", rsrc1, 23, 1}};
constexpr Field fromGfx9Fields[] = {{".amdhsa_fp16_overflow", rsrc1, 26, 1}};
constexpr Field fromGfx10Fields[] = {{".amdhsa_wavefront_size32", properties, 10, 1},
                                     {".amdhsa_workgroup_processor_mode", rsrc1, 29, 1}};
constexpr Field cdna5Fields[] = {{".amdhsa_user_sgpr_count", rsrc2, 1, 6}};
constexpr Field gfx90aFields[] = {{"granulated_accum_offset", rsrc3, 0, 6},
                                  {".amdhsa_tg_split", rsrc3, 16, 1}};

constexpr Field headerFields[] = {
    {"amd_code_version_major", 0},
    {"amd_code_version_minor", 4},
    {"kernel_code_entry_byte_offset", 16},
    {"enable_exception", rsrc2, 24, 7},
    {"granulated_workitem_vgpr_count", rsrc1, 0, 6},
    {"granulated_wavefront_sgpr_count", rsrc1, 6, 4},
    {"enable_wgp_mode", rsrc1, 29, 1},
    {"float_mode", rsrc1, 12, 8},
    {"enable_dx10_clamp", rsrc1, 21, 1},
    {"enable_ieee_mode", rsrc1, 23, 1},
    {"enable_sgpr_private_segment_wave_byte_offset", rsrc2, 0, 1},
    {"user_sgpr_count", rsrc2, 1, 5},
    {"enable_sgpr_workgroup_id_x", rsrc2, 7, 1},
    {"enable_sgpr_workgroup_id_y", rsrc2, 8, 1},
    {"enable_sgpr_workgroup_id_z", rsrc2, 9, 1},
    {"enable_sgpr_workgroup_info", rsrc2, 10, 1},
    {"enable_vgpr_workitem_id", rsrc2, 11, 2},
    {"enable_sgpr_private_segment_buffer", properties, 0, 1},
    {"enable_sgpr_dispatch_ptr", properties, 1, 1},
    {"enable_sgpr_queue_ptr", properties, 2, 1},
    {"enable_sgpr_kernarg_segment_ptr", properties, 3, 1},
    {"enable_sgpr_dispatch_id", properties, 4, 1},
    {"enable_sgpr_flat_scratch_init", properties, 5, 1},
    {"enable_sgpr_private_segment_size", properties, 6, 1},
    {"enable_wavefront_size32", properties, 10, 1},
    {"private_element_size", properties, 17, 2},
    {"is_dynamic_callstack", properties, 20, 1},
    {"workitem_private_segment_byte_size", 60},
    {"workgroup_group_segment_byte_size", 64},
    {"kernarg_segment_byte_size", 72},
};

uint32_t wordAt(std::string_view bytes, size_t offset) {
  return offset + 4 <= bytes.size() ? llvm::support::endian::read32le(&bytes[offset]) : 0;
}

void addFields(Settings& settings, std::string_view bytes, std::span<const Field> fields) {
  for (const Field& field : fields)
    settings[field.name] = wordAt(bytes, field.offset) >> field.low & ((uint64_t{1} << field.width) - 1);
}

} // namespace

void notePadding(MachineFunction& function, int64_t alignment, int64_t fill) {
  const size_t index = function.instructions.size();
  if (index == 0 || index > preloadPrologueBytes / 4)
    return;
  const Padding earlier = paddingBefore(function, index);
  function.settings["alignment." + std::to_string(index)] = std::max(alignment, earlier.alignment);
  function.settings["fill." + std::to_string(index)] = fill + earlier.fill;
}

Padding paddingBefore(const MachineFunction& function, size_t index) {
  const auto alignment = function.settings.find("alignment." + std::to_string(index));
  if (alignment == function.settings.end())
    return {};
  return {alignment->second, function.settings.at("fill." + std::to_string(index))};
}

bool fitsDescriptor(std::string_view directive, int64_t value) {
  for (const std::span<const Field> fields : std::initializer_list<std::span<const Field>>{
           descriptorFields, bufferScratchFields, flatScratchFields, preloadFields, beforeGfx12Fields,
           fromGfx9Fields, fromGfx10Fields, gfx90aFields})
    for (const Field& field : fields)
      if (directive == field.name && directive != ".amdhsa_user_sgpr_count")
        return uint64_t(value) >> field.width == 0;
  return true;
}

Settings readKernelDescriptor(std::string_view bytes, const Target& target) {
  Settings settings;
  auto addIf = [&](bool applies, std::span<const Field> fields) {
    if (applies)
      addFields(settings, bytes, fields);
  };
  addFields(settings, bytes, descriptorFields);
  addIf(target.has("architected-flat-scratch"), flatScratchFields);
  addIf(!target.has("architected-flat-scratch"), bufferScratchFields);
  addIf(target.has("kernarg-preload"), preloadFields);
  addIf(target.generation < Generation::Gfx12, beforeGfx12Fields);
  addIf(target.generation >= Generation::Gfx9, fromGfx9Fields);
  addIf(target.generation >= Generation::Gfx10, fromGfx10Fields);
  addIf(target.has("gfx90a-insts"), gfx90aFields);
  addIf(isCdna5(target), cdna5Fields);
  return settings;
}

uint64_t ldsBytesIn(int64_t rsrc2, const Target& target) {
  return uint64_t(rsrc2 >> 15 & 0x1ff) * (isCdna5(target)                         ? 2048
                                          : target.has("gfx950-insts")            ? 1280
                                          : target.generation == Generation::Gfx6 ? 256
                                                                                  : 512);
}

std::optional<uint64_t> ldsBytesForPal(const MachineFunction& function, const Target& target) {
  const Settings& settings = function.settings;
  if (settings.contains("pal.compute"))
    return ldsBytesIn(settings.at("pal.rsrc2"), target);
  if (settings.contains("pal.stage.cs") && settings.contains("pal.lds_size"))
    return settings.at("pal.lds_size");
  return std::nullopt;
}

Settings readKernelHeader(std::string_view bytes) {
  Settings settings;
  addFields(settings, bytes, headerFields);
  return settings;
}

std::vector<Settings> readConfigSection(std::string_view bytes) {
  // The number of spilled VGPRs, under this address, closes each function's list.
  constexpr uint32_t lastAddress = 8;
  std::vector<Settings> functions;
  Settings settings;
  for (size_t offset = 0; offset < bytes.size(); offset += 8) {
    uint32_t address = wordAt(bytes, offset);
    settings["config.0x" + llvm::utohexstr(address, true)] = wordAt(bytes, offset + 4);
    if (address == lastAddress)
      functions.push_back(std::exchange(settings, {}));
  }
  return functions;
}

} // namespace wavecheck
