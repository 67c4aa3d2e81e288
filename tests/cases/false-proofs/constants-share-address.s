.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
.amdhsa_code_object_version 6
.text
.globl f
.p2align 2
.type f,@function
f:
s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
s_getpc_b64 s[4:5]
s_add_u32 s4, s4, a@rel32@lo+4
s_addc_u32 s5, s5, a@rel32@hi+12
s_getpc_b64 s[6:7]
s_add_u32 s6, s6, b@rel32@lo+4
s_addc_u32 s7, s7, b@rel32@hi+12
v_cmp_eq_u64_e32 vcc, s[6:7], v[0:1]
v_cndmask_b32_e64 v2, 0, 1, vcc
v_cmp_eq_u64_e32 vcc, s[4:5], v[0:1]
v_addc_co_u32_e32 v0, vcc, 0, v2, vcc
s_setpc_b64 s[30:31]
.Lfunc_end0:
.size f, .Lfunc_end0-f
.set f.num_vgpr, 3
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
.set amdgpu.max_num_vgpr, 3
.set amdgpu.max_num_agpr, 0
.set amdgpu.max_num_sgpr, 32
.set amdgpu.max_num_named_barrier, 0
.section .AMDGPU.csdata,"",@progbits
.type a,@object
.section .rodata,"a",@progbits
.p2align 2, 0x0
a:
b:
.long 7
.size b, 4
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
