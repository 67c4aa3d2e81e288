.amdgcn_target "amdgcn-unknown-amdpal--gfx1030"
.text
.globl f
.p2align 8
.type f,@function
f:
v_mov_b32_e32 v1, 0
image_load v[1:2], v0, s[0:7] dmask:0x1 dim:SQ_RSRC_IMG_1D unorm tfe
s_waitcnt vmcnt(0)
v_mov_b32_e32 v0, v2
; return to shader part epilog
.Lfunc_end0:
.size f, .Lfunc_end0-f
.set f.num_vgpr, 3
.set f.num_agpr, 0
.set f.numbered_sgpr, 8
.set f.num_named_barrier, 0
.set f.private_seg_size, 0
.set f.uses_vcc, 0
.set f.uses_flat_scratch, 0
.set f.has_dyn_sized_stack, 0
.set f.has_recursion, 0
.set f.has_indirect_call, 0
.section .AMDGPU.csdata,"",@progbits
.text
.p2alignl 6, 3214868480
.fill 48, 4, 3214868480
.section .AMDGPU.gpr_maximums,"",@progbits
.set amdgpu.max_num_vgpr, 0
.set amdgpu.max_num_agpr, 0
.set amdgpu.max_num_sgpr, 0
.set amdgpu.max_num_named_barrier, 0
.text
.section ".note.GNU-stack","",@progbits
.amd_amdgpu_isa "amdgcn-unknown-amdpal--gfx1030"
	.amdgpu_pal_metadata
---
amdpal.pipelines:
  - .hardware_stages:
      .ps:
        .entry_point: _amdgpu_ps_main
        .entry_point_symbol: f
        .scratch_memory_size: 0
        .sgpr_count: 0x8
        .vgpr_count: 0x3
    .registers:
      '0x2c0a (SPI_SHADER_PGM_RSRC1_PS)': 0x22f0000
      '0x2c0b (SPI_SHADER_PGM_RSRC2_PS)': 0
      '0xa1b3 (SPI_PS_INPUT_ENA)': 0x1
      '0xa1b4 (SPI_PS_INPUT_ADDR)': 0x1
      '0xa1b6 (SPI_PS_IN_CONTROL)': 0x8000
...
	.end_amdgpu_pal_metadata
