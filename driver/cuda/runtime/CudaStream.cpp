//===- CudaStream.cpp - Streams on a GPU ----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CudaStream.h"
#include "Commands.h"
#include "CudaMarker.h"

using namespace llvm;
using namespace zep::backend;

namespace zep::cuda {
namespace {

/// Returns how many of the \p Size bytes at \p Start lie in the allocation or
/// registered range that contains \p Start, or \p Size if there is none.
size_t bytesInRange(const void *Start, size_t Size) {
  uintptr_t Base = 0;
  size_t Length = 0;
  if (cuPointerGetAttribute.Raw(&Base, PointerAttribute::RangeStart, Start) !=
          Status::Success ||
      cuPointerGetAttribute.Raw(&Length, PointerAttribute::RangeSize, Start) !=
          Status::Success)
    return Size;
  return std::min(Size, Base + Length - reinterpret_cast<uintptr_t>(Start));
}

class CudaStream final : public Stream {
public:
  CudaStream(CudaDevice &Device, UniqueStream Handle)
      : Device(Device), Handle(std::move(Handle)) {}
  ~CudaStream() override {
    if (Printf)
      Device.Printf.release(*Printf);
    ContextScope Scope = Device.enter();
    GridCounter.reset();
  }

  Error launch(const Launch &Work) override;
  Error copy(void *To, const void *From, size_t Size) override;
  Error copyRect(const RectCopy &Rect) override;
  Error fill(void *To, ArrayRef<uint8_t> Pattern, size_t Size) override;
  Error hint(Hint What, const void *Start, size_t Size,
             backend::Device &Subject) override;

  Error record(Marker &Point, function_ref<Error()> Submit) override {
    ContextScope Scope = Device.enter();
    return static_cast<CudaMarker &>(Point).record(Handle.get(), Watch, Submit);
  }
  Error waitFor(Marker &Point) override {
    ContextScope Scope = Device.enter();
    return static_cast<CudaMarker &>(Point).makeStreamWait(forAppending());
  }
  Expected<bool> isIdle() override {
    return Device.isDone(cuStreamQuery, Handle.get());
  }
  Error synchronize() override {
    return Device.isDone(cuStreamSynchronize, Handle.get()).takeError();
  }
  /// Returns the stream for a command, and tells the stopwatch of that command.
  CUstream forAppending() {
    Watch.interrupt();
    return Handle.get();
  }

private:
  Error clearGridCounter();

