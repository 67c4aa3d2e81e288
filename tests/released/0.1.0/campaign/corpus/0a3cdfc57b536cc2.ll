; flags: -mtriple=amdgcn-amd-amdhsa -O2 -mcpu=gfx900
; compiler: LLVM 22.1.8, 149679336 bytes, features 1
; features: 25d9 4b89 5ced 87bc e33f 1d7f3 2092b 2a9ba 2bb1a 36742 3900a
define i32 @f(i32 %a) {
  %r = call i32 @llvm.bswap.i32(i32 %a)
  ret i32 %r
}

declare i32 @llvm.bswap.i32(i32)
