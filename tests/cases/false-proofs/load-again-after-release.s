	.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
	.amdhsa_code_object_version 6
	.text
	.globl	f
	.p2align	2
	.type	f,@function
f:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	global_load_dword v5, v[0:1], off
	v_mov_b32 v6, 1
	s_waitcnt vmcnt(0)
	global_store_dword v[2:3], v6, off
	global_load_dword v7, v[0:1], off
	s_waitcnt vmcnt(0)
	v_cmp_eq_u64 vcc, v[0:1], v[2:3]
	v_cndmask_b32 v0, v7, v5, vcc
	s_setpc_b64 s[30:31]
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
