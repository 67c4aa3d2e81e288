.section .AMDGPU.config,"",@progbits
.long 45096
.long 0
.long 165608
.long 0
.long 45100
.long 0
.long 165580
.long 3
.long 165584
.long 3
.long 4
.long 0
.long 8
.long 0
.text
.globl f
.p2align 8
.type f,@function
f:
s_mov_b64 s[2:3], exec
s_mov_b64 exec, 0
exp null off, off, off, off done vm
s_waitcnt expcnt(0)
s_mov_b64 exec, s[2:3]
exp mrt0 v0, v1, v0, v1 done vm
s_endpgm
.Lfunc_end0:
.size f, .Lfunc_end0-f
.set f.num_vgpr, 2
.set f.num_agpr, 0
.set f.numbered_sgpr, 0
.set f.num_named_barrier, 0
.set f.private_seg_size, 0
.set f.uses_vcc, 0
.set f.uses_flat_scratch, 0
.set f.has_dyn_sized_stack, 0
.set f.has_recursion, 0
.set f.has_indirect_call, 0
.section .AMDGPU.csdata,"",@progbits
.section .AMDGPU.gpr_maximums,"",@progbits
.set amdgpu.max_num_vgpr, 0
.set amdgpu.max_num_agpr, 0
.set amdgpu.max_num_sgpr, 0
.set amdgpu.max_num_named_barrier, 0
.section .AMDGPU.csdata,"",@progbits
.section ".note.GNU-stack","",@progbits
.amd_amdgpu_isa "amdgcn-unknown-unknown--gfx900"

