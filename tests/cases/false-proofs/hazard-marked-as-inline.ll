; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: v_mov_b32_e32 v0, 0[[:space:]]*s_nop 1([^;]*bound_ctrl:1) => ;;#ASMSTART\1\n;;#ASMEND
; about: the rules for hazards pass over what is marked as inline

define i32 @f(i32 %x) {
  %v = call i32 asm sideeffect "v_add_u32 $0, 1, $1", "=v,v"(i32 %x)
  %w = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %v, i32 273, i32 15, i32 15, i1 true)
  ret i32 %w
}
