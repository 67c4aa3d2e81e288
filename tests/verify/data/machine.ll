; Functions that exercise the calling conventions, memory instructions and control flow. The backend compiles them all rightly.

@table = internal addrspace(4) constant [4 x i32] [i32 3, i32 1, i32 4, i32 15]
@counter = external addrspace(1) global i32
@shared = internal addrspace(3) global [1024 x i32] poison

define signext i8 @extends(i8 zeroext %a, i1 %b, i16 inreg %c) {
  %narrow = trunc i16 %c to i8
  %r = select i1 %b, i8 %a, i8 %narrow
  ret i8 %r
}

define <3 x half> @halves(<3 x half> %a, half %b) {
  %r = insertelement <3 x half> %a, half %b, i32 1
  ret <3 x half> %r
}

define i32 @on_stack(<31 x i32> %unused, i32 %a, ptr addrspace(5) byval(i32) %p) {
  %b = load i32, ptr addrspace(5) %p
  %r = sub i32 %a, %b
  ret i32 %r
}

define [33 x i32] @big_result(i32 %a) {
  %r = insertvalue [33 x i32] zeroinitializer, i32 %a, 32
  ret [33 x i32] %r
}

define i32 @helper(i32 %a) noinline {
  %r = mul i32 %a, 7
  ret i32 %r
}

define i32 @calls(i32 %a, i32 %b) {
  %x = call i32 @helper(i32 %a)
  %r = add i32 %x, %b
  ret i32 %r
}

define i32 @tail_calls(i32 %a) {
  %r = tail call i32 @helper(i32 %a)
  ret i32 %r
}

define i32 @loops(i32 %a) {
entry:
  %n = and i32 %a, 15
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 1, %entry ], [ %more, %loop ]
  %more = mul i32 %sum, 3
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret i32 %more
}

define i32 @symbols(i32 %a) {
  %i = and i32 %a, 3
  %p = getelementptr i32, ptr addrspace(4) @table, i32 %i
  %x = load i32, ptr addrspace(4) %p
  %y = load i32, ptr addrspace(1) @counter
  %r = add i32 %x, %y
  ret i32 %r
}

define i32 @indexes(<16 x i32> %v, i32 inreg %a, i32 %x) {
  %i = and i32 %a, 15
  %j = xor i32 %i, 1
  %w = insertelement <16 x i32> %v, i32 %x, i32 %i
  %r = extractelement <16 x i32> %w, i32 %j
  ret i32 %r
}

define i32 @private_array(i32 %a, i32 %x) {
  %array = alloca [4 x i32], addrspace(5)
  %i = and i32 %a, 3
  %p = getelementptr i32, ptr addrspace(5) %array, i32 %i
  store volatile i32 %x, ptr addrspace(5) %p
  %r = load volatile i32, ptr addrspace(5) %p
  ret i32 %r
}

define i16 @small_accesses(ptr addrspace(1) %p, ptr addrspace(3) %q, <2 x i16> %v) {
  %high = extractelement <2 x i16> %v, i32 1
  store i16 %high, ptr addrspace(3) %q
  %byte = load i8, ptr addrspace(1) %p
  %r = sext i8 %byte to i16
  ret i16 %r
}

define i32 @atomics(ptr addrspace(1) %p, ptr addrspace(3) %q, i32 %a) {
  %old = atomicrmw umax ptr addrspace(1) %p, i32 %a syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !{}
  %pair = cmpxchg ptr addrspace(3) %q, i32 %a, i32 %old monotonic monotonic
  %r = extractvalue { i32, i1 } %pair, 0
  ret i32 %r
}

define i8 @byte_atomic(ptr addrspace(3) %p, i8 %a) {
  %r = atomicrmw add ptr addrspace(3) %p, i8 %a monotonic
  ret i8 %r
}

define i32 @buffers(ptr addrspace(8) inreg %buffer, i32 %offset) {
  %further = add i32 %offset, 12
  %r = call i32 @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %buffer, i32 %further, i32 0, i32 0)
  ret i32 %r
}

define i32 @crosses_lanes(i32 %a) {
  %x = call i32 @llvm.amdgcn.ds.swizzle(i32 %a, i32 1055)
  %r = call i32 @llvm.amdgcn.readfirstlane(i32 %x)
  ret i32 %r
}

define void @copies_texel(<8 x i32> inreg %image, i32 %x, i32 %y) {
  %texel = call <2 x float> @llvm.amdgcn.image.load.2d(i32 5, i32 %x, i32 %y, <8 x i32> %image, i32 0, i32 0)
  call void @llvm.amdgcn.image.store.1d(<2 x float> %texel, i32 3, i32 %x, <8 x i32> %image, i32 0, i32 0)
  ret void
}

define void @exports(float %a, float %b) {
  call void @llvm.amdgcn.exp(i32 12, i32 5, float %a, float poison, float %b, float poison, i1 true, i1 false)
  ret void
}

define amdgpu_kernel void @kernel(i8 %a, ptr addrspace(1) %out, <2 x i16> %b, float %c) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.y()
  %slot = getelementptr i32, ptr addrspace(3) @shared, i32 %item
  store volatile i32 %group, ptr addrspace(3) %slot
  %back = load volatile i32, ptr addrspace(3) %slot
  %wide = sext i8 %a to i32
  %packed = bitcast <2 x i16> %b to i32
  %square = fmul float %c, %c
  %bits = bitcast float %square to i32
  %x = add i32 %wide, %packed
  %y = xor i32 %x, %back
  %pair = insertelement <2 x i32> zeroinitializer, i32 %y, i32 0
  %r = insertelement <2 x i32> %pair, i32 %bits, i32 1
  %p = getelementptr <2 x i32>, ptr addrspace(1) %out, i32 %item
  store <2 x i32> %r, ptr addrspace(1) %p
  ret void
}
