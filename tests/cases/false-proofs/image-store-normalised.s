	.amdgcn_target "amdgcn-amd-amdpal--gfx900"
	.text
	.globl	f
	.p2align	8
	.type	f,@function
f:
	image_store v[0:3], v4, s[0:7] dmask:0xf
	s_endpgm
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.amd_amdgpu_isa "amdgcn-amd-amdpal--gfx900"
	.amdgpu_pal_metadata
---
amdpal.pipelines:
  - .hardware_stages:
      .ps:
        .entry_point:    _amdgpu_ps_main
        .entry_point_symbol: f
        .scratch_memory_size: 0
        .sgpr_count:     0xc
        .vgpr_count:     0x5
    .registers:
      '0x2c0a (SPI_SHADER_PGM_RSRC1_PS)': 0x2f0041
      '0x2c0b (SPI_SHADER_PGM_RSRC2_PS)': 0
      '0xa1b3 (SPI_PS_INPUT_ENA)': 0x3
      '0xa1b4 (SPI_PS_INPUT_ADDR)': 0x3
...
	.end_amdgpu_pal_metadata
