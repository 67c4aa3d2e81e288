  .type f,@function
f:
  s_nop 0
  s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
  global_store_b32 v[0:1], v2, off
  s_endpgm
  .size f, .-f
