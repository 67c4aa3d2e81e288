; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
; edit: offen glc => offen
; about: the other load has the policy too

define i32 @f(ptr addrspace(8) inreg %r, i32 %i, i32 %j) {
  %a = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %r, i32 %i, i32 0, i32 1)
  %b = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %r, i32 %j, i32 0, i32 1)
  %s = sub i32 %a, %b
  ret i32 %s
}
