//===- FillKernel.cpp - Fills that cuMemset cannot do ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FillKernel.h"
#include "Backend.h"

namespace zep::cuda {
namespace {

constexpr size_t ChunkSize = 16, Period = 128;
static_assert(Period == backend::MaxFillPattern);

// The kernel is written in PTX, so that a fill does not need the compiler. A
// thread stores one aligned chunk, byte by byte if the range ends inside it.
// The byte at address A becomes Pattern[A % Period].
constexpr char Source[] = R"(
.version 7.8
.target sm_70
.address_size 64

.visible .entry fill(.param .u64 Begin, .param .u64 End,
                     .param .align 16 .b8 Pattern[128]) {
  .reg .pred %p;
  .reg .b16 %byte;
  .reg .b32 %group, %size, %item;
  .reg .b64 %begin, %end, %at, %stop, %from, %t, %low, %high;

  ld.param.u64 %begin, [Begin];
  ld.param.u64 %end, [End];
  mov.u32 %group, %ctaid.x;
  mov.u32 %size, %ntid.x;
  mov.u32 %item, %tid.x;
  cvt.u64.u32 %t, %item;
  mad.wide.u32 %t, %group, %size, %t;
  and.b64 %at, %begin, -16;
  mad.lo.u64 %at, %t, 16, %at;
  add.u64 %stop, %at, 16;
  max.u64 %at, %at, %begin;
  min.u64 %stop, %stop, %end;

  mov.u64 %from, Pattern;
  and.b64 %t, %at, 127;
  add.u64 %from, %from, %t;
  sub.u64 %t, %stop, %at;
  setp.ne.u64 %p, %t, 16;
  @%p bra Bytes;
  ld.param.u64 %low, [%from];
  ld.param.u64 %high, [%from + 8];
  st.global.v2.u64 [%at], {%low, %high};
  ret;

Bytes:
  setp.ge.u64 %p, %at, %stop;
  @%p ret;
  ld.param.u8 %byte, [%from];
  st.global.u8 [%at], %byte;
  add.u64 %at, %at, 1;
  add.u64 %from, %from, 1;
  bra Bytes;
}
)";

} // namespace

Error FillKernel::load() {
  offload::ScopedLock Lock(Mutex);
  if (!Module)
    if (Error E = loadPTX(Source).moveInto(Module))
      return E;
  CUfunction Found = nullptr;
  if (Error E = cuModuleGetFunction(&Found, Module.get(), "fill"))
    return E;
  Function = Found;
  return Error::success();
}

Error FillKernel::launch(CUstream Stream, void *To,
                         llvm::ArrayRef<uint8_t> Pattern, size_t Size) {
  if (!Function)
    if (Error E = load())
      return E;

  auto Begin = reinterpret_cast<uintptr_t>(To);
  uintptr_t End = Begin + Size;
  uint8_t Rotated[Period];
  for (size_t I = 0; I < Period; ++I)
    Rotated[(Begin + I) % Period] = Pattern[I & (Pattern.size() - 1)];

  constexpr unsigned GroupSize = 256;
  unsigned Groups =
      llvm::divideCeil(Begin % ChunkSize + Size, ChunkSize * GroupSize);
  const void *Arguments[] = {&Begin, &End, Rotated};
  return cuLaunchKernel(Function, Groups, 1, 1, GroupSize, 1, 1, 0, Stream,
                        Arguments, nullptr);
}

} // namespace zep::cuda
