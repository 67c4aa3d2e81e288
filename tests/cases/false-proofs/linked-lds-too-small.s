	.section	.AMDGPU.config,"",@progbits
	.long	47176
	.long	3080192
	.long	47180
	.long	4
	.long	47200
	.long	0
	.long	4
	.long	0
	.long	8
	.long	0
	.text
	.globl	f
	.p2align	8
	.type	f,@function
f:
	s_mov_b32 s0, l@abs32@lo
	v_lshl_add_u32 v0, v0, 2, s0
	ds_write_b32 v0, v1
	s_endpgm
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
	.globl	l
	.amdgpu_lds l, 4, 16
	.amd_amdgpu_isa "amdgcn-amd-mesa3d--gfx900"
