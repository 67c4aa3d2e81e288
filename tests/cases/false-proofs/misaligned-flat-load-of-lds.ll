; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1010
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1010
; edit: v_add_co_u32.*v1, v3 => flat_load_dwordx2 v[0:1], v[0:1]\ns_waitcnt vmcnt(0) lgkmcnt(0)
; about: this processor gets a wide access to LDS wrong unless it is aligned

define <2 x i32> @f(ptr %p) {
  %v = load <2 x i32>, ptr %p, align 4
  ret <2 x i32> %v
}
