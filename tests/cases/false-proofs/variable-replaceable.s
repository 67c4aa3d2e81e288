	.amdgcn_target "amdgcn-amd-amdhsa--gfx1030"
	.amdhsa_code_object_version 6
	.text
	.globl	f
	.p2align	2
	.type	f,@function
f:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	v_mov_b32_e32 v0, 0
	s_getpc_b64 s[4:5]
	s_add_u32 s4, s4, g@rel32@lo+4
	s_addc_u32 s5, s5, g@rel32@hi+12
	global_load_dword v0, v0, s[4:5]
	s_waitcnt vmcnt(0)
	s_setpc_b64 s[30:31]
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.text
	.p2alignl 6, 3214868480
	.fill 48, 4, 3214868480
	.text
	.type	g,@object
	.data
	.globl	g
	.p2align	2, 0x0
g:
	.long	5
	.size	g, 4
