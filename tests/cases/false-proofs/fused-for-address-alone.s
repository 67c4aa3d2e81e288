	.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
	.amdhsa_code_object_version 6
	.text
	.globl	f
	.p2align	2
	.type	f,@function
f:
s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
v_mul_f32_e32 v3, v0, v1
v_add_f32_e32 v3, v3, v2
v_fma_f32 v0, v0, v1, v2
s_mov_b32 s8, 0x4b1d3c57
v_cmp_eq_u32_e64 s[6:7], s8, v3
s_mov_b32 s4, 0x4b1d3c57
v_cmp_eq_u32_e32 vcc, s4, v0
v_cndmask_b32_e64 v0, 0, 4, vcc
v_mov_b32_e32 v1, s17
v_add_co_u32_e64 v0, s[4:5], s16, v0
v_addc_co_u32_e64 v1, s[4:5], 0, v1, s[4:5]
v_mov_b32_e32 v2, 1
global_store_dword v[0:1], v2, off
v_cndmask_b32_e64 v0, 0, 1, s[6:7]
s_waitcnt vmcnt(0)
s_setpc_b64 s[30:31]
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.set f.num_vgpr, 12
	.set f.num_agpr, 0
	.set f.numbered_sgpr, 32
	.set f.num_named_barrier, 0
	.set f.private_seg_size, 0
	.set f.uses_vcc, 1
	.set f.uses_flat_scratch, 0
	.set f.has_dyn_sized_stack, 0
	.set f.has_recursion, 0
	.set f.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
	.section	.AMDGPU.gpr_maximums,"",@progbits
	.set amdgpu.max_num_vgpr, 3
	.set amdgpu.max_num_agpr, 0
	.set amdgpu.max_num_sgpr, 32
	.set amdgpu.max_num_named_barrier, 0
	.section	.AMDGPU.csdata,"",@progbits
	.section	".note.GNU-stack","",@progbits
	.amdgpu_metadata
---
amdhsa.kernels:  []
amdhsa.target:   amdgcn-amd-amdhsa--gfx900
amdhsa.version:
  - 1
  - 2
...
	.end_amdgpu_metadata
