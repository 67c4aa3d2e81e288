; about: The offset fits in 32 bits only as far as its range says.
; prove-with: llc-22 -mcpu=gfx900
; refute-edit-with: llc-22 -mcpu=gfx900
; edit: v_lshlrev_b32_e32 v0, 2, v0 => v_mul_u32_u24_e32 v0, 4, v0
target triple = "amdgcn-amd-amdhsa"

define float @f(ptr addrspace(1) inreg %base, ptr addrspace(1) %at) {
  %index = load i32, ptr addrspace(1) %at, !range !0, !noundef !{}
  %wide = zext i32 %index to i64
  %place = getelementptr inbounds float, ptr addrspace(1) %base, i64 %wide
  %r = load float, ptr addrspace(1) %place
  ret float %r
}

!0 = !{i32 0, i32 1073741824}
