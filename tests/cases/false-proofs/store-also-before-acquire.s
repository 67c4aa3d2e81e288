	.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
	.amdhsa_code_object_version 6
	.text
	.globl	f
	.p2align	2
	.type	f,@function
f:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	s_mul_i32 s20, s16, 0x9e3779b1
	s_cmp_eq_u32 s20, 0x5eed1234
	s_cbranch_scc0 .LX1
	v_cmp_ne_u64 vcc, v[0:1], v[2:3]
	s_and_saveexec_b64 s[4:5], vcc
	global_store_dword v[0:1], v4, off
	s_mov_b64 exec, s[4:5]
	s_branch .LX2
.LX1:
.LX2:
	global_load_dword v2, v[2:3], off glc
	s_waitcnt vmcnt(0)
	buffer_wbinvl1_vol
	global_store_dword v[0:1], v4, off
	v_mov_b32_e32 v0, v2
	s_waitcnt vmcnt(0)
	s_setpc_b64 s[30:31]
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
