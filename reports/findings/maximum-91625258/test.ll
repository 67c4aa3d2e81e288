; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 -global-isel < %s | FileCheck %s
; END.

; FIXME: GlobalISel: maxnum f32 + maximum loses a NaN. The checks record the wrong code.
; input     %a      float  0x00000000  0.0
;           %b      float  0xffff0000  -nan
; expected  result  float  0x7fc00000  nan
; actual    result  float  0x7f7fffff  3.4028235e+38

; CHECK: f:
; CHECK: s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK: v_max_f32_e32 v0, v0, v0
; CHECK: v_max_f32_e32 v0, 0x7f7fffff, v0
; CHECK: v_max_f32_e32 v0, v0, v1
; CHECK: s_setpc_b64 s[30:31]
define float @f(float %a, float %b) {
  %v0 = call float @llvm.maxnum.f32(float %a, float 0x47EFFFFFE0000000)
  %v1 = call float @llvm.maximum.f32(float %v0, float %b)
  ret float %v1
}

declare float @llvm.maxnum.f32(float, float)

declare float @llvm.maximum.f32(float, float)
