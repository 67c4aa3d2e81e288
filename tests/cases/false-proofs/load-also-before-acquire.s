	.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
	.amdhsa_code_object_version 6
	.text
	.globl	f
	.p2align	2
	.type	f,@function
f:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	global_load_dword v6, v[0:1], off
	global_load_dword v4, v[2:3], off glc
	s_waitcnt vmcnt(0)
	buffer_wbinvl1_vol
	global_load_dword v5, v[0:1], off
	s_waitcnt vmcnt(0)
	v_and_b32_e32 v0, v6, v4
	s_setpc_b64 s[30:31]
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
