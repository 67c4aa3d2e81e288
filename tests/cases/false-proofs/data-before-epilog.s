	.section	.AMDGPU.config,"",@progbits
	.long	45096
	.long	0
	.long	165608
	.long	0
	.long	45100
	.long	0
	.long	165580
	.long	3
	.long	165584
	.long	3
	.long	4
	.long	0
	.long	8
	.long	0
	.text
	.globl	f
	.p2align	8
	.type	f,@function
f:
	v_mul_f32_e32 v0, v0, v1
	; return to shader part epilog
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.long 0xbf810000
	.amd_amdgpu_isa "amdgcn-amd-mesa3d--gfx900"
