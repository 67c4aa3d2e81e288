; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; about: an index beyond an alloca of variable size is undefined, by whatever way the pointer comes

define i32 @f(i32 inreg %n, i32 %i, i1 %c) {
  %small = and i32 %n, 7
  %count = add i32 %small, 1
  %a = alloca i32, i32 %count, addrspace(5)
  %b = alloca i32, i32 %count, addrspace(5)
  store volatile i32 1, ptr addrspace(5) %b
  %either = select i1 %c, ptr addrspace(5) %a, ptr addrspace(5) %b
  %index = and i32 %i, 255
  %p = getelementptr i32, ptr addrspace(5) %either, i32 %index
  store i32 2, ptr addrspace(5) %p
  %v = load volatile i32, ptr addrspace(5) %b
  ret i32 %v
}