  CudaDevice &Device;
  UniqueStream Handle;
  Stopwatch Watch{Device, Handle.get()};
  /// Made at the first launch whose groups have a barrier.
  UniqueMemory GridCounter;
  /// Borrowed at the first launch that prints.
  PrintfPool::Buffer *Printf = nullptr;
  LaunchDescriber Launches;
};

Error CudaStream::clearGridCounter() {
  if (!GridCounter) {
    void *Made = nullptr;
    if (Error E = cuMemAlloc(&Made, sizeof(uint64_t)))
      return E;
    GridCounter.reset(Made);
  }
  return cuMemsetD8Async(GridCounter.get(), 0, sizeof(uint64_t),
                         forAppending());
}

Error CudaStream::launch(const Launch &Work) {
  const auto &Kernel = static_cast<const CudaKernel &>(*Work.Code);
  ContextScope Scope = Device.enter();
  if (Kernel.Info.UsesPrintf && !Printf)
    if (Error E = Device.Printf.acquire().moveInto(Printf))
      return E;
  if (Kernel.Info.SynchronizesGroups)
    if (Error E = clearGridCounter())
      return E;

  auto [Function, Groups, Size, SharedBytes, Parameters, Extra] =
      Launches.describe(Work, Printf ? &Printf->Header : nullptr,
                        GridCounter.get());
  if (Error E = Work.IsCooperative
                    ? cuLaunchCooperativeKernel(Function, Groups[0], Groups[1],
                                                Groups[2], Size[0], Size[1],
                                                Size[2], SharedBytes,
                                                forAppending(), Parameters)
                    : cuLaunchKernel(Function, Groups[0], Groups[1], Groups[2],
                                     Size[0], Size[1], Size[2], SharedBytes,
                                     forAppending(), Parameters, Extra))
    return E;
  if (!Kernel.Info.UsesPrintf)
    return Error::success();
  // The text is printed as part of the stream, so it is out before any wait for
  // the kernel returns.
  return cuLaunchHostFunc(
      forAppending(),
      [](void *Buffer) { static_cast<PrintfPool::Buffer *>(Buffer)->flush(); },
      Printf);
}

Error CudaStream::copy(void *To, const void *From, size_t Size) {
  ContextScope Scope = Device.enter();
  Status Result = cuMemcpyAsync.Raw(To, From, Size, forAppending());
  if (Result != Status::InvalidValue)
    return cuMemcpyAsync.check(Result);

  // CUDA refuses a range that starts in registered pages and ends outside them.
  // That happens when a buffer shares its first page with a registered buffer.
  // Such a range is copied in two parts.
  size_t Head = bytesInRange(To, bytesInRange(From, Size));
  if (Head == 0 || Head == Size)
    return cuMemcpyAsync.check(Result);
  if (Error E = copy(To, From, Head))
    return E;
  return copy(static_cast<char *>(To) + Head,
              static_cast<const char *>(From) + Head, Size - Head);
}

Error CudaStream::copyRect(const RectCopy &Rect) {
  const auto &[To, From, Width, Height, Depth] = Rect;
  ContextScope Scope = Device.enter();

  // CUDA takes the slice pitch as a number of rows. With any other pitch, each
  // slice is copied by itself.
  auto HasWholeRows = [&](const RectCopy::End &Side) {
    return Side.SlicePitch % Side.RowPitch == 0 &&
           Side.SlicePitch / Side.RowPitch >= Height;
  };
  size_t Step = HasWholeRows(To) && HasWholeRows(From) ? Depth : 1;
  for (size_t First = 0; First < Depth; First += Step) {
    auto Describe = [&](const RectCopy::End &Side) {
      return BoxCopy::Side{
          .Address = Side.getRow(0, First),
          .RowPitch = Side.RowPitch,
          .RowsPerSlice = Step > 1 ? Side.SlicePitch / Side.RowPitch : Height};
    };
    BoxCopy Copy{Describe(From), Describe(To), Width, Height, Step};
    Status Result = cuMemcpy3DAsync.Raw(&Copy, forAppending());
    if (Result != Status::InvalidValue) {
      if (Error E = cuMemcpy3DAsync.check(Result))
        return E;
      continue;
    }
    // CUDA refuses a pitch above 2 GiB, and memory that is only partly
    // registered. Such a box is copied row by row.
    for (size_t Slice = First; Slice < First + Step; ++Slice)
      for (size_t Row = 0; Row < Height; ++Row)
        if (Error E =
                copy(To.getRow(Row, Slice), From.getRow(Row, Slice), Width))
          return E;
  }
  return Error::success();
}

Error CudaStream::fill(void *To, ArrayRef<uint8_t> Pattern, size_t Size) {
  ContextScope Scope = Device.enter();
  std::optional<Memset> Fill = asMemset(To, Pattern, Size);
  if (!Fill)
    return Device.Filler.launch(forAppending(), To, Pattern, Size);
  return Fill->ElementSize == 1
             ? cuMemsetD8Async(To, Fill->Value, Fill->Count, forAppending())
             : cuMemsetD32Async(To, Fill->Value, Fill->Count, forAppending());
}

Error CudaStream::hint(Hint What, const void *Start, size_t Size,
                       backend::Device &Subject) {
  ContextScope Scope = Device.enter();
  CUdevice Place = What == Hint::PreferHost
                       ? HostAsDevice
                       : static_cast<CudaDevice &>(Subject).handle();
  // Where managed memory does not move page by page, as under Windows, CUDA
  // refuses the device, and the hint is dropped.
  auto Give = [&](const auto &Call, auto... Rest) {
    Status Result = Call.Raw(Start, Size, Rest...);
    return Result == Status::InvalidDevice ? Error::success()
                                           : Call.check(Result);
  };
  switch (What) {
  case Hint::Prefetch:
    return Give(cuMemPrefetchAsync, Place, forAppending());
  case Hint::SetReadMostly:
    return Give(cuMemAdvise, Advice::SetReadMostly, Place);
  case Hint::ClearReadMostly:
    return Give(cuMemAdvise, Advice::UnsetReadMostly, Place);
  case Hint::PreferDevice:
  case Hint::PreferHost:
    return Give(cuMemAdvise, Advice::SetPreferredLocation, Place);
  case Hint::ClearPreference:
    return Give(cuMemAdvise, Advice::UnsetPreferredLocation, Place);
  }
  llvm_unreachable("unknown hint");
}

} // namespace

Expected<std::unique_ptr<Stream>> createStreamOn(CudaDevice &Device) {
  ContextScope Scope = Device.enter();
  Expected<UniqueStream> Handle = createCudaStream();
  if (!Handle)
    return Handle.takeError();
  return std::make_unique<CudaStream>(Device, std::move(*Handle));
}

CUstream getHandle(Stream &Own) {
  return static_cast<CudaStream &>(Own).forAppending();
}

} // namespace zep::cuda
