	.amdgcn_target "amdgcn-amd-amdpal--gfx900"
	.text
	.globl	f
	.p2align	8
	.type	f,@function
f:
	s_load_dword s2, s[4:5], 0x8
	s_load_dwordx2 s[0:1], s[4:5], 0x0
	v_mov_b32_e32 v1, 0
	s_waitcnt lgkmcnt(0)
	v_cvt_f16_f32_e32 v0, s2
	global_store_short v1, v0, s[0:1]
	s_endpgm
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.amd_amdgpu_isa "amdgcn-amd-amdpal--gfx900"
	.amdgpu_pal_metadata
---
amdpal.pipelines:
  - .hardware_stages:
      .cs:
        .entry_point:    _amdgpu_cs_main
        .entry_point_symbol: f
        .scratch_memory_size: 0
        .sgpr_count:     0xa
        .vgpr_count:     0x2
    .registers:
      '0x2e12 (COMPUTE_PGM_RSRC1)': 0xaf0040
      '0x2e13 (COMPUTE_PGM_RSRC2)': 0x1382
...
	.end_amdgpu_pal_metadata
