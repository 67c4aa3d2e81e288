; about: The load lacks the cache policy that the inline assembly gives it.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; refute-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @f(ptr addrspace(1) %p) {
  %v = call i32 asm sideeffect "global_load_dword $0, $1, off glc\0As_waitcnt vmcnt(0)", "=v,v"(ptr addrspace(1) %p)
  ret i32 %v
}
