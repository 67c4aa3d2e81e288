	.amdgcn_target "amdgcn-amd-amdpal--gfx900"
	.text
	.globl	f
	.p2align	8
	.type	f,@function
f:
	tbuffer_load_format_x v1, v0, s[0:3], 0 format:[BUF_DATA_FORMAT_32,BUF_NUM_FORMAT_FLOAT] idxen glc
	s_waitcnt vmcnt(0) lgkmcnt(0)
	tbuffer_load_format_x v0, v0, s[0:3], 0 format:[BUF_DATA_FORMAT_32,BUF_NUM_FORMAT_FLOAT] idxen glc
	s_waitcnt vmcnt(0)
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.set f.num_vgpr, 1
	.set f.num_agpr, 0
	.set f.numbered_sgpr, 4
	.set f.num_named_barrier, 0
	.set f.private_seg_size, 0
	.set f.uses_vcc, 0
	.set f.uses_flat_scratch, 0
	.set f.has_dyn_sized_stack, 0
	.set f.has_recursion, 0
	.set f.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
	.section	.AMDGPU.gpr_maximums,"",@progbits
	.set amdgpu.max_num_vgpr, 0
	.set amdgpu.max_num_agpr, 0
	.set amdgpu.max_num_sgpr, 0
	.set amdgpu.max_num_named_barrier, 0
	.section	.AMDGPU.csdata,"",@progbits
	.section	".note.GNU-stack","",@progbits
	.amd_amdgpu_isa "amdgcn-amd-amdpal--gfx900"
	.amdgpu_pal_metadata
---
amdpal.pipelines:
  - .hardware_stages:
      .vs:
        .entry_point:    _amdgpu_vs_main
        .entry_point_symbol: f
        .scratch_memory_size: 0
        .sgpr_count:     0x8
        .vgpr_count:     0x1
    .registers:
      '0x2c4a (SPI_SHADER_PGM_RSRC1_VS)': 0x2f0000
      '0x2c4b (SPI_SHADER_PGM_RSRC2_VS)': 0
...
	.end_amdgpu_pal_metadata
