; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: buffer_atomic_add => v_sub_u32 v0, 0, v0\nbuffer_atomic_sub
; about: the PCIe bus adds but does not subtract

define void @f(ptr addrspace(8) inreg %r, i32 %x, i32 %o) {
  %a = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.add.i32(i32 %x, ptr addrspace(8) %r, i32 %o, i32 0, i32 0)
  ret void
}
