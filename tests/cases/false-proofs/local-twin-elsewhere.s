  .text
  .globl f
  .p2align 2
  .type f,@function
f:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  v_ashrrev_i32_e32 v1, 31, v0
  v_lshlrev_b64 v[0:1], 2, v[0:1]
  s_getpc_b64 s[4:5]
  s_add_u32 s4, s4, t$local@rel32@lo+4
  s_addc_u32 s5, s5, t$local@rel32@hi+12
  v_mov_b32_e32 v2, s5
  v_add_co_u32_e32 v0, vcc, s4, v0
  v_addc_co_u32_e32 v1, vcc, v2, v1, vcc
  global_load_dword v0, v[0:1], off
  s_waitcnt vmcnt(0)
  s_setpc_b64 s[30:31]
.Lfunc_end0:
  .size f, .Lfunc_end0-f
  .hidden t
  .type t,@object
  .data
  .globl t
  .p2align 4, 0x0
t:
  .long 1
t$local:
  .long 2
  .long 3
  .long 4
  .size t, 16
