  .type f,@function
f:
  s_wait_loadcnt_dscnt 0x0
  s_wait_expcnt 0x0
  s_wait_samplecnt 0x0
  s_wait_bvhcnt 0x0
  s_wait_kmcnt 0x0
  s_mov_b32 ttmp9, 0
  s_setpc_b64 s[30:31]
  .size f, .-f
