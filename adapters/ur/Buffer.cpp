//===- Buffer.cpp - Buffers, sub-buffers and mappings ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Memory.h"
#include "Queue.h"

#include "llvm/Support/MathExtras.h"

namespace adapter {
namespace {

/// The contents of a buffer. Mapping it returns the host's copy, which is the
/// client's memory or else pinned memory. If the context's only device shares
/// the host's physical memory, its kernels use that pinned memory too.
class BufferStorage final : public Storage {
public:
  BufferStorage(Context &Owner, size_t Size) : Storage(Owner, Size) {}

  /// A borrowed allocation goes back to the client with the latest contents.
  ~BufferStorage() override {
    if (BorrowedSlot)
      if (Error Err = acquire(nullptr, *BorrowedSlot, 0, Size, Access::Read)
                          .takeError())
        report("urMemRelease", std::move(Err));
  }

  Error startOnHost(void *Host, bool Copy) {
    void *Place = Host;
    if (Copy) {
      ScopedLock Lock(Mutex);
      if (Error Err = allocate(getHostSlot()).moveInto(Place))
        return Err;
      std::memcpy(Place, Host, Size);
    }
    initialize(getHostSlot(), Place);
    return Error::success();
  }

  /// \p Host has the initial contents, and must never be written.
  void startOnConstant(void *Host) { initialize(getConstantSlot(), Host); }

  /// A mapping for reading points to the client's const data while that is
  /// valid.
  Expected<void *> map(Submission &Command, size_t Offset, size_t Count,
                       Access How) {
    bool InPlace = How == Access::Read && isAllValid(getConstantSlot());
    Expected<void *> Place =
        acquire(Command.Offload, InPlace ? getConstantSlot() : getHostSlot(),
                Offset, Count, How, Command.IsBlocked);
    if (!Place)
      return Place;
    ScopedLock Lock(Mutex);
    void *Ptr = static_cast<char *>(*Place) + Offset;
    Mappings.insert({Ptr, {Offset, How == Access::Read ? 0 : Count}});
    return Ptr;
  }

  /// Returns false if \p Ptr is not a mapping.
  bool unmap(void *Ptr) {
    ScopedLock Lock(Mutex);
    // At the first accessor that may write const data, the SYCL runtime
    // replaces its pointer to the mapping. So an unknown pointer means the
    // const data.
    if (!Mappings.contains(Ptr))
      Ptr = Copies[getConstantSlot()];
    if (!Mappings.contains(Ptr))
      return false;
    auto Found = Mappings.lower_bound(Ptr);
    Mapping Old = Found->second;
    Mappings.erase(Found);
    Lock.unlock();
    // A kernel on an earlier sub-buffer counts as writing up to the buffer's
    // end (see Memory::getReach), so it may have made the host's copy stale
    // meanwhile.
    confirmWrite(getHostSlot(), Old.Offset, Old.Written);
    return true;
  }

  Error startOnDevice(void *Ptr, const Allocation &Found,
                      olx_ownership_t Ownership) {
    if (Found.IsNative)
      if (Error Err = check(olxImportMemory(Found.On->Offload, Ptr, Ownership)))
        return Err;
    if (Found.IsNative || Ownership == OLX_OWNERSHIP_TRANSFER)
      Allocations.emplace_back(Found.Base);
    if (Ownership == OLX_OWNERSHIP_BORROW)
      BorrowedSlot = Found.On->Slot;
    initialize(Found.On->Slot, Ptr);
    return Error::success();
  }

private:
  struct Mapping {
    size_t Offset;
    /// The mapping's size, or 0 if it is only for reading.
    size_t Written;
  };

  bool isUnified() const {
    ArrayRef<ContextDevice> All = Owner->getAllDevices();
    return All.size() == 1 && All[0].Owner.Properties.IsIntegrated;
  }

  Expected<void *> allocate(unsigned Slot) override REQUIRES(Mutex) {
    if (Pinned && isUnified())
      return Pinned;
    bool OnHost = Slot == getHostSlot() || isUnified();
    OwnedMemory New;
    if (Error Err =
            check(create(New, olxMemAllocAligned, getDevice(OnHost ? 0 : Slot),
                         OnHost ? OL_ALLOC_TYPE_HOST : OL_ALLOC_TYPE_DEVICE,
                         Size, SubBufferAlignment)))
      return Err;
    if (OnHost)
      Pinned = New.get();
    return Allocations.emplace_back(std::move(New)).get();
  }

  Error move(ol_queue_handle_t OffloadQueue, unsigned To, unsigned From,
             size_t Offset, size_t Count) override REQUIRES(Mutex) {
    if (Copies[To] == Copies[From])
      return Error::success();
    return check(olMemcpy(
        OffloadQueue, static_cast<char *>(Copies[To]) + Offset, getDevice(To),
        static_cast<char *>(Copies[From]) + Offset, getDevice(From), Count));
  }

