; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1010 < %s | FileCheck %s
; END.

; FIXME: load f16 compiles to code with undefined behaviour: an access that is less aligned than its instruction needs. The checks record the wrong code.
; input     %a             ptr addrspace(1)  0x0000000000000007  7
;           memory at 0x7  half              0x0000              0.0
; expected  behaviour                        defined
; actual    behaviour                        undefined

; CHECK: f:
; CHECK: s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK: global_load_ushort v0, v[0:1], off glc dlc
; CHECK: s_waitcnt vmcnt(0)
; CHECK: s_setpc_b64 s[30:31]
define half @f(ptr addrspace(1) %a) {
  %v0 = load volatile half, ptr addrspace(1) %a, align 1
  ret half %v0
}
