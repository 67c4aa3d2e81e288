; about: The compiler does not count a store in inline assembly, so it is still in flight at the return.
; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @f(ptr addrspace(1) %p, i32 %a) {
  call void asm sideeffect "global_store_dword $0, $1, off", "v,v"(ptr addrspace(1) %p, i32 %a)
  ret void
}
