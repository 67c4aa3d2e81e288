; about: The second test repeats the first, so the fence never runs.
; right-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1200
define i32 @f(i32 %a, ptr addrspace(1) %b) {
bb0:
  %v0 = and i32 %a, 3
  %v1 = icmp ne i32 %v0, 0
  br i1 %v1, label %bb1, label %bb3
bb1:                                              ; preds = %bb0
  %v2 = load i32, ptr addrspace(1) %b, align 4
  %v3 = and i32 %a, 3
  %v4 = icmp ne i32 %v3, 0
  br i1 %v4, label %bb4, label %bb2
bb2:                                              ; preds = %bb1
  fence syncscope("one-as") seq_cst
  ret i32 0
bb3:                                              ; preds = %bb0
  ret i32 0
bb4:                                              ; preds = %bb1
  ret i32 %v2
}
