define i64 @f(i64 %a, i32 %b) {
  %r = call i64 @llvm.amdgcn.ubfe.i64(i64 %a, i32 %b, i32 9)
  ret i64 %r
}
declare i64 @llvm.amdgcn.ubfe.i64(i64, i32, i32)
