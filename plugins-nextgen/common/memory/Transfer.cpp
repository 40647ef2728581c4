//===- Transfer.cpp - Copies and fills of any memory ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Transfer.h"

#include "DeviceMemory.h"

#include "llvm/Support/MathExtras.h"

#include <cstring>

using namespace llvm;

namespace offload {
namespace {

/// The size of the host buffer through which a relayed copy passes.
constexpr size_t RelaySize = size_t(4) << 20;
/// How many bytes of a pattern the host writes for a fill that uses copies.
constexpr size_t FillSeedSize = size_t(16) << 10;

/// The source or the destination of a copy.
struct CopyEnd {
  char *Ptr;
  /// The device that has this device or managed memory. Null for host memory.
  GenericDeviceTy *Owner;
  /// Whether it is ordinary host memory, which no driver has allocated.
  bool Pageable;
  bool Managed = false;
  /// The device that allocated this host memory, if any.
  GenericDeviceTy *Pinner = nullptr;

  /// Returns a part of the same memory. The part does not count as pageable, so
  /// that a piece of a staged copy is not staged again.
  CopyEnd at(char *Part) const { return {Part, Owner, false, Managed, Pinner}; }
};

bool canCopy(GenericDeviceTy &Device, const CopyEnd &To, const CopyEnd &From) {
  return all_of(ArrayRef{&To, &From}, [&](const CopyEnd *End) {
    if (!End->Owner)
      return !End->Pinner || Device.canUseHostMemoryOf(*End->Pinner);
    return End->Owner == &Device || Device.canAccess(*End->Owner, End->Managed);
  });
}

/// Returns the owner of one end if it can reach the other end too, or null.
GenericDeviceTy *findCopier(const CopyEnd &To, const CopyEnd &From) {
  for (GenericDeviceTy *Device : {To.Owner, From.Owner})
    if (Device && canCopy(*Device, To, From))
      return Device;
  return nullptr;
}

/// Finds out whose memory a range is. Memory that the runtime does not know is
/// taken to belong to \p Claimed.
Expected<CopyEnd> locate(const void *Ptr, size_t Size,
                         GenericDeviceTy &Claimed) {
  Expected<std::optional<Allocation>> Found =
      Claimed.getAllocations().findRange(Ptr, Size);
  if (!Found)
    return Found.takeError();
  GenericDeviceTy *Device = *Found ? (*Found)->Device : &Claimed;
  bool OnHost =
      Device->isHost() || (*Found && (*Found)->Kind == OL_ALLOC_TYPE_HOST);
  return CopyEnd{static_cast<char *>(const_cast<void *>(Ptr)),
                 OnHost ? nullptr : Device, Device->isHost(),
                 *Found && (*Found)->Kind == OL_ALLOC_TYPE_MANAGED,
                 OnHost && !Device->isHost() ? Device : nullptr};
}

/// Locates a rectangle. If it has one row or one slice, the user may have left
/// out a pitch, which this fills in.
Expected<CopyEnd> locate(const RectCopy &Rect, RectCopy::End &End,
                         GenericDeviceTy &Claimed) {
  if (Rect.Rows == 1)
    End.RowPitch = Rect.RowBytes;
  size_t Slice =
      SaturatingMultiplyAdd(Rect.Rows - 1, End.RowPitch, Rect.RowBytes);
  if (Rect.Slices == 1)
    End.SlicePitch = SaturatingMultiply(Rect.Rows, End.RowPitch);
  if (End.RowPitch < Rect.RowBytes || End.SlicePitch < Slice)
    return makeError(OL_ERRC_INVALID_SIZE,
                     "a pitch is less than the row or slice that it spans");
  return locate(End.Ptr, Rect.getExtent(End), Claimed);
}

/// Has freed memory of \p End's owner wait for the queues of \p User from now
/// on.
void noteUse(const CopyEnd &End, GenericDeviceTy &User) {
  if (End.Owner)
    End.Owner->addMemoryUsers(User.getMask());
}

Error makeOverlapError() {
  return makeError(OL_ERRC_INVALID_ARGUMENT,
                   "the source and the destination overlap");
}

bool shouldStage(GenericDeviceTy &Device, const CopyEnd &Host, size_t Size) {
  return Host.Pageable && Size <= Device.getMemory().getStagingLimit() &&
         !Device.getMemory().getHostRegistry().overlaps(Host.Ptr, Size);
}

/// Returns the pipeline that should make this copy, or null.
CopyPipeline *findPipeline(const CopyEnd &To, const CopyEnd &From,
                           size_t Size) {
  const auto &[Host, Other] =
      To.Pageable ? std::tie(To, From) : std::tie(From, To);
  CopyPipeline *Pipeline = Host.Pageable && Other.Owner
                               ? Other.Owner->getMemory().getPipeline()
                               : nullptr;
  return Pipeline && Pipeline->suits(Size) &&
                 !Other.Owner->getMemory().getHostRegistry().overlaps(Host.Ptr,
                                                                      Size)
             ? Pipeline
             : nullptr;
}

/// Whether \p Device's driver has to pin or stage these bytes of \p End.
bool isUnpinned(GenericDeviceTy &Device, const CopyEnd &End, size_t Size) {
  return End.Pageable &&
         !Device.getMemory().getHostRegistry().contains(End.Ptr, Size);
}

/// Enqueues a copy of which the queue's device can reach both ends.
Error enqueueCopy(GenericQueueTy &Queue, const CopyEnd &To, const CopyEnd &From,
                  size_t Size) {
  GenericDeviceTy &Device = Queue.getDevice();
  // Staging reads the source now, so no earlier command may still write it.
  bool StagesSource =
      To.Owner && !Queue.mayWriteHost() && shouldStage(Device, From, Size);
  bool StagesTarget = From.Owner && Queue.mayBeBusy() && !Queue.isShared() &&
                      shouldStage(Device, To, Size);
  if ((!StagesSource && !StagesTarget) || Queue.isRecording())
    return Queue.copy(To.Ptr, From.Ptr, Size,
                      {.Writes = !To.Owner,
                       .Pageable = isUnpinned(Device, To, Size) ||
                                   isUnpinned(Device, From, Size)});
  Expected<StagingBuffer> Staging =
      Device.getMemory().getManager().allocateStaging(Device, Size);
  if (!Staging)
    return Staging.takeError();
  if (StagesTarget)
    return Queue.readBack(To.Ptr, From.Ptr, Size, std::move(*Staging));
  std::memcpy(Staging->get(), From.Ptr, Size);
  char *Pinned = Staging->get();
  return Queue.copy(To.Ptr, Pinned, Size, {}, std::move(*Staging));
}

Error enqueueRect(GenericQueueTy &Queue, const RectCopy &Rect,
                  const CopyEnd &To, const CopyEnd &From) {
  GenericDeviceTy &Device = Queue.getDevice();
  return Queue.copyRect(
      Rect, isUnpinned(Device, To, Rect.getExtent(Rect.To)) ||
                isUnpinned(Device, From, Rect.getExtent(Rect.From)));
}

/// Copies through a staging buffer on the host, piece by piece.
Error relay(const CopyEnd &To, const CopyEnd &From, size_t Size);

/// Makes a copy by the best route, and waits for it.
Error copyNow(const CopyEnd &To, const CopyEnd &From, size_t Size) {
  if (!To.Owner && !From.Owner) {
    std::memcpy(To.Ptr, From.Ptr, Size);
    return Error::success();
  }
  if (CopyPipeline *Pipeline = findPipeline(To, From, Size))
    return Pipeline->copy(To.Ptr, From.Ptr, Size, /*ToDevice=*/From.Pageable);
  if (From.Owner && shouldStage(*From.Owner, To, Size))
    return relay(To, From, Size);
  if (GenericDeviceTy *Device = findCopier(To, From))
    return Device->getQueues().runNow([&](GenericQueueTy &Queue) {
      return enqueueCopy(Queue, To, From, Size);
    });
  return relay(To, From, Size);
}

Error relay(const CopyEnd &To, const CopyEnd &From, size_t Size) {
  assert((From.Owner || To.Owner) && "one end must be on a device");
  GenericDeviceTy &Device = From.Owner ? *From.Owner : *To.Owner;
  Expected<StagingBuffer> Staging =
      Device.getMemory().getManager().allocateStaging(
          Device, std::min(Size, RelaySize));
  if (!Staging)
    return Staging.takeError();
  CopyEnd Middle{Staging->get(), nullptr, false, false, &Device};
  for (size_t Done = 0; Done < Size; Done += RelaySize) {
    size_t Piece = std::min(Size - Done, RelaySize);
    if (Error Err = copyNow(Middle, From.at(From.Ptr + Done), Piece))
      return Err;
    if (Error Err = copyNow(To.at(To.Ptr + Done), Middle, Piece))
      return Err;
  }
  return Error::success();
}

/// Copies a box by the best route, and waits for it.
Error copyRectNow(const RectCopy &Rect, const CopyEnd &To,
                  const CopyEnd &From) {
  if (GenericDeviceTy *Device = findCopier(To, From))
    return Device->getQueues().runNow([&](GenericQueueTy &Queue) {
      return enqueueRect(Queue, Rect, To, From);
    });
  if ((!To.Owner && !From.Owner) || Rect.Rows * Rect.Slices == 1)
    return Rect.forEachRow([&](char *Target, char *Source) {
      return copyNow(To.at(Target), From.at(Source), Rect.RowBytes);
    });
  if (Rect.getBytes() > RelaySize) {
    auto [First, Second] = Rect.split();
    if (Error Err = copyRectNow(First, To, From))
      return Err;
    return copyRectNow(Second, To, From);
  }

  // The box passes through a staging buffer, in which it has no gaps.
  GenericDeviceTy &Device = From.Owner ? *From.Owner : *To.Owner;
  Expected<StagingBuffer> Staging =
      Device.getMemory().getManager().allocateStaging(Device, Rect.getBytes());
  if (!Staging)
    return Staging.takeError();
  CopyEnd Middle{Staging->get(), nullptr, false, false, &Device};
  RectCopy In = Rect, Out = Rect;
  In.To = Out.From = {Middle.Ptr, Rect.RowBytes, Rect.RowBytes * Rect.Rows};
  if (Error Err = copyRectNow(In, Middle, From))
    return Err;
  return copyRectNow(Out, To, Middle);
}

/// Returns the shortest prefix of \p Pattern that has a power-of-two size and
/// makes up the pattern when repeated. Without one, returns the whole pattern.
StringRef shorten(StringRef Pattern) {
  for (size_t Size = 1; Pattern.size() % Size == 0; Size *= 2)
    if (Pattern.drop_front(Size) == Pattern.drop_back(Size))
      return Pattern.take_front(Size);
  return Pattern;
}

/// Fills memory with copies, which work for any pattern and any memory. The
/// first copy comes from the host, and each later one doubles the filled part.
Error fillByCopies(GenericQueueTy &Queue, char *To, StringRef Pattern,
                   size_t Size, bool Pageable) {
  GenericQueueTy::HostUse Host{.Writes = true, .Pageable = Pageable};
  GenericDeviceTy &Device = Queue.getDevice();
  size_t Done = std::min<size_t>(Size, alignTo(FillSeedSize, Pattern.size()));
  Expected<StagingBuffer> Seed =
      Device.getMemory().getManager().allocateStaging(Device, Done);
  if (!Seed)
    return Seed.takeError();
  char *Pinned = Seed->get();
  repeatPattern(Pinned, Pattern, Done);
  if (Error Err = Queue.copy(To, Pinned, Done, Host, std::move(*Seed)))
    return Err;
  for (; Done < Size; Done *= 2)
    if (Error Err =
            Queue.copy(To + Done, To, std::min(Done, Size - Done), Host))
      return Err;
  return Error::success();
}

} // namespace

void repeatPattern(char *To, StringRef Pattern, size_t Size) {
  assert(!Pattern.empty() && Pattern.size() <= Size && "the pattern must fit");
  std::memmove(To, Pattern.data(), Pattern.size());
  for (size_t Done = Pattern.size(); Done < Size; Done *= 2)
    std::memcpy(To + Done, To, std::min(Done, Size - Done));
}

Error copyMemory(GenericQueueTy *Queue, void *ToPtr, GenericDeviceTy &ToDevice,
                 const void *FromPtr, GenericDeviceTy &FromDevice,
                 size_t Size) {
  if (Size == 0)
    return Error::success();
  Expected<CopyEnd> To = locate(ToPtr, Size, ToDevice);
  if (!To)
    return addContext("the destination", To.takeError());
  Expected<CopyEnd> From = locate(FromPtr, Size, FromDevice);
  if (!From)
    return addContext("the source", From.takeError());
  if (ToPtr == FromPtr)
    return Error::success();
  if (AbsoluteDifference(uintptr_t(ToPtr), uintptr_t(FromPtr)) < Size)
    return makeOverlapError();

  if (!Queue)
    return copyNow(*To, *From, Size);
  noteUse(*To, Queue->getDevice());
  noteUse(*From, Queue->getDevice());
  if (canCopy(Queue->getDevice(), *To, *From) &&
      (Queue->isRecording() || Queue->isShared() ||
       !findPipeline(*To, *From, Size)))
    return enqueueCopy(*Queue, *To, *From, Size);
  return Queue->runOnHost(
      {CommandInfo::Host, "copy"},
      [To = *To, From = *From, Size] { return copyNow(To, From, Size); });
}

Error copyRect(GenericQueueTy *Queue, RectCopy Rect, GenericDeviceTy &ToDevice,
               GenericDeviceTy &FromDevice) {
  if (Rect.isEmpty())
    return Error::success();
  Expected<CopyEnd> To = locate(Rect, Rect.To, ToDevice);
  if (!To)
    return addContext("the destination", To.takeError());
  Expected<CopyEnd> From = locate(Rect, Rect.From, FromDevice);
  if (!From)
    return addContext("the source", From.takeError());

  if (Rect.overlaps())
    return makeOverlapError();

  auto Now = [Rect, To = *To, From = *From] {
    return copyRectNow(Rect, To, From);
  };
  if (!Queue)
    return Now();
  noteUse(*To, Queue->getDevice());
  noteUse(*From, Queue->getDevice());
  return canCopy(Queue->getDevice(), *To, *From)
             ? enqueueRect(*Queue, Rect, *To, *From)
             : Queue->runOnHost({CommandInfo::Host, "copy"}, Now);
}

Expected<bool> canCopyRect(GenericDeviceTy &Device, const RectCopy &Shape,
                           RectCopy::End &End, GenericDeviceTy &Claimed) {
  Expected<CopyEnd> Where = locate(Shape, End, Claimed);
  if (!Where)
    return Where.takeError();
  noteUse(*Where, Device);
  return canCopy(Device, *Where, *Where);
}

Error fillMemory(MemoryManager &Memory, GenericQueueTy *Queue, void *Ptr,
                 StringRef Pattern, size_t Size) {
  if (Size == 0)
    return Error::success();
  Expected<std::optional<Allocation>> Range =
      Memory.getMap().findRange(Ptr, Size);
  if (!Range)
    return Range.takeError();
  const std::optional<Allocation> &Found = *Range;
  auto *To = static_cast<char *>(Ptr);
  bool OnDevice =
      Found && !Found->Device->isHost() && Found->Kind != OL_ALLOC_TYPE_HOST;

  auto Enqueue = [&](GenericQueueTy &On) {
    GenericDeviceTy &Device = On.getDevice();
    bool Own = Found && (Found->Device == &Device ||
                         Found->Device == Device.getParent());
    if (Found && !OnDevice && !Device.canUseHostMemoryOf(*Found->Device))
      return On.runOnHost({CommandInfo::Host, "fill"},
                          [To, Copy = Pattern.str(), Size] {
                            repeatPattern(To, Copy, Size);
                            return Error::success();
                          });
    if (OnDevice && !Own &&
        !Device.canAccess(*Found->Device, Found->Kind == OL_ALLOC_TYPE_MANAGED))
      return makeError(OL_ERRC_INVALID_DEVICE,
                       formatAddress(To) + " belongs to '" +
                           Found->Device->getName() +
                           "', which the queue's device cannot reach");
    if (OnDevice)
      Found->Device->addMemoryUsers(Device.getMask());
    StringRef Unit = shorten(Pattern);
    if (Own && !Found->IsGlobal && isPowerOf2_64(Unit.size()) &&
        Unit.size() <= Device.getMemory().getFillPatternLimit() &&
        uintptr_t(To) % Unit.size() == 0)
      return On.fill(To, Unit, Size);
    return fillByCopies(
        On, To, Unit, Size,
        (!Found || Found->Device->isHost()) &&
            !Device.getMemory().getHostRegistry().contains(To, Size));
  };
  if (Queue)
    return Enqueue(*Queue);
  if (OnDevice)
    return Found->Device->getQueues().runNow(Enqueue);
  repeatPattern(To, Pattern, Size);
  return Error::success();
}

Error fillRect(GenericQueueTy *Queue, RectCopy Box, GenericDeviceTy &Device,
               StringRef Pattern) {
  if (Box.isEmpty())
    return Error::success();
  if (Error Err = locate(Box, Box.To, Device).takeError())
    return Err;
  Box.From = Box.To;
  // Rows and slices without gaps are one longer row.
  if (Box.To.RowPitch == Box.RowBytes) {
    Box.RowBytes *= std::exchange(Box.Rows, 1);
    if (Box.To.SlicePitch == Box.RowBytes)
      Box.RowBytes *= std::exchange(Box.Slices, 1);
  }
  // Level Zero fills only rows: fill the first, and double what is filled.
  if (Error Err = fillMemory(Device.getMemory().getManager(), Queue, Box.To.Ptr,
                             Pattern, Box.RowBytes))
    return Err;
  auto Spread = [&](RectCopy Part, size_t RectCopy::*Count, size_t Pitch) {
    for (size_t Done = 1; Done < Box.*Count; Done *= 2) {
      Part.*Count = std::min(Done, Box.*Count - Done);
      Part.To.Ptr = Box.To.Ptr + Done * Pitch;
      if (Error Err = copyRect(Queue, Part, Device, Device))
        return Err;
    }
    return Error(Error::success());
  };
  if (Error Err = Spread({Box.To, Box.From, Box.RowBytes, 1, 1},
                         &RectCopy::Rows, Box.To.RowPitch))
    return Err;
  return Spread(Box, &RectCopy::Slices, Box.To.SlicePitch);
}

Error hintMemory(GenericQueueTy &Queue, const void *Ptr, size_t Size,
                 std::optional<olx_advice_t> Advice) {
  GenericDeviceTy &Device = Queue.getDevice();
  Expected<CopyEnd> Where = locate(Ptr, Size, Device);
  if (!Where)
    return Where.takeError();
  if (!Size || !Where->Managed || !Where->Owner ||
      !canCopy(Device, *Where, *Where) ||
      !Device.supports(OLX_FEATURE_MEMORY_HINTS) || Queue.isRecording())
    return Error::success();
  return Queue.enqueue(
      {CommandInfo::Other, Advice ? "advice" : "prefetch", Ptr, nullptr, Size},
      [=](StreamTy &On) {
        return Advice ? On.advise(Ptr, Size, *Advice) : On.prefetch(Ptr, Size);
      });
}

} // namespace offload