  SmallVector<OwnedMemory, 2> Allocations;
  void *Pinned GUARDED_BY(Mutex) = nullptr;
  /// By address. Mappings with the same address are oldest first.
  std::multimap<void *, Mapping> Mappings GUARDED_BY(Mutex);
  /// The slot whose copy is an allocation that the client still owns.
  std::optional<unsigned> BorrowedSlot;
};

BufferStorage &getBuffer(Memory &Self) {
  assert(!Self.IsImage && "checkRange refuses an image");
  return static_cast<BufferStorage &>(*Self.Contents);
}

/// Checks that a range lies in the buffer \p Self. \p IsAccessor says that the
/// command has exactly as many bytes as \p Self. It may then come from an
/// accessor with an offset, and so reach further; see Memory::getReach.
Error checkRange(const Context &User, Memory &Self, size_t Offset, size_t Count,
                 bool IsAccessor = false) {
  if (Self.IsImage)
    return makeError(UR_RESULT_ERROR_INVALID_MEM_OBJECT,
                     "the memory object is an image, not a buffer");
  size_t Size = IsAccessor ? Self.getReach() : Self.Size;
  if (Offset > Size || Count > Size - Offset)
    return makeError(UR_RESULT_ERROR_INVALID_SIZE,
                     Twine(Count) + " bytes at offset " + Twine(Offset) +
                         " exceed the buffer's " + Twine(Size));
  return Self.checkContext(User);
}

Error createBuffer(Context &Owner, ur_mem_flags_t Flags, size_t Size,
                   const ur_buffer_properties_t *Properties, Memory *&Out) {
  void *Host = Properties ? Properties->pHost : nullptr;
  if (Size == 0)
    return makeError(UR_RESULT_ERROR_INVALID_BUFFER_SIZE, "the size is 0");
  if (Error Err = checkHostPointer(Flags, Host))
    return Err;
  auto Contents = std::make_shared<BufferStorage>(Owner, Size);
  if (Flags & UR_MEM_FLAG_USE_HOST_POINTER && Flags & UR_MEM_FLAG_READ_ONLY)
    Contents->startOnConstant(Host);
  else if (Host)
    if (Error Err = Contents->startOnHost(
            Host, !(Flags & UR_MEM_FLAG_USE_HOST_POINTER)))
      return Err;
  return publish<Memory>(new Memory(Contents, 0, Size), Out);
}

Error importBuffer(ur_native_handle_t Native, Context &Owner,
                   const ur_mem_native_properties_t *Properties, Memory *&Out) {
  // The context looks for native allocations only once its native handle is
  // out.
  if (Error Err = Owner.getNative().takeError())
    return Err;
  auto *Ptr = reinterpret_cast<char *>(Native);
  Allocation Found = Owner.locate(Ptr);
  if (!Found.On)
    return makeError(UR_RESULT_ERROR_INVALID_MEM_OBJECT,
                     "the pointer is in no allocation of the context");
  size_t Size = static_cast<char *>(Found.Base) + Found.Size - Ptr;
  auto Contents = std::make_shared<BufferStorage>(Owner, Size);
  if (Error Err = Contents->startOnDevice(Ptr, Found, getOwnership(Properties)))
    return Err;
  return publish<Memory>(new Memory(Contents, 0, Size), Out);
}

Error partitionBuffer(Memory &Whole, ur_mem_flags_t, ur_buffer_create_type_t,
                      const ur_buffer_region_t &Part, Memory *&Out) {
  if (Error Err =
          checkRange(*Whole.Contents->Owner, Whole, Part.origin, Part.size))
    return Err;
  if (Part.size == 0)
    return makeError(UR_RESULT_ERROR_INVALID_BUFFER_SIZE, "the size is 0");
  // The offset is not checked for alignment, as only the client knows what the
  // elements need.
  return publish<Memory>(
      new Memory(Whole.Contents, Whole.Offset + Part.origin, Part.size), Out);
}

/// One end of a copy: a box in a buffer, or in the client's memory.
struct CopyEnd {
  CopyEnd(Memory &Buffer, ur_rect_offset_t Origin, size_t RowPitch = 0,
          size_t SlicePitch = 0)
      : Buffer(&Buffer), Origin(Origin), RowPitch(RowPitch),
        SlicePitch(SlicePitch) {}
  CopyEnd(const void *Ptr, ur_rect_offset_t Origin = {}, size_t RowPitch = 0,
          size_t SlicePitch = 0)
      : Ptr(Ptr), Origin(Origin), RowPitch(RowPitch), SlicePitch(SlicePitch) {}

