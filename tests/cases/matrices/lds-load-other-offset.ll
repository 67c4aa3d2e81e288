; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950
; prove-with: llc-22 -mtriple=amdgcn -mcpu=gfx950
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950
; edit: offset:16 => offset:32

define void @f(ptr addrspace(1) %from, ptr addrspace(3) inreg %to) {
  call void @llvm.amdgcn.load.to.lds(ptr addrspace(1) %from, ptr addrspace(3) %to, i32 12, i32 16, i32 0)
  ret void
}
