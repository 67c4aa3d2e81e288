; wrong-with: llc-20 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950
; wrong-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950
; cause: the conversion writes one byte of a register that was never given %old
; why: the CDNA 4 guide says that the other bits of the destination are preserved

define i32 @f(i32 %old, <2 x half> %x, i32 %seed, float %scale) {
  %r = call i32 @llvm.amdgcn.cvt.scalef32.sr.pk.fp4.f16(i32 %old, <2 x half> %x, i32 %seed, float %scale, i32 1)
  ret i32 %r
}
declare i32 @llvm.amdgcn.cvt.scalef32.sr.pk.fp4.f16(i32, <2 x half>, i32, float, i32)
