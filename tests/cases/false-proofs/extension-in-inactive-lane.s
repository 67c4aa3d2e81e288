  .text
  .globl f
  .p2align 2
  .type f,@function
f:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  v_readlane_b32 s4, v0, 63
  s_lshr_b32 s4, s4, 8
  v_mov_b32 v0, s4
  s_setpc_b64 s[30:31]
.Lfunc_end0:
  .size f, .Lfunc_end0-f
