; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: s_setpc => s_not_b64 s[6:7], exec\ns_cbranch_scc0 .Lfull\ns_ff1_i32_b64 m0, s[6:7]\nv_writelane_b32 v0, 0, m0\n.Lfull:\ns_setpc
; about: a variable lane does not excuse every inactive one

define i32 @f(i32 inreg %x, i32 inreg %l, i32 %o) {
  %v = call i32 @llvm.amdgcn.writelane(i32 %x, i32 %l, i32 %o)
  ret i32 %v
}
