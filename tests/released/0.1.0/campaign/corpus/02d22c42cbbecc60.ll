; flags: -mtriple=amdgcn-amd-amdhsa -O2 -mcpu=gfx900
; compiler: LLVM 22.1.8, 149679336 bytes, features 1
; features: 14a8 3735 9765 a1eb 1394d 16f55 1b999 1d1f6 26e28 2c266 2d3ed 2d957 2f982 31043 3681b
define double @f(double %a, double %b) {
  %difference = fsub double %a, %b
  %r = call double @llvm.fabs.f64(double %difference)
  ret double %r
}

declare double @llvm.fabs.f64(double)
