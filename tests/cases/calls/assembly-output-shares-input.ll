; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: v_not_b32 v2, v0[[:space:]]+v_sub_u32 v2, v2, v1 => v_not_b32 v1, v0\nv_sub_u32 v2, v1, v1
; fault: the output is written before the input in its register is read

define i32 @f(i32 %a, i32 %b) {
  %r = call i32 asm "v_not_b32 $0, $1\0Av_sub_u32 $0, $0, $2", "=&v,v,v"(i32 %a, i32 %b)
  ret i32 %r
}
