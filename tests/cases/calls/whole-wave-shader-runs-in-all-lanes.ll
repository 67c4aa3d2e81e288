; right-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1200
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1200
; edit: s_and_saveexec_b32 (s[0-9]+), s[0-9]+ => s_and_saveexec_b32 \1, -1
; fault: lanes that were off on entry run the shader too

define amdgpu_cs_chain void @f(ptr inreg %callee, i32 inreg %mask, i32 %a) {
entry:
  %was_on = call i1 @llvm.amdgcn.init.whole.wave()
  br i1 %was_on, label %shader, label %tail
shader:
  %product = mul i32 %a, %a
  br label %tail
tail:
  %value = phi i32 [ %a, %entry ], [ %product, %shader ]
  call void (ptr, i32, i32, i32, i32, ...) @llvm.amdgcn.cs.chain(ptr %callee, i32 %mask, i32 inreg 0, i32 %value, i32 0)
  unreachable
}
