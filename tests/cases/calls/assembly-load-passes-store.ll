; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: global_store_dword v.2:3., v[0-9]+, off => s_nop 0
; fault: the store that the statement may read is left out

define i32 @f(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  store i32 4, ptr addrspace(1) %q
  %r = call i32 asm sideeffect "global_load_dword $0, $1, off\0As_waitcnt vmcnt(0)", "=v,v,~{memory}"(ptr addrspace(1) %p)
  store i32 5, ptr addrspace(1) %q
  ret i32 %r
}
