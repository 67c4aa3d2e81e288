; wrong-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; about: the loop goes on with no lanes while lanes of the other branch live

define amdgpu_ps void @f(float %x) {
entry:
  %c = fcmp olt float %x, 10.0
  br i1 %c, label %end, label %loop
loop:
  call void @llvm.amdgcn.kill(i1 false)
  br label %loop
end:
  call void @llvm.amdgcn.exp.f32(i32 0, i32 1, float %x, float poison, float poison, float poison, i1 true, i1 true)
  ret void
}
