; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s | FileCheck %s
; END.

; FIXME: atomicrmw i32 + load + store breaks the rule scalar-load-after-store: s_load_dword does the load through the scalar cache. The checks record the wrong code.

; CHECK: f:
; CHECK: s_getpc_b64 s[0:1]
; CHECK: s_add_u32 s0, s0, lock@gotpcrel32@lo+4
; CHECK: s_addc_u32 s1, s1, lock@gotpcrel32@hi+12
; CHECK: s_load_dwordx2 s[0:1], s[0:1], 0x0
; CHECK: v_mov_b32_e32 v0, 0
; CHECK: v_mov_b32_e32 v1, 1
; CHECK: s_waitcnt lgkmcnt(0)
; CHECK: global_atomic_swap v0, v1, s[0:1]
; CHECK: s_waitcnt vmcnt(0)
; CHECK: buffer_wbinvl1_vol
; CHECK: s_getpc_b64 s[0:1]
; CHECK: s_add_u32 s0, s0, counter@gotpcrel32@lo+4
; CHECK: s_addc_u32 s1, s1, counter@gotpcrel32@hi+12
; CHECK: s_load_dwordx2 s[0:1], s[0:1], 0x0
; CHECK: s_waitcnt lgkmcnt(0)
; CHECK: s_load_dword s4, s[0:1], 0x0
; CHECK: s_load_dwordx2 s[2:3], s[8:9], 0x0
; CHECK: s_waitcnt lgkmcnt(0)
; CHECK: v_mov_b32_e32 v1, s4
; CHECK: global_store_dword v0, v1, s[2:3]
; CHECK: s_endpgm
@lock = addrspace(1) global i32 0
@counter = addrspace(1) global i32 0

define amdgpu_kernel void @f(ptr addrspace(1) %a) {
  %v0 = atomicrmw xchg ptr addrspace(1) @lock, i32 1 syncscope("agent") acquire, align 4
  %v1 = load i32, ptr addrspace(1) @counter, align 4
  store i32 %v1, ptr addrspace(1) %a, align 4
  ret void
}
