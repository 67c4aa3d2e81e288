  .type f,@function
f:
  s_mov_b64 exec, -1
  .size f, .-f
