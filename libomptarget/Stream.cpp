//===- Stream.cpp - The commands of one construct -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Stream.h"

#include "llvm/Support/MathExtras.h"

#include <cstring>

using namespace llvm;

namespace omptarget {

Stream::~Stream() {
  // Still busy only after an error, which the caller has.
  consumeError(wait());
  if (Borrowed.Handle)
    Target.returnQueue(std::move(Borrowed));
}

template <typename Fn> Error Stream::submit(Fn Command) {
  if (!Borrowed.Handle && !Target.isHost())
    if (Error Err = Target.takeQueue().moveInto(Borrowed))
      return Err;
  Busy = !Target.isHost();
  return check(Command(Borrowed.Handle.get()));
}

Error Stream::wait() {
  if (!std::exchange(Busy, false))
    return Error::success();
  Error Err = check(olSyncQueue(Borrowed.Handle.get()));
  // A queue that has failed stays so.
  if (Err)
    Borrowed = {};
  return Err;
}

Error Stream::copyIn(char *To, const void *From, size_t Size) {
  if (Target.isHost()) {
    std::memmove(To, From, Size);
    return Error::success();
  }
  return submit([&](ol_queue_handle_t On) {
    return olMemcpy(On, To, Target.Handle, From, Target.Host, Size);
  });
}

Error Stream::copyOut(void *To, const char *From, size_t Size) {
  if (Target.isHost()) {
    std::memmove(To, From, Size);
    return Error::success();
  }
  return submit([&](ol_queue_handle_t On) {
    return olMemcpy(On, To, Target.Host, From, Target.Handle, Size);
  });
}

Error Stream::copyStrided(Place To, Place From, size_t RowBytes,
                          ArrayRef<Repeat> Levels) {
  while (!Levels.empty() &&
         (Levels.back().Count == 1 || (Levels.back().ToPitch == RowBytes &&
                                       Levels.back().FromPitch == RowBytes)))
    RowBytes *= Levels.consume_back().Count;

  // Slices that interleave are no rectangle.
  auto Spans = [](const Repeat &Outer, const Repeat &Inner) {
    return Outer.ToPitch >= Inner.Count * Inner.ToPitch &&
           Outer.FromPitch >= Inner.Count * Inner.FromPitch;
  };
  if (Levels.size() > 2 ||
      (Levels.size() == 2 && !Spans(Levels[0], Levels[1]))) {
    for (size_t I = 0; I < Levels[0].Count; ++I)
      if (Error Err =
              copyStrided({To.Address + I * Levels[0].ToPitch, To.Device},
                          {From.Address + I * Levels[0].FromPitch, From.Device},
                          RowBytes, Levels.drop_front()))
        return Err;
    return Error::success();
  }

  Repeat Rows = Levels.empty() ? Repeat{1, 0, 0} : Levels.back();
  Repeat Slices = Levels.size() < 2 ? Repeat{1, 0, 0} : Levels.front();
  olx_rect_t ToRect{sizeof(ToRect), To.Address, To.Device, Rows.ToPitch,
                    Slices.ToPitch};
  olx_rect_t FromRect{sizeof(FromRect), From.Address, From.Device,
                      Rows.FromPitch, Slices.FromPitch};
  return submit([&](ol_queue_handle_t On) {
    return olxMemcpyRect(On, &ToRect, &FromRect, RowBytes, Rows.Count,
                         Slices.Count);
  });
}

Error Stream::fill(void *To, char Byte, size_t Size) {
  return submit(
      [&](ol_queue_handle_t On) { return olMemFill(On, To, 1, &Byte, Size); });
}

Error Stream::launch(ol_symbol_handle_t Kernel, ArrayRef<char *> Arguments,
                     const ol_kernel_launch_size_args_t &Shape) {
  return submit([&](ol_queue_handle_t On) {
    return olLaunchKernel(On, Target.Handle, Kernel, Arguments.data(),
                          Arguments.size() * sizeof(char *), &Shape);
  });
}

Expected<char *> Stream::getScratch(size_t Size, size_t ZeroedSize) {
  if (!Borrowed.Handle)
    if (Error Err = Target.takeQueue().moveInto(Borrowed))
      return Err;
  if (Borrowed.ScratchSize < Size) {
    Size = PowerOf2Ceil(Size);
    if (Error Err = Target.allocate(Size).moveInto(Borrowed.Scratch))
      return Err;
    if (Error Err = fill(Borrowed.Scratch.get(), 0, ZeroedSize))
      return Err;
    Borrowed.ScratchSize = Size;
  }
  return Borrowed.Scratch.get();
}

} // namespace omptarget
