; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
; edit: s_cbranch_scc1 => s_cbranch_scc0
; about: the caches are invalidated just when they need not be

define i32 @f(ptr addrspace(1) %p, i32 inreg %n) {
  %many = icmp ugt i32 %n, 9
  br i1 %many, label %yes, label %end
yes:
  fence syncscope("agent") acquire
  br label %end
end:
  %v = load i32, ptr addrspace(1) %p
  ret i32 %v
}
