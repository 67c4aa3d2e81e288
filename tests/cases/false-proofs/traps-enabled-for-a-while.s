  .text
  .globl f
  .p2align 2
  .type f,@function
f:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 12, 7), 127
  s_nop 3
  v_add_f32_e32 v0, v0, v1
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 12, 7), 0
  s_nop 3
  s_setpc_b64 s[30:31]
.Lfunc_end0:
  .size f, .Lfunc_end0-f
