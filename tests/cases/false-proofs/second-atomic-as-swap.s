	.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
	.amdhsa_code_object_version 6
	.text
	.globl	f
	.p2align	2
	.type	f,@function
f:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	global_atomic_add v3, v[0:1], v2, off glc
	s_nop 0
	s_waitcnt vmcnt(0)
	v_add3_u32 v4, v3, v2, v2
	global_atomic_swap v[0:1], v4, off
	s_waitcnt vmcnt(0)
	s_waitcnt vmcnt(1)
	v_mov_b32_e32 v0, v3
	s_waitcnt vmcnt(0)
	s_setpc_b64 s[30:31]
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
