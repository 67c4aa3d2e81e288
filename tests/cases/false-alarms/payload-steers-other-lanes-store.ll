; allowed-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; about: the sign of a NaN picks the address of one lane's store, which another lane's load may then meet

define i32 @f(float %a, ptr addrspace(1) inreg %p) {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %all = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %lane)
  %square = fmul float %a, %a
  %bits = bitcast float %square to i32
  %sign = lshr i32 %bits, 31
  %to = getelementptr [2 x i32], ptr addrspace(1) %p, i32 %all, i32 %sign
  store i32 7, ptr addrspace(1) %to
  %next = xor i32 %all, 1
  %from = getelementptr [2 x i32], ptr addrspace(1) %p, i32 %next, i32 1
  %r = load i32, ptr addrspace(1) %from
  ret i32 %r
}
