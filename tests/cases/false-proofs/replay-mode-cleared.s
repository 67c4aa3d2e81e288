	.amdgcn_target "amdgcn-amd-amdhsa--gfx1250"
	.amdhsa_code_object_version 6
	.text
	.globl	f
	.p2align	2
	.type	f,@function
f:
	s_wait_loadcnt_dscnt 0x0
	s_wait_kmcnt 0x0
	v_add_nc_u32_e32 v0, v0, v1
	s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 0
	s_set_pc_i64 s[30:31]
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.text
	.p2alignl 7, 3214868480
	.fill 96, 4, 3214868480
	.text
