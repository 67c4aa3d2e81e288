  .text
  .globl f
  .p2align 2
  .type f,@function
f:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  global_store_short v[0:1], v2, off
  s_waitcnt vmcnt(0) lgkmcnt(0)
  global_store_short_d16_hi v[0:1], v2, off offset:2
  s_waitcnt vmcnt(0) lgkmcnt(0)
  s_setpc_b64 s[30:31]
.Lfunc_end0:
  .size f, .Lfunc_end0-f
