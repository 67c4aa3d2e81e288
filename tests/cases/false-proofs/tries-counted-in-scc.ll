; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: (s_mov_b64 s\[4:5\], 0)(.*v_not_b32_e32 v3, v3)(.*)(s_cbranch_execnz) => \1\ns_mov_b32 s6, 0\ns_cmp_eq_u32 s6, 1\2\ns_cselect_b32 s7, 1, 0\nv_xor_b32 v3, s7, v3\3s_cmp_eq_u32 s6, 1\ns_mov_b32 s6, 1\n\4
; about: the third try stores a wrong value

define i32 @f(ptr addrspace(1) %p, i32 %x) {
  %a = atomicrmw nand ptr addrspace(1) %p, i32 %x syncscope("agent") monotonic
  ret i32 %a
}
