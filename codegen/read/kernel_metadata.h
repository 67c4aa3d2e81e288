#pragma once

#include "codegen/read/assembly.h"

// The metadata that tells a runtime how to launch code, added to the settings of the functions it is about.
//
// HSA:  `metadata.vgpr_count` and a kernel's other numbers and flags, by their names.
//       `metadata.args.0.offset` and `metadata.args.0.size` for each argument that the source declares.
//       `metadata.hidden_queue_ptr.offset` and `.size` for each that the runtime adds, by its kind.
// PAL:  `pal.vgpr_count` and the other numbers and flags of the stage that the function is the entry point
// of.
//       `pal.rsrc1`, `pal.rsrc2` and `pal.wavefront_size` from that stage's registers, and with them
//       `pal.compute` for the compute stage.
// Both: `metadata.unreadable`, for every function, if the metadata is malformed.
namespace wavecheck {

/// From the text between `.amdgpu_metadata` or `.amdgpu_pal_metadata` and its end.
void addYamlMetadata(std::string_view text, std::vector<MachineFunction>& functions);

/// From a code object's note, which is MessagePack.
void addPackedMetadata(std::string_view bytes, std::vector<MachineFunction>& functions);

} // namespace wavecheck
