.amdgcn_target "amdgcn-unknown-amdpal--gfx900"
.text
.globl f
.p2align 8
.type f,@function
f:
s_getpc_b64 s[12:13]
s_mov_b32 s12, s0
s_load_dwordx4 s[0:3], s[4:5], 0x0
v_mov_b32_e32 v0, 1
s_load_dwordx4 s[12:15], s[12:13], 0x0
v_mov_b32_e32 v2, 0
s_waitcnt lgkmcnt(0)
v_mov_b32_e32 v1, s2
ds_write_b32 v1, v0
v_mov_b32_e32 v1, s3
v_max_u32_e32 v1, 0x10000, v1
ds_read_b32 v1, v1
s_add_u32 s12, s12, s11
s_addc_u32 s13, s13, 0
buffer_store_dword v0, off, s[12:15], 0
s_waitcnt lgkmcnt(0)
global_store_dword v2, v1, s[0:1]
s_endpgm
.Lfunc_end0:
.size f, .Lfunc_end0-f
.set f.num_vgpr, 3
.set f.num_agpr, 0
.set f.numbered_sgpr, 16
.set f.num_named_barrier, 0
.set f.private_seg_size, 8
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
      .cs:
        .entry_point: _amdgpu_cs_main
        .entry_point_symbol: f
        .scratch_memory_size: 0x10
        .sgpr_count: 0x14
        .vgpr_count: 0x3
    .registers:
      '0x2e12 (COMPUTE_PGM_RSRC1)': 0xaf0080
      '0x2e13 (COMPUTE_PGM_RSRC2)': 0x1391
...
	.end_amdgpu_pal_metadata
