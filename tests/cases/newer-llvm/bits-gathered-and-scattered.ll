; about: llvm.pext and llvm.pdep have a meaning, though LLVM 22 knows neither and nothing declares them.
; prove-with: llc-23 -mtriple=amdgpu9.00-amd-amdhsa
; refute-twin-with: llc-23 -mtriple=amdgpu9.00-amd-amdhsa
define i8 @f(i8 %a, i8 %from, i8 %to) {
  %packed = call i8 @llvm.pext.i8(i8 %a, i8 %from)
  %r = call i8 @llvm.pdep.i8(i8 %packed, i8 %to)
  ret i8 %r
}

define i8 @twin(i8 %a, i8 %from, i8 %to) {
  %spread = call i8 @llvm.pdep.i8(i8 %a, i8 %from)
  %r = call i8 @llvm.pext.i8(i8 %spread, i8 %to)
  ret i8 %r
}
