	.amdgcn_target "amdgcn-unknown-amdpal--gfx900"
	.text
	.globl	f
	.p2align	8
	.type	f,@function
f:
image_store v2, v0, s[0:7] dmask:0x1 unorm
s_waitcnt vmcnt(0)
image_load v0, v1, s[0:7] dmask:0x1 unorm
s_waitcnt vmcnt(0)
s_barrier
s_waitcnt vmcnt(0)
global_store_dword v[3:4], v0, off
s_endpgm
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.set f.num_vgpr, 5
	.set f.num_agpr, 0
	.set f.numbered_sgpr, 8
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
	.amd_amdgpu_isa "amdgcn-unknown-amdpal--gfx900"
	.amdgpu_pal_metadata
---
amdpal.pipelines:
  - .hardware_stages:
      .cs:
        .entry_point:    _amdgpu_cs_main
        .entry_point_symbol: f
        .scratch_memory_size: 0
        .sgpr_count:     0xc
        .vgpr_count:     0x5
    .registers:
      '0x2e12 (COMPUTE_PGM_RSRC1)': 0x2f0041
      '0x2e13 (COMPUTE_PGM_RSRC2)': 0
...
	.end_amdgpu_pal_metadata
