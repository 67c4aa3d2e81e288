	.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
	.amdhsa_code_object_version 6
	.text
	.globl	f
	.p2align	2
	.type	f,@function
f:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	global_load_dword v4, v[0:1], off glc
	s_waitcnt vmcnt(0)
	buffer_wbinvl1_vol
	global_load_dword v5, v[2:3], off glc
	s_waitcnt vmcnt(0)
	buffer_wbinvl1_vol
	global_load_dword v0, v[0:1], off glc
	s_waitcnt vmcnt(0)
	v_cmp_eq_u32_e32 vcc, v4, v4
	v_cndmask_b32_e32 v0, 0, v5, vcc
	s_setpc_b64 s[30:31]
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
