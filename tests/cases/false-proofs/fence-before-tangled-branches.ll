; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: s_waitcnt vmcnt\(0\)([[:space:]]*s_cbranch_vccz.*LBB0_2:) => \1\ns_waitcnt vmcnt(0)\n
; about: the flag may land before the data

define void @f(ptr addrspace(1) %p, ptr addrspace(1) %flag, i32 inreg %x, i32 inreg %y) {
  store i32 %x, ptr addrspace(1) %p
  fence syncscope("agent") release
  %c = icmp eq i32 %x, 0
  br i1 %c, label %a, label %b
a:
  %d = icmp eq i32 %y, 0
  br i1 %d, label %b, label %end
b:
  %m = phi i32 [ 1, %0 ], [ 2, %a ]
  %o = icmp ult i32 %y, 77
  br i1 %o, label %set, label %end
set:
  store atomic i32 %m, ptr addrspace(1) %flag syncscope("agent") monotonic, align 4
  br label %end
end:
  ret void
}
