; flags: -mtriple=amdgcn-amd-amdhsa -O2 -mcpu=gfx900
; compiler: LLVM 22.1.8, 149679336 bytes, features 1
; features: 10bba 169c2 18bf5 1abe4 1efce 25cf1 27d5e 28057 32d67 3b321
define <2 x half> @f(<2 x half> %a, <2 x half> %b) {
  %swapped = shufflevector <2 x half> %a, <2 x half> poison, <2 x i32> <i32 1, i32 0>
  %r = fmul <2 x half> %swapped, %b
  ret <2 x half> %r
}
