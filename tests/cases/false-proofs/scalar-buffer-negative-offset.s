  .type f,@function
f:
  s_buffer_load_b32 s0, s[0:3], s4 offset:-0x4
  s_wait_kmcnt 0x0
  .size f, .-f
