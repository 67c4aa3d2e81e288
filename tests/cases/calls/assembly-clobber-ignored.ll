; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: v_add_u32_e32 v0, v0, v2 => v_add_u32_e32 v0, v0, v1
; fault: the value in v1 does not outlive the statement

define i32 @f(i32 %a, i32 %b) {
  %r = call i32 asm "v_mov_b32 v1, $1\0Av_lshlrev_b32 $0, $2, v1", "=v,v,n,~{v1}"(i32 %a, i32 3)
  %s = add i32 %r, %b
  ret i32 %s
}
