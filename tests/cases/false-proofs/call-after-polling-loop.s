	.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
	.amdhsa_code_object_version 6
	.text
	.globl	f
	.p2align	2
	.type	f,@function
f:
s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
s_mov_b32 s4, s33
s_mov_b32 s33, s32
s_or_saveexec_b64 s[6:7], -1
buffer_store_dword v40, off, s[0:3], s33
s_mov_b64 exec, s[6:7]
v_writelane_b32 v40, s4, 6
v_writelane_b32 v40, s30, 0
v_writelane_b32 v40, s31, 1
v_writelane_b32 v40, s34, 2
v_writelane_b32 v40, s35, 3
v_writelane_b32 v40, s36, 4
s_mov_b64 s[34:35], 0
s_addk_i32 s32, 0x400
v_writelane_b32 v40, s37, 5
.LBB0_1:
s_getpc_b64 s[36:37]
s_add_u32 s36, s36, g@rel32@lo+4
s_addc_u32 s37, s37, g@rel32@hi+12
s_swappc_b64 s[30:31], s[36:37]
v_cmp_eq_u32_e32 vcc, 0, v0
s_or_b64 s[34:35], vcc, s[34:35]
s_andn2_b64 exec, exec, s[34:35]
s_cbranch_execnz .LBB0_1
s_or_b64 exec, exec, s[34:35]
s_swappc_b64 s[30:31], s[36:37]
v_mov_b32_e32 v2, v0
s_mov_b32 s4, 0x1e240
v_cmp_eq_u32_e32 vcc, s4, v0
v_cndmask_b32_e64 v0, 9, 5, vcc
s_mov_b32 s4, 0x9e3779b1
v_mul_lo_u32 v2, v2, s4
v_cmp_eq_u32_e32 vcc, 0x7654321, v2
v_cndmask_b32_e64 v0, v0, 1, vcc
v_readlane_b32 s37, v40, 5
v_readlane_b32 s36, v40, 4
v_readlane_b32 s35, v40, 3
v_readlane_b32 s34, v40, 2
v_readlane_b32 s31, v40, 1
v_readlane_b32 s30, v40, 0
s_mov_b32 s32, s33
v_readlane_b32 s4, v40, 6
s_or_saveexec_b64 s[6:7], -1
buffer_load_dword v40, off, s[0:3], s33
s_mov_b64 exec, s[6:7]
s_mov_b32 s33, s4
s_waitcnt vmcnt(0)
s_setpc_b64 s[30:31]
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.set f.num_vgpr, max(41, amdgpu.max_num_vgpr)
	.set f.num_agpr, max(0, amdgpu.max_num_agpr)
	.set f.numbered_sgpr, max(38, amdgpu.max_num_sgpr)
	.set f.num_named_barrier, max(0, amdgpu.max_num_named_barrier)
	.set f.private_seg_size, 16
	.set f.uses_vcc, 1
	.set f.uses_flat_scratch, 1
	.set f.has_dyn_sized_stack, 1
	.set f.has_recursion, 1
	.set f.has_indirect_call, 1
	.section	.AMDGPU.csdata,"",@progbits
	.section	.AMDGPU.gpr_maximums,"",@progbits
	.set amdgpu.max_num_vgpr, 41
	.set amdgpu.max_num_agpr, 0
	.set amdgpu.max_num_sgpr, 38
	.set amdgpu.max_num_named_barrier, 0
	.section	.AMDGPU.csdata,"",@progbits
	.hidden	g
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
