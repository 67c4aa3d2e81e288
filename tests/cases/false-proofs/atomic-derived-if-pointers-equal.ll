; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: (v_mov_b32_e32 v4, 1)(.*)(s_setpc) => \1\nv_cmp_eq_u64 s[4:5], v[0:1], v[2:3]\2v_add_u32 v5, 1, v0\nv_cndmask_b32 v1, v1, v5, s[4:5]\n\3
; about: another wave may come between two atomics, also if their pointers only turn out to be equal

define <2 x i32> @f(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %a = atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("agent") monotonic
  %b = atomicrmw add ptr addrspace(1) %q, i32 1 syncscope("agent") monotonic
  %r = insertelement <2 x i32> poison, i32 %a, i32 0
  %s = insertelement <2 x i32> %r, i32 %b, i32 1
  ret <2 x i32> %s
}
