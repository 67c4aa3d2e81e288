  .type f,@function
f:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  v_mov_b32 v0, 1
  .subsection 1
  v_mov_b32 v0, 2
  .subsection 0
  s_setpc_b64 s[30:31]
  .size f, .-f
