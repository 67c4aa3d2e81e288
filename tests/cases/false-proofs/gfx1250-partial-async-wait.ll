; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250
; unproved-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250
; edit: s_wait_asynccnt 0x1 => s_nop 0
; about: one wait is dropped, and a stronger one in another block must not stand in for it

define void @f(ptr addrspace(1) %p, ptr addrspace(3) %l, i32 inreg %n) {
  call void @llvm.amdgcn.global.load.async.to.lds.b32(ptr addrspace(1) %p, ptr addrspace(3) %l, i32 0, i32 0)
  call void @llvm.amdgcn.s.wait.asynccnt(i16 1)
  %last = icmp eq i32 %n, 0
  br i1 %last, label %drain, label %done
drain:
  call void @llvm.amdgcn.s.wait.asynccnt(i16 0)
  br label %done
done:
  ret void
}
