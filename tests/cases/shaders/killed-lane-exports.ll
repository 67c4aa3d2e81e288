; right-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; refute-edit-with: llc-22 -mtriple=amdgcn -mcpu=gfx900
; edit: (exp mrt0) => s_mov_b64 exec, -1\n\t\1
; fault: killed lanes are on again for the export

define amdgpu_ps void @f(float %a, float %b, i32 %n) {
entry:
  %d = icmp eq i32 %n, 0
  br i1 %d, label %t, label %j
t:
  %c = fcmp olt float %a, 0.0
  call void @llvm.amdgcn.kill(i1 %c)
  br label %j
j:
  call void @llvm.amdgcn.exp.f32(i32 0, i32 1, float %b, float poison, float poison, float poison, i1 true, i1 true)
  ret void
}
