; about: Nothing uses the whole-wave result, so the lane is read under the usual EXEC.
; allowed-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
define i32 @f(i32 %a) {
  %v0 = call i32 @llvm.amdgcn.set.inactive.i32(i32 %a, i32 -1)
  %v1 = call i32 @llvm.amdgcn.readlane.i32(i32 %v0, i32 3)
  %v2 = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %v1)
  ret i32 %v1
}
