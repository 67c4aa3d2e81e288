; right-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1100
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1100
; edit: (s_mov_b32 exec_lo, s[0-9]+) => \1\nv_mov_b32 v20, 0
; fault: lanes that the call turns on lose a register that they were to keep

define amdgpu_cs_chain void @f(ptr inreg %callee, i32 inreg %mask, i32 inreg %s, i32 %a, i32 %b) {
  %sum = add i32 %a, %b
  call void (ptr, i32, i32, i32, i32, ...) @llvm.amdgcn.cs.chain(ptr %callee, i32 %mask, i32 inreg %s, i32 %sum, i32 0)
  unreachable
}
