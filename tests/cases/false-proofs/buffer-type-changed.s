  .type f,@function
f:
  s_bitset1_b32 s3, 31
  s_nop 4
  buffer_load_dword v0, v0, s[0:3], 0 offen
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  .size f, .-f
