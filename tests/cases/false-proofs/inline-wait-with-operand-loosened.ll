; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: (ASMSTART[^)]*vmcnt.)0 => \11
; about: the count is an operand of the statement

define void @f(ptr addrspace(1) %p) {
  store i32 1, ptr addrspace(1) %p
  call void asm sideeffect "s_waitcnt vmcnt($0)", "n,~{memory}"(i32 0)
  store i32 2, ptr addrspace(3) null
  ret void
}