  /// Finds the bytes that the box spans. A pitch of 0 leaves no gap.
  Error measure(Queue &On, ur_rect_region_t Box) {
    if (!RowPitch)
      RowPitch = Box.width;
    if (!SlicePitch)
      SlicePitch = llvm::SaturatingMultiply(RowPitch, Box.height);
    auto Index = [&](size_t X, size_t Y, size_t Z) {
      return llvm::SaturatingMultiplyAdd(
          Z, SlicePitch, llvm::SaturatingMultiplyAdd(Y, RowPitch, X));
    };
    Offset = Index(Origin.x, Origin.y, Origin.z);
    if (Box.width && Box.height && Box.depth)
      Span = Index(Box.width, Box.height - 1, Box.depth - 1);
    if (Buffer)
      return checkRange(*On.Owner, *Buffer, Offset, Span,
                        Box.width * Box.height * Box.depth == Buffer->Size);
    return Ptr ? Error::success()
               : makeError(UR_RESULT_ERROR_INVALID_NULL_POINTER,
                           "the host pointer is null");
  }

  Expected<olx_rect_t> acquire(Queue &On, Submission &Command,
                               Access How) const {
    olx_rect_t Rect{sizeof(Rect), const_cast<void *>(Ptr),
                    Buffer ? On.Dev.Offload : On.Owner->getOwner(Ptr), RowPitch,
                    SlicePitch};
    size_t Start = Offset + (Buffer ? Buffer->Offset : 0);
    if (Buffer)
      if (Error Err = Buffer->Contents
                          ->acquire(Command.Offload, On.Dev.Slot, Start, Span,
                                    How, Command.IsBlocked)
                          .moveInto(Rect.Ptr))
        return Err;
    Rect.Ptr = static_cast<char *>(Rect.Ptr) + Start;
    return Rect;
  }

  void noteWrite(Submission &Command) const {
    if (Buffer)
      Command.noteWrite(*Buffer->Contents, Buffer->Offset + Offset, Span);
  }

