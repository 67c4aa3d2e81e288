	.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
	.amdhsa_code_object_version 6
	.text
	.globl	f
	.p2align	2
	.type	f,@function
f:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	s_mov_b32 s16, s33
	s_mov_b32 s33, s32
	s_or_saveexec_b64 s[18:19], -1
	buffer_store_dword v40, off, s[0:3], s33 offset:8
	s_mov_b64 exec, s[18:19]
	s_addk_i32 s32, 0x400
	v_writelane_b32 v40, s16, 2
	s_getpc_b64 s[16:17]
	s_add_u32 s16, s16, h@gotpcrel32@lo+4
	s_addc_u32 s17, s17, h@gotpcrel32@hi+12
	s_load_dwordx2 s[16:17], s[16:17], 0x0
	v_lshrrev_b32_e64 v1, 6, s33
	v_writelane_b32 v40, s30, 0
	buffer_store_dword v0, off, s[0:3], s33
	buffer_store_dword v0, off, s[0:3], s33 offset:4
	v_lshrrev_b32_e64 v0, 6, s33
	v_add_u32_e32 v1, 4, v1
	v_writelane_b32 v40, s31, 1
	s_waitcnt lgkmcnt(0)
	v_mov_b32 v0, v1
	s_swappc_b64 s[30:31], s[16:17]
	buffer_load_dword v0, off, s[0:3], s33 offset:4
	v_readlane_b32 s31, v40, 1
	v_readlane_b32 s30, v40, 0
	s_mov_b32 s32, s33
	v_readlane_b32 s4, v40, 2
	s_or_saveexec_b64 s[6:7], -1
	buffer_load_dword v40, off, s[0:3], s33 offset:8
	s_mov_b64 exec, s[6:7]
	s_mov_b32 s33, s4
	s_waitcnt vmcnt(0)
	s_setpc_b64 s[30:31]
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.set f.num_vgpr, max(41, amdgpu.max_num_vgpr)
	.set f.num_agpr, max(0, amdgpu.max_num_agpr)
	.set f.numbered_sgpr, max(34, amdgpu.max_num_sgpr)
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
	.set amdgpu.max_num_sgpr, 34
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
