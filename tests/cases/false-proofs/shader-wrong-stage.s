.amdgcn_target "amdgcn-unknown-amdpal--gfx900"
.text
.globl f
.p2align 8
.type f,@function
f:
v_and_b32_e32 v2, 0x7f, v0
v_and_b32_e32 v1, 0x7f, v1
v_lshlrev_b32_e32 v2, 2, v2
v_lshlrev_b32_e32 v1, 2, v1
ds_write_b32 v2, v0
ds_read_b32 v0, v1
v_mov_b32_e32 v1, 0
s_waitcnt lgkmcnt(0)
global_store_dword v1, v0, s[0:1]
s_endpgm
.Lfunc_end0:
.size f, .Lfunc_end0-f
.set f.num_vgpr, 3
.set f.num_agpr, 0
.set f.numbered_sgpr, 2
.set f.num_named_barrier, 0
.set f.private_seg_size, 0
.set f.uses_vcc, 0
.set f.uses_flat_scratch, 0
.set f.has_dyn_sized_stack, 0
.set f.has_recursion, 0
.set f.has_indirect_call, 0
.section .AMDGPU.csdata,"",@progbits
.section .AMDGPU.gpr_maximums,"",@progbits
.set amdgpu.max_num_vgpr, 0
.set amdgpu.max_num_agpr, 0
.set amdgpu.max_num_sgpr, 0
.set amdgpu.max_num_named_barrier, 0
.section .AMDGPU.csdata,"",@progbits
.section ".note.GNU-stack","",@progbits
.amd_amdgpu_isa "amdgcn-unknown-amdpal--gfx900"
	.amdgpu_pal_metadata
---
amdpal.pipelines:
  - .hardware_stages:
      .ps:
        .entry_point: _amdgpu_cs_main
        .entry_point_symbol: f
        .scratch_memory_size: 0
        .sgpr_count: 0x6
        .vgpr_count: 0x3
    .registers:
      '0x2c0a (SPI_SHADER_PGM_RSRC1_PS)': 0x2f0000
      '0x2c0b (SPI_SHADER_PGM_RSRC2_PS)': 0x8000
...
	.end_amdgpu_pal_metadata
