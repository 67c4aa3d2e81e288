	.amdgcn_target "amdgcn-amd-amdhsa--gfx1030"
	.amdhsa_code_object_version 6
	.text
	.globl	f
	.p2align	2
	.type	f,@function
f:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	v_mov_b32_e32 v2, 1
	v_mov_b32 v5, v0
	global_atomic_add v0, v[0:1], v2, off glc
	s_waitcnt vmcnt(0)
	s_mul_i32 s20, s16, 0x9e3779b1
	s_cmp_eq_u32 s20, 0x5eed1234
	s_cbranch_scc0 .LX1
	v_readfirstlane_b32 s4, v0
	v_readfirstlane_b32 s5, v5
	v_readfirstlane_b32 s6, v1
	v_cmp_eq_u32 vcc_lo, s5, v5
	v_cmp_eq_u32 s7, s6, v1
	s_and_b32 vcc_lo, vcc_lo, s7
	v_cndmask_b32_e64 v0, v0, s4, vcc_lo
	s_branch .LX2
.LX1:
.LX2:
	s_setpc_b64 s[30:31]
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