  Memory *Buffer = nullptr;
  const void *Ptr = nullptr;
  ur_rect_offset_t Origin;
  size_t RowPitch, SlicePitch;
  size_t Offset = 0, Span = 0;
};

Error copyBox(Queue &On, ur_command_t Kind, CopyEnd To, CopyEnd From,
              ur_rect_region_t Box, CommandEvents Events,
              bool Blocking = false) {
  for (CopyEnd *End : {&To, &From})
    if (Error Err = End->measure(On, Box))
      return Err;
  bool IsOneRow = Box.height == 1 && Box.depth == 1;
  auto Run = [&](Submission &Command) -> Error {
    Expected<olx_rect_t> Src = From.acquire(On, Command, Access::Read);
    if (!Src)
      return Src.takeError();
    bool MayOverlap = To.Buffer && From.Buffer &&
                      To.Buffer->Contents == From.Buffer->Contents;
    bool Overwrites = IsOneRow && !MayOverlap;
    Expected<olx_rect_t> Dst =
        To.acquire(On, Command, Overwrites ? Access::Reserve : Access::Update);
    if (!Dst)
      return Dst.takeError();
    if (Error Err =
            check(IsOneRow ? olMemcpy(Command.Offload, Dst->Ptr, Dst->Device,
                                      Src->Ptr, Src->Device, Box.width)
                           : olxMemcpyRect(Command.Offload, &*Dst, &*Src,
                                           Box.width, Box.height, Box.depth)))
      return Err;
    if (Overwrites && To.Buffer)
      To.Buffer->Contents->confirmWrite(On.Dev.Slot,
                                        To.Buffer->Offset + To.Offset, To.Span);
    To.noteWrite(Command);
    return Error::success();
  };
  return On.submit(Kind, Events, Run, Blocking);
}

Error readBuffer(Queue &On, Memory &From, bool Blocking, size_t Offset,
                 size_t Size, void *To, CommandEvents Events) {
  return copyBox(On, UR_COMMAND_MEM_BUFFER_READ, To, {From, {Offset}},
                 {Size, 1, 1}, Events, Blocking);
}

Error writeBuffer(Queue &On, Memory &To, bool Blocking, size_t Offset,
                  size_t Size, const void *From, CommandEvents Events) {
  return copyBox(On, UR_COMMAND_MEM_BUFFER_WRITE, {To, {Offset}}, From,
                 {Size, 1, 1}, Events, Blocking);
}

Error copyBuffer(Queue &On, Memory &From, Memory &To, size_t FromOffset,
                 size_t ToOffset, size_t Size, CommandEvents Events) {
  return copyBox(On, UR_COMMAND_MEM_BUFFER_COPY, {To, {ToOffset}},
                 {From, {FromOffset}}, {Size, 1, 1}, Events);
}

template <ur_command_t Kind>
Error transferRect(Queue &On, Memory &Buffer, bool Blocking,
                   ur_rect_offset_t Origin, ur_rect_offset_t HostOrigin,
                   ur_rect_region_t Box, size_t RowPitch, size_t SlicePitch,
                   size_t HostRowPitch, size_t HostSlicePitch, void *Host,
                   CommandEvents Events) {
  CopyEnd To(Buffer, Origin, RowPitch, SlicePitch);
  CopyEnd From(Host, HostOrigin, HostRowPitch, HostSlicePitch);
  if (Kind == UR_COMMAND_MEM_BUFFER_READ_RECT)
    std::swap(To, From);
  return copyBox(On, Kind, To, From, Box, Events, Blocking);
}

Error copyRect(Queue &On, Memory &From, Memory &To, ur_rect_offset_t FromOrigin,
               ur_rect_offset_t ToOrigin, ur_rect_region_t Box,
               size_t FromRowPitch, size_t FromSlicePitch, size_t ToRowPitch,
               size_t ToSlicePitch, CommandEvents Events) {
  return copyBox(On, UR_COMMAND_MEM_BUFFER_COPY_RECT,
                 {To, ToOrigin, ToRowPitch, ToSlicePitch},
                 {From, FromOrigin, FromRowPitch, FromSlicePitch}, Box, Events);
}

Error fillBuffer(Queue &On, Memory &Buffer, const void *Pattern,
                 size_t PatternSize, size_t Offset, size_t Size,
                 CommandEvents Events) {
  CopyEnd To(Buffer, {Offset});
  if (Error Err = To.measure(On, {Size, 1, 1}))
    return Err;
  // liboffload checks this too, but only after acquire has given up the old
  // contents.
  if (!Pattern || PatternSize == 0 || Size % PatternSize)
    return makeError(UR_RESULT_ERROR_INVALID_SIZE,
                     "the pattern must divide the " + Twine(Size) + " bytes");
  auto Run = [&](Submission &Command) -> Error {
    Expected<olx_rect_t> Dst = To.acquire(On, Command, Access::Overwrite);
    if (Error Err = Dst ? check(olMemFill(Command.Offload, Dst->Ptr,
                                          PatternSize, Pattern, Size))
                        : Dst.takeError())
      return Err;
    To.noteWrite(Command);
    return Error::success();
  };
  return On.submit(UR_COMMAND_MEM_BUFFER_FILL, Events, Run);
}

Error mapBuffer(Queue &On, Memory &Buffer, bool Blocking, ur_map_flags_t Flags,
                size_t Offset, size_t Size, CommandEvents Events, void *&Out) {
  if (Error Err =
          checkRange(*On.Owner, Buffer, Offset, Size, Size == Buffer.Size))
    return Err;
  // Even WRITE_INVALIDATE_REGION keeps the contents, because the SYCL runtime
  // passes it for the whole buffer when an accessor discards only a part.
  Access How = Flags == UR_MAP_FLAG_READ ? Access::Read : Access::Update;
  auto Run = [&](Submission &Command) {
    return getBuffer(Buffer)
        .map(Command, Buffer.Offset + Offset, Size, How)
        .moveInto(Out);
  };
  return On.submit(UR_COMMAND_MEM_BUFFER_MAP, Events, Run, Blocking);
}

/// Nothing is copied here. What the host wrote moves when a device next uses
/// it.
Error unmapBuffer(Queue &On, Memory &Buffer, void *Ptr, CommandEvents Events) {
  if (Error Err = checkRange(*On.Owner, Buffer, 0, 0))
    return Err;
  if (!getBuffer(Buffer).unmap(Ptr))
    return makeError(UR_RESULT_ERROR_INVALID_VALUE,
                     "the pointer is not a mapping of the buffer");
  return On.submit(UR_COMMAND_MEM_UNMAP, Events);
}

} // namespace

UR_ENTRY(urMemBufferCreate, createBuffer)
UR_ENTRY(urMemBufferCreateWithNativeHandle, importBuffer)
UR_ENTRY(urMemBufferPartition, partitionBuffer)
UR_ENTRY(urEnqueueMemBufferRead, readBuffer)
UR_ENTRY(urEnqueueMemBufferWrite, writeBuffer)
UR_ENTRY(urEnqueueMemBufferCopy, copyBuffer)
UR_ENTRY(urEnqueueMemBufferReadRect,
         transferRect<UR_COMMAND_MEM_BUFFER_READ_RECT>)
UR_ENTRY(urEnqueueMemBufferWriteRect,
         transferRect<UR_COMMAND_MEM_BUFFER_WRITE_RECT>)
UR_ENTRY(urEnqueueMemBufferCopyRect, copyRect)
UR_ENTRY(urEnqueueMemBufferFill, fillBuffer)
UR_ENTRY(urEnqueueMemBufferMap, mapBuffer)
UR_ENTRY(urEnqueueMemUnmap, unmapBuffer)

} // namespace adapter
