  .type f,@function
f:
  s_endpgm
  .size f, .-f
