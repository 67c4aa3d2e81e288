; prove-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; refute-edit-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; edit: s_and_saveexec_b64 (s.[0-9:]+.), vcc => s_mov_b64 \1, exec
; fault: lanes that skip the call in the source make it

declare hidden void @g()

define void @f(i32 %a) {
entry:
  %c = icmp eq i32 %a, 0
  br i1 %c, label %then, label %end
then:
  call void @g()
  br label %end
end:
  ret void
}
