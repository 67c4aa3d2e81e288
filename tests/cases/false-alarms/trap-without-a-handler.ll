; about: With no trap handler, a trap ends the program.
; prove-with: llc-22 -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
define i32 @f(ptr addrspace(1) %p, i32 inreg %k) {
entry:
  %c = icmp eq i32 %k, 5
  br i1 %c, label %stop, label %go
stop:
  store volatile i32 1, ptr addrspace(1) %p
  call void @llvm.trap()
  unreachable
go:
  ret i32 0
}
