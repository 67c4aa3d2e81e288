	.amdgcn_target "amdgcn-amd-amdpal-unknown-gfx1010"
	.text
	.globl	f                               ; -- Begin function f
	.p2align	6
	.type	f,@function
f:                                      ; @f
; %bb.0:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	global_load_ushort v0, v[0:1], off glc dlc
	s_waitcnt vmcnt(0)
	s_setpc_b64 s[30:31]
.Lfunc_end0:
	.size	f, .Lfunc_end0-f
                                        ; -- End function
	.set .Lf.num_vgpr, 2
	.set .Lf.num_agpr, 0
	.set .Lf.numbered_sgpr, 32
	.set .Lf.num_named_barrier, 0
	.set .Lf.private_seg_size, 0
	.set .Lf.uses_vcc, 0
	.set .Lf.uses_flat_scratch, 0
	.set .Lf.has_dyn_sized_stack, 0
	.set .Lf.has_recursion, 0
	.set .Lf.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Function info:
; codeLenInByte = 20
; TotalNumSgprs: 32
; NumVgprs: 2
; ScratchSize: 0
; MemoryBound: 0
	.text
	.p2alignl 6, 3214868480
	.fill 48, 4, 3214868480
	.section	.AMDGPU.gpr_maximums,"",@progbits
	.set amdgpu.max_num_vgpr, 2
	.set amdgpu.max_num_agpr, 0
	.set amdgpu.max_num_sgpr, 32
	.set amdgpu.max_num_named_barrier, 0
	.text
	.section	".note.GNU-stack","",@progbits
	.amd_amdgpu_isa "amdgcn-amd-amdpal-unknown-gfx1010"
	.amdgpu_pal_metadata
---
amdpal.pipelines:
  - .registers:      {}
...
	.end_amdgpu_pal_metadata
