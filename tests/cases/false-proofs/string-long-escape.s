	.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
	.amdhsa_code_object_version 6
	.text
	.globl	f
	.p2align	2
	.type	f,@function
f:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	v_mov_b32_e32 v0, 0
	s_getpc_b64 s[4:5]
	s_add_u32 s4, s4, s@rel32@lo+4
	s_addc_u32 s5, s5, s@rel32@hi+12
	global_load_ubyte v0, v0, s[4:5]
	s_waitcnt vmcnt(0)
	s_setpc_b64 s[30:31]
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.protected	s
	.type	s,@object
	.data
	.globl	s
s:
	.ascii	"\x41BCD"
	.size	s, 4
