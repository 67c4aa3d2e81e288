  .type f,@function
f:
  exp pos0 v0, off, off, off done
  exp pos0 v0, off, off, off done
  s_endpgm
  .size f, .-f
