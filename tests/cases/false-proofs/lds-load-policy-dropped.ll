; about: A load straight to LDS lacks the cache policy that the source gives it.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
define void @f(ptr addrspace(1) %p, ptr addrspace(3) inreg %l) {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %p, ptr addrspace(3) %l, i32 4, i32 0, i32 17)
  ret void
}
