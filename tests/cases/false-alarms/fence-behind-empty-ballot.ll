; about: Only selection knows that the ballot is 0, and so that the fence never runs.
; allowed-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200
define ptr addrspace(1) @f(i1 inreg %a, ptr addrspace(1) %b) {
bb0:
  br i1 %a, label %bb1, label %bb4
bb1:                                              ; preds = %bb0
  %v0 = call i32 @llvm.amdgcn.ballot.i32(i1 false)
  %v1 = icmp ne i32 %v0, 0
  br i1 %v1, label %bb2, label %bb3
bb2:                                              ; preds = %bb1
  fence acq_rel
  br label %bb3
bb3:                                              ; preds = %bb2, %bb1
  ret ptr addrspace(1) null
bb4:                                              ; preds = %bb0
  ret ptr addrspace(1) %b
}
