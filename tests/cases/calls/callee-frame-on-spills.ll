; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: s_addk_i32 s32, 0x400 => s_nop 0
; fault: the callee has its frame where v40 is saved

declare hidden i32 @g(i32, i8 signext)

define i32 @f(i32 %a, i8 %b) {
  %r = call i32 @g(i32 %a, i8 signext %b)
  %s = add i32 %r, %a
  ret i32 %s
}
