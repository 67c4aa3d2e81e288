; about: A compute shader is listed as a pixel shader.
; unproved-asm-with: llc-22 -mtriple=amdgcn--amdpal -mcpu=gfx900
@v = internal addrspace(3) global [128 x i32] poison
define amdgpu_cs void @f(ptr addrspace(1) inreg %o, i32 %i, i32 %j) {
  %m = and i32 %i, 127
  %n = and i32 %j, 127
  %p = getelementptr i32, ptr addrspace(3) @v, i32 %m
  %q = getelementptr i32, ptr addrspace(3) @v, i32 %n
  store i32 %i, ptr addrspace(3) %p
  %x = load i32, ptr addrspace(3) %q
  store i32 %x, ptr addrspace(1) %o
  ret void
}
