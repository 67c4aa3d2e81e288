; about: A weak variable may be missing, and the code loads it before it has looked.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900

@g = extern_weak addrspace(1) global i32
define i32 @f() {
  %present = icmp ne ptr addrspace(1) @g, null
  br i1 %present, label %read, label %none
read:
  %v = load i32, ptr addrspace(1) @g
  ret i32 %v
none:
  ret i32 0
}
