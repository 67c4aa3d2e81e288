; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250
; edit: s_set_pc => v_mov_b32 v2, 8\nv_mov_b32 v3, 0\nglobal_prefetch_b8 v[2:3], off th:TH_LOAD_NT scope:SCOPE_SYS\ns_set_pc
; about: it is not speculative, so its address must be valid

define void @f() {
  ret void
}
