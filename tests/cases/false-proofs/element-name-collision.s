  .type f,@function
f:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  s_nop 0
  s_setpc_b64 s[30:31]
  .size f, .-f
