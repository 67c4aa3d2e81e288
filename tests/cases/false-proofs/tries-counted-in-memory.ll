; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: (s_mov_b64 s\[4:5\], 0)(.*v_not_b32_e32 v3, v3)(.*private_seg_size,) 0 => \1\nv_mov_b32 v9, 0\nbuffer_store_dword v9, off, s[0:3], s32\2\nbuffer_load_dword v9, off, s[0:3], s32\ns_waitcnt vmcnt(0)\nv_lshrrev_b32 v10, 3, v9\nv_xor_b32 v3, v3, v10\nv_add_u32 v9, 1, v9\nbuffer_store_dword v9, off, s[0:3], s32\3 4
; about: the ninth try stores a wrong value

define i32 @f(ptr addrspace(1) %p, i32 %x) {
  %a = atomicrmw nand ptr addrspace(1) %p, i32 %x syncscope("agent") monotonic
  ret i32 %a
}
