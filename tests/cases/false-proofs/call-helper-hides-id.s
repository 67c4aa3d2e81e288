	.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
	.amdhsa_code_object_version 6
	.text
	.p2align	2
	.type	leaf,@function
leaf:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	v_add_u32_e32 v0, 1, v0
	s_setpc_b64 s[30:31]
.Lfunc_end0:
	.size	leaf, .Lfunc_end0-leaf
	.set .Lleaf.num_vgpr, 1
	.set .Lleaf.num_agpr, 0
	.set .Lleaf.numbered_sgpr, 32
	.set .Lleaf.num_named_barrier, 0
	.set .Lleaf.private_seg_size, 0
	.set .Lleaf.uses_vcc, 0
	.set .Lleaf.uses_flat_scratch, 0
	.set .Lleaf.has_dyn_sized_stack, 0
	.set .Lleaf.has_recursion, 0
	.set .Lleaf.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
	.text
	.globl	f
	.p2align	2
	.type	f,@function
f:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	s_mov_b32 s16, s33
	s_mov_b32 s33, s32
	s_or_saveexec_b64 s[18:19], -1
	buffer_store_dword v41, off, s[0:3], s33 offset:4
	s_mov_b64 exec, s[18:19]
	v_writelane_b32 v41, s16, 9
	v_writelane_b32 v41, s30, 0
	v_writelane_b32 v41, s31, 1
	v_writelane_b32 v41, s34, 2
	v_writelane_b32 v41, s35, 3
	s_addk_i32 s32, 0x400
	v_writelane_b32 v41, s36, 4
	v_writelane_b32 v41, s37, 5
	s_mov_b64 s[36:37], s[6:7]
	s_getpc_b64 s[6:7]
	s_add_u32 s6, s6, g@gotpcrel32@lo+4
	s_addc_u32 s7, s7, g@gotpcrel32@hi+12
	s_load_dwordx2 s[16:17], s[6:7], 0x0
	v_writelane_b32 v41, s38, 6
	v_writelane_b32 v41, s39, 7
	s_mov_b64 s[6:7], s[36:37]
	buffer_store_dword v40, off, s[0:3], s33
	v_writelane_b32 v41, s48, 8
	v_mov_b32_e32 v40, v0
	s_mov_b32 s38, s14
	s_mov_b32 s39, s13
	s_mov_b32 s48, s12
	s_mov_b64 s[34:35], s[10:11]
	s_waitcnt lgkmcnt(0)
	v_mov_b32 v31, 0
	s_swappc_b64 s[30:31], s[16:17]
	s_getpc_b64 s[4:5]
	s_add_u32 s4, s4, leaf@rel32@lo+4
	s_addc_u32 s5, s5, leaf@rel32@hi+12
	s_mov_b64 s[6:7], s[36:37]
	s_mov_b64 s[10:11], s[34:35]
	s_mov_b32 s12, s48
	s_mov_b32 s13, s39
	s_mov_b32 s14, s38
	v_mov_b32_e32 v0, v40
	s_swappc_b64 s[30:31], s[4:5]
	buffer_load_dword v40, off, s[0:3], s33
	v_readlane_b32 s48, v41, 8
	v_readlane_b32 s39, v41, 7
	v_readlane_b32 s38, v41, 6
	v_readlane_b32 s37, v41, 5
	v_readlane_b32 s36, v41, 4
	v_readlane_b32 s35, v41, 3
	v_readlane_b32 s34, v41, 2
	v_readlane_b32 s31, v41, 1
	v_readlane_b32 s30, v41, 0
	s_mov_b32 s32, s33
	v_readlane_b32 s4, v41, 9
	s_or_saveexec_b64 s[6:7], -1
	buffer_load_dword v41, off, s[0:3], s33 offset:4
	s_mov_b64 exec, s[6:7]
	s_mov_b32 s33, s4
	s_waitcnt vmcnt(0)
	s_setpc_b64 s[30:31]
.Lfunc_end1:
	.size	f, .Lfunc_end1-f
	.set f.num_vgpr, max(42, amdgpu.max_num_vgpr)
	.set f.num_agpr, max(0, amdgpu.max_num_agpr)
	.set f.numbered_sgpr, max(49, amdgpu.max_num_sgpr)
	.set f.num_named_barrier, max(0, amdgpu.max_num_named_barrier)
	.set f.private_seg_size, 16+max(.Lleaf.private_seg_size)
	.set f.uses_vcc, 1
	.set f.uses_flat_scratch, 1
	.set f.has_dyn_sized_stack, 1
	.set f.has_recursion, 1
	.set f.has_indirect_call, 1
	.section	.AMDGPU.csdata,"",@progbits
	.section	.AMDGPU.gpr_maximums,"",@progbits
	.set amdgpu.max_num_vgpr, 42
	.set amdgpu.max_num_agpr, 0
	.set amdgpu.max_num_sgpr, 49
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
