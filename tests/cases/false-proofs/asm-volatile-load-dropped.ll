; about: Inline assembly with side effects loses its load.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @f(ptr addrspace(1) %p) {
  %r = call i32 asm sideeffect "global_load_dword $0, $1, off glc\0As_waitcnt vmcnt(0)", "=v,v,~{memory}"(ptr addrspace(1) %p)
  ret void
}
