; The semantics 776 fence group and global memory, 264 only group memory, and
; 520 only global memory.
; RUN: offload-opt -passes=omp-trim-barriers -S < %s | FileCheck %s

@tile = internal addrspace(3) global i32 undef
@main_only_kernel_environment = constant i8 0
declare void @__spirv_ControlBarrier(i32, i32, i32)
declare i64 @__spirv_BuiltInLocalInvocationId(i32) memory(none)
declare void @__omp_rt_yield()

; CHECK-LABEL: @needless(
; CHECK-NOT: ControlBarrier
; CHECK: load i32, ptr %in
; CHECK-NEXT: ControlBarrier(i32 2, i32 2, i32 264){{$}}
; CHECK-NEXT: ret void
define spir_kernel void @needless(ptr %in) {
  store i32 0, ptr addrspace(3) @tile
  call void @__spirv_ControlBarrier(i32 2, i32 2, i32 776), !omp.optional !{}
  load i32, ptr %in
  call void @__spirv_ControlBarrier(i32 2, i32 2, i32 776)
  ret void
}

; The read of %in has ended once its value is in the tile.
; CHECK-LABEL: @tiled(
; CHECK: ControlBarrier(i32 2, i32 2, i32 264)
define spir_kernel void @tiled(ptr %in, ptr %out) {
  %own = load i32, ptr %in
  store i32 %own, ptr addrspace(3) @tile
  call void @__spirv_ControlBarrier(i32 2, i32 2, i32 776), !omp.optional !{}
  %other = load i32, ptr addrspace(3) @tile
  store i32 %other, ptr %out
  ret void
}

; CHECK-LABEL: @overwrites(
; CHECK: ControlBarrier(i32 2, i32 2, i32 520)
define spir_kernel void @overwrites(ptr %in, ptr %out) {
  %own = load i32, ptr %in
  call void @__spirv_ControlBarrier(i32 2, i32 2, i32 776), !omp.optional !{}
  store i32 %own, ptr %out
  ret void
}

; One of two barriers must carry the write.
; CHECK-LABEL: @communicates(
; CHECK: ControlBarrier(i32 2, i32 2, i32 264)
; CHECK-NEXT: ControlBarrier(i32 2, i32 2, i32 520)
define spir_kernel void @communicates(ptr %in, ptr %out) {
  store i32 1, ptr %out
  call void @__spirv_ControlBarrier(i32 2, i32 2, i32 776)
  call void @__spirv_ControlBarrier(i32 2, i32 2, i32 776)
  load i32, ptr %in
  ret void
}

; A pointer from memory may point anywhere.
; CHECK-LABEL: @unknown(
; CHECK: ControlBarrier(i32 2, i32 2, i32 776)
define spir_kernel void @unknown(ptr %in) {
  %pointer = load ptr, ptr %in
  store i32 1, ptr %pointer
  call void @__spirv_ControlBarrier(i32 2, i32 2, i32 776), !omp.optional !{}
  load i32, ptr %pointer
  ret void
}

; CHECK-LABEL: @main_only(
; CHECK-NOT: ControlBarrier
; CHECK: ret void
define spir_kernel void @main_only() {
  %id = call i64 @__spirv_BuiltInLocalInvocationId(i32 0)
  %main = icmp eq i64 %id, 0
  br i1 %main, label %write, label %meet
write:
  store i32 1, ptr addrspace(3) @tile
  br label %meet
meet:
  call void @__spirv_ControlBarrier(i32 2, i32 2, i32 776), !omp.optional !{}
  br i1 %main, label %read, label %end
read:
  load i32, ptr addrspace(3) @tile
  br label %end
end:
  ret void
}

; CHECK-LABEL: @iterates(
; CHECK: store i32 %i, ptr %out
; CHECK-NOT: ControlBarrier
; CHECK: br i1 %more, label %[[AGAIN:.*]], label %end
; CHECK: [[AGAIN]]:
; CHECK-NEXT: ControlBarrier(i32 2, i32 2, i32 520)
define spir_kernel void @iterates(ptr %out, i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  store i32 %i, ptr %out
  call void @__spirv_ControlBarrier(i32 2, i32 2, i32 776), !omp.optional !{}
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %end
end:
  ret void
}

; The barriers of this kernel will be merged.
; CHECK-LABEL: @yields(
; CHECK: ControlBarrier(i32 2, i32 2, i32 776)
define spir_kernel void @yields() {
  call void @__spirv_ControlBarrier(i32 2, i32 2, i32 776)
  call void @__omp_rt_yield()
  ret void
}
