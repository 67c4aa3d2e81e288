; right-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: s_add_i32 s32, s[0-9]+, s[0-9]+ => s_nop 0
; fault: the stack pointer is not moved past the alloca, so the callee overwrites it

declare hidden void @g(i32)

define i32 @f(i32 inreg %n, i32 %v) {
  %saved = call ptr addrspace(5) @llvm.stacksave.p5()
  %low = and i32 %n, 7
  %count = add i32 %low, 1
  %a = alloca i32, i32 %count, addrspace(5)
  store volatile i32 %v, ptr addrspace(5) %a
  call void @g(i32 1)
  %r = load volatile i32, ptr addrspace(5) %a
  call void @llvm.stackrestore.p5(ptr addrspace(5) %saved)
  call void @g(i32 2)
  ret i32 %r
}
