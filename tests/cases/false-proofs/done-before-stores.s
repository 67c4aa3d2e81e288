	.amdgcn_target "amdgcn-amd-amdpal--gfx900"
	.text
	.globl	f
	.p2align	8
	.type	f,@function
f:
	s_mov_b32 s7, s4
	s_mov_b32 s6, s3
	s_mov_b32 s5, s2
	s_mov_b32 s4, s1
	s_mov_b32 m0, s0
	buffer_store_dword v0, off, s[4:7], 0
	s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 0)
	s_sendmsg sendmsg(MSG_GS_DONE, GS_OP_NOP)
	s_endpgm
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.amd_amdgpu_isa "amdgcn-amd-amdpal--gfx900"
	.amdgpu_pal_metadata
---
amdpal.pipelines:
  - .hardware_stages:
      .gs:
        .entry_point:    _amdgpu_gs_main
        .entry_point_symbol: f
        .scratch_memory_size: 0
        .sgpr_count:     0xc
        .vgpr_count:     0x1
    .registers:
      '0x2c8a (SPI_SHADER_PGM_RSRC1_GS)': 0x2f0040
      '0x2c8b (SPI_SHADER_PGM_RSRC2_GS)': 0
...
	.end_amdgpu_pal_metadata
