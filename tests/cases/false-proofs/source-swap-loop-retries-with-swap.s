	.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
	.amdhsa_code_object_version 6
	.text
	.globl	f
	.p2align	2
	.type	f,@function
f:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	global_load_dword v3, v[0:1], off glc
	s_mov_b64 s[4:5], 0
.LBB0_1:
	s_waitcnt vmcnt(0)
	v_mov_b32_e32 v4, v3
	v_xor_b32_e32 v3, v4, v2
	global_atomic_cmpswap v3, v[0:1], v[3:4], off glc
	s_waitcnt vmcnt(0)
	v_cmp_eq_u32_e32 vcc, v3, v4
	s_or_b64 s[4:5], vcc, s[4:5]
	s_andn2_b64 exec, exec, s[4:5]
	s_mul_i32 s20, s16, 0x9e3779b1
	s_cmp_eq_u32 s20, 0x5eed1234
	s_cbranch_scc0 .LX1
	v_xor_b32 v4, v3, v2
	global_atomic_swap v[0:1], v4, off
	s_waitcnt vmcnt(0)
	s_or_b64 s[4:5], s[4:5], exec
	s_mov_b64 exec, 0
	s_branch .LX2
.LX1:
.LX2:
	s_cbranch_execnz .LBB0_1
	s_or_b64 exec, exec, s[4:5]
	v_mov_b32_e32 v0, v3
	s_setpc_b64 s[30:31]
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
