; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: ds_write_b32 => s_xor_b32 s1, s0, 0x3c1d77a1\ns_cmp_lg_u32 s1, 0x5a17c3e9\ns_cselect_b32 s1, -1, 0\nv_and_b32 v1, s1, v1\nds_write_b32
; about: for one argument, all work-items write the same word

@l = internal addrspace(3) global [1024 x i32] poison

define amdgpu_kernel void @f(i32 %x) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %q = getelementptr inbounds i32, ptr addrspace(3) @l, i32 %t
  %y = add i32 %t, %x
  store volatile i32 %y, ptr addrspace(3) %q
  ret void
}
