; about: Each lane makes its own choice of a frozen value, and so gets another ballot.
; unproved-asm-with: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030
define {i32, i32} @f(i32 %x, i32 %a, i32 %b)  {
  %v = freeze i32 poison
  %c = icmp eq i32 %v, 0
  %p = icmp eq i32 %a, 0
  %q = icmp eq i32 %b, 0
  %s = select i1 %c, i1 %p, i1 %q
  %r = call i32 @llvm.amdgcn.ballot.i32(i1 %s)
  %u = insertvalue {i32, i32} poison, i32 %v, 0
  %w = insertvalue {i32, i32} %u, i32 %r, 1
  ret {i32, i32} %w
}
