; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030 < %s | FileCheck %s
; END.

; FIXME: fptrunc.round f16 does not preserve mode. The checks record the wrong code.
; input     %a    float  0x00000000  0.0
; expected  mode  i32    0x000003f0  1008
; actual    mode  i32    0x000003f4  1012

; CHECK: f:
; CHECK: s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK: s_setreg_imm32_b32 hwreg(HW_REG_MODE, 2, 1), 1
; CHECK: v_cvt_f16_f32_e32 v0, v0
; CHECK: s_setpc_b64 s[30:31]
define half @f(float %a) {
  %v0 = call half @llvm.fptrunc.round.f16.f32(float %a, metadata !"round.upward")
  ret half %v0
}

declare half @llvm.fptrunc.round.f16.f32(float, metadata)
