.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
.amdhsa_code_object_version 6
.text
.globl f
.p2align 2
.type f,@function
f:
s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
global_load_dword v5, v[0:1], off
s_movk_i32 s4, 0x4d
global_load_dword v6, v[0:1], off offset:4
s_waitcnt vmcnt(0)
global_store_dword v[2:3], v4, off
v_cmp_eq_u32_e32 vcc, s4, v4
v_mov_b32_e32 v2, 0
s_and_saveexec_b64 s[4:5], vcc
s_cbranch_execz .LBB0_2
global_load_dword v2, v[0:1], off offset:4
.LBB0_2:
s_or_b64 exec, exec, s[4:5]
s_waitcnt vmcnt(0)
global_load_dword v7, v[0:1], off offset:4
s_waitcnt vmcnt(0)
v_xor_b32_e32 v0, v2, v5
v_xor_b32_e32 v0, v0, v6
v_xor_b32_e32 v0, v0, v7
s_setpc_b64 s[30:31]
.Lfunc_end0:
.size f, .Lfunc_end0-f
.set f.num_vgpr, 6
.set f.num_agpr, 0
.set f.numbered_sgpr, 32
.set f.num_named_barrier, 0
.set f.private_seg_size, 0
.set f.uses_vcc, 1
.set f.uses_flat_scratch, 0
.set f.has_dyn_sized_stack, 0
.set f.has_recursion, 0
.set f.has_indirect_call, 0
.section .AMDGPU.csdata,"",@progbits
.section .AMDGPU.gpr_maximums,"",@progbits
.set amdgpu.max_num_vgpr, 6
.set amdgpu.max_num_agpr, 0
.set amdgpu.max_num_sgpr, 32
.set amdgpu.max_num_named_barrier, 0
.section .AMDGPU.csdata,"",@progbits
.section ".note.GNU-stack","",@progbits
	.amdgpu_metadata
---
amdhsa.kernels: []
amdhsa.target: amdgcn-amd-amdhsa--gfx900
amdhsa.version:
  - 1
  - 2
...

	.end_amdgpu_metadata
