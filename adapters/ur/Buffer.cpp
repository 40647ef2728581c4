//===- Buffer.cpp - Buffers, sub-buffers and mappings ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Memory.h"
#include "Queue.h"

#include "llvm/Support/MathExtras.h"

namespace adapter {
namespace {

/// A mapping is the host's copy: the client's memory, or else pinned memory.
/// A lone device that shares the host's physical memory uses the latter too.
class BufferStorage final : public Storage {
public:
  BufferStorage(Context &Owner, size_t Size) : Storage(Owner, Size) {}

  /// The client gets its allocation back with the latest contents.
  ~BufferStorage() override {
    if (Lender)
      if (Error Err =
              acquire(nullptr, *Lender, 0, Size, Access::Read).takeError())
        report("urMemRelease", std::move(Err));
  }

  Error startOnHost(void *Host, bool Copy) {
    void *Place = Host;
    if (Copy) {
      if (Error Err = allocate(getHostSlot()).moveInto(Place))
        return Err;
      std::memcpy(Place, Host, Size);
    }
    start(getHostSlot(), Place);
    return Error::success();
  }

  /// \p Host has the first contents, and is never written.
  void startOnConstant(void *Host) { start(getConstantSlot(), Host); }
  bool isConstant() const { return Places[getConstantSlot()]; }

  /// The constant memory serves for as long as it has the contents.
  Expected<void *> map(ol_queue_handle_t Lane, size_t Offset, size_t Count,
                       Access How, bool IsHeld) {
    bool InPlace =
        How == Access::Read && isConstant() && holdsAll(getConstantSlot());
    Expected<void *> Place =
        acquire(Lane, InPlace ? getConstantSlot() : getHostSlot(), Offset,
                Count, How, IsHeld);
    if (!Place)
      return Place;
    std::lock_guard Lock(Mutex);
    return Mappings
        .emplace_back(static_cast<char *>(*Place) + Offset, Offset,
                      How == Access::Read ? 0 : Count)
        .Ptr;
  }

  bool unmap(void *Ptr) {
    std::unique_lock Lock(Mutex);
    auto *Found = std::ranges::find(Mappings, Ptr, &Mapping::Ptr);
    // At the first accessor that may write constant data, the SYCL runtime
    // replaces the pointer that it has for a mapping.
    if (Found == Mappings.end())
      Found =
          std::ranges::find(Mappings, Places[getConstantSlot()], &Mapping::Ptr);
    if (Found == Mappings.end())
      return false;
    Mapping Old = *Found;
    Mappings.erase(Found);
    Lock.unlock();
    // A kernel on an earlier sub-buffer may have taken the range meanwhile.
    confirm(getHostSlot(), Old.Offset, Old.Written);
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
      Lender = Found.On->Slot;
    start(Found.On->Slot, Ptr);
    return Error::success();
  }

private:
  struct Mapping {
    void *Ptr;
    size_t Offset;
    /// Its size, or 0 if it is for reading.
    size_t Written;
  };

  bool isUnified() const {
    ArrayRef<Member> All = Owner->getMembers();
    return All.size() == 1 && All[0].Owner.Properties.IsIntegrated;
  }

  Expected<void *> allocate(unsigned Slot) override {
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

  Error move(ol_queue_handle_t Lane, unsigned To, unsigned From, size_t Offset,
             size_t Count) override {
    if (Places[To] == Places[From])
      return Error::success();
    return check(olMemcpy(
        Lane, static_cast<char *>(Places[To]) + Offset, getDevice(To),
        static_cast<char *>(Places[From]) + Offset, getDevice(From), Count));
  }

  SmallVector<OwnedMemory, 2> Allocations;
  void *Pinned = nullptr;
  SmallVector<Mapping, 1> Mappings;
  std::optional<unsigned> Lender;
};

BufferStorage &getBuffer(Memory &Self) {
  return static_cast<BufferStorage &>(*Self.Contents);
}

/// \p IsAccessor says that the command has as many bytes as \p Self, and so may
/// be for an accessor with an offset; see Memory::getReach.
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
  // Only then does the context look for native allocations.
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
  // Any offset works that suits the elements, which only the client knows.
  return publish<Memory>(
      new Memory(Whole.Contents, Whole.Offset + Part.origin, Part.size), Out);
}

/// One end of a copy: a box in a buffer, or in the client's memory.
struct Side {
  Side(Memory &Buffer, ur_rect_offset_t Origin, size_t RowPitch = 0,
       size_t SlicePitch = 0)
      : Buffer(&Buffer), Origin(Origin), RowPitch(RowPitch),
        SlicePitch(SlicePitch) {}
  Side(const void *Ptr, ur_rect_offset_t Origin = {}, size_t RowPitch = 0,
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

  Expected<olx_rect_t> acquire(Queue &On, ol_queue_handle_t Lane,
                               Access How) const {
    olx_rect_t Rect{sizeof(Rect), const_cast<void *>(Ptr),
                    Buffer ? On.On.Offload : On.Owner->getOwner(Ptr), RowPitch,
                    SlicePitch};
    size_t Start = Offset + (Buffer ? Buffer->Offset : 0);
    if (Buffer)
      if (Error Err =
              Buffer->Contents
                  ->acquire(Lane, On.On.Slot, Start, Span, How, On.isHeld(Lane))
                  .moveInto(Rect.Ptr))
        return Err;
    Rect.Ptr = static_cast<char *>(Rect.Ptr) + Start;
    return Rect;
  }

  void noteWrite(Queue &On) const {
    if (Buffer)
      On.noteWrite(*Buffer->Contents, Buffer->Offset + Offset, Span);
  }

  Memory *Buffer = nullptr;
  const void *Ptr = nullptr;
  ur_rect_offset_t Origin;
  size_t RowPitch, SlicePitch;
  size_t Offset = 0, Span = 0;
};

Error copySides(Queue &On, ur_command_t Kind, Side To, Side From,
                ur_rect_region_t Box, Order When, bool Blocking = false) {
  for (Side *End : {&To, &From})
    if (Error Err = End->measure(On, Box))
      return Err;
  bool IsOneRow = Box.height == 1 && Box.depth == 1;
  auto Run = [&](ol_queue_handle_t Lane) -> Error {
    Expected<olx_rect_t> Src = From.acquire(On, Lane, Access::Read);
    if (!Src)
      return Src.takeError();
    bool MayOverlap = To.Buffer && From.Buffer &&
                      To.Buffer->Contents == From.Buffer->Contents;
    bool Overwrites = IsOneRow && !MayOverlap;
    Expected<olx_rect_t> Dst =
        To.acquire(On, Lane, Overwrites ? Access::Reserve : Access::Update);
    if (!Dst)
      return Dst.takeError();
    if (Error Err =
            check(IsOneRow ? olMemcpy(Lane, Dst->Ptr, Dst->Device, Src->Ptr,
                                      Src->Device, Box.width)
                           : olxMemcpyRect(Lane, &*Dst, &*Src, Box.width,
                                           Box.height, Box.depth)))
      return Err;
    if (Overwrites && To.Buffer)
      To.Buffer->Contents->confirm(On.On.Slot, To.Buffer->Offset + To.Offset,
                                   To.Span);
    To.noteWrite(On);
    return Error::success();
  };
  return On.submit(Kind, When, Run, Blocking);
}

Error readBuffer(Queue &On, Memory &From, bool Blocking, size_t Offset,
                 size_t Size, void *To, Order When) {
  return copySides(On, UR_COMMAND_MEM_BUFFER_READ, To, {From, {Offset}},
                   {Size, 1, 1}, When, Blocking);
}

Error writeBuffer(Queue &On, Memory &To, bool Blocking, size_t Offset,
                  size_t Size, const void *From, Order When) {
  return copySides(On, UR_COMMAND_MEM_BUFFER_WRITE, {To, {Offset}}, From,
                   {Size, 1, 1}, When, Blocking);
}

Error copyBuffer(Queue &On, Memory &From, Memory &To, size_t FromOffset,
                 size_t ToOffset, size_t Size, Order When) {
  return copySides(On, UR_COMMAND_MEM_BUFFER_COPY, {To, {ToOffset}},
                   {From, {FromOffset}}, {Size, 1, 1}, When);
}

template <ur_command_t Kind>
Error transferRect(Queue &On, Memory &Buffer, bool Blocking,
                   ur_rect_offset_t Origin, ur_rect_offset_t HostOrigin,
                   ur_rect_region_t Box, size_t RowPitch, size_t SlicePitch,
                   size_t HostRowPitch, size_t HostSlicePitch, void *Host,
                   Order When) {
  Side To(Buffer, Origin, RowPitch, SlicePitch);
  Side From(Host, HostOrigin, HostRowPitch, HostSlicePitch);
  if (Kind == UR_COMMAND_MEM_BUFFER_READ_RECT)
    std::swap(To, From);
  return copySides(On, Kind, To, From, Box, When, Blocking);
}

Error copyRect(Queue &On, Memory &From, Memory &To, ur_rect_offset_t FromOrigin,
               ur_rect_offset_t ToOrigin, ur_rect_region_t Box,
               size_t FromRowPitch, size_t FromSlicePitch, size_t ToRowPitch,
               size_t ToSlicePitch, Order When) {
  return copySides(On, UR_COMMAND_MEM_BUFFER_COPY_RECT,
                   {To, ToOrigin, ToRowPitch, ToSlicePitch},
                   {From, FromOrigin, FromRowPitch, FromSlicePitch}, Box, When);
}

Error fillBuffer(Queue &On, Memory &Buffer, const void *Pattern,
                 size_t PatternSize, size_t Offset, size_t Size, Order When) {
  Side To(Buffer, {Offset});
  if (Error Err = To.measure(On, {Size, 1, 1}))
    return Err;
  // Before the old contents are given up.
  if (!Pattern || PatternSize == 0 || Size % PatternSize)
    return makeError(UR_RESULT_ERROR_INVALID_SIZE,
                     "the pattern must divide the " + Twine(Size) + " bytes");
  auto Run = [&](ol_queue_handle_t Lane) -> Error {
    Expected<olx_rect_t> Dst = To.acquire(On, Lane, Access::Overwrite);
    if (Error Err =
            Dst ? check(olMemFill(Lane, Dst->Ptr, PatternSize, Pattern, Size))
                : Dst.takeError())
      return Err;
    To.noteWrite(On);
    return Error::success();
  };
  return On.submit(UR_COMMAND_MEM_BUFFER_FILL, When, Run);
}

Error mapBuffer(Queue &On, Memory &Buffer, bool Blocking, ur_map_flags_t Flags,
                size_t Offset, size_t Size, Order When, void *&Out) {
  if (Error Err =
          checkRange(*On.Owner, Buffer, Offset, Size, Size == Buffer.Size))
    return Err;
  // WRITE_INVALIDATE_REGION keeps the contents too: the SYCL runtime passes it
  // for the whole buffer where an accessor gives up only a part.
  Access How = Flags == UR_MAP_FLAG_READ ? Access::Read : Access::Update;
  auto Run = [&](ol_queue_handle_t Lane) {
    return getBuffer(Buffer)
        .map(Lane, Buffer.Offset + Offset, Size, How, On.isHeld(Lane))
        .moveInto(Out);
  };
  return On.submit(UR_COMMAND_MEM_BUFFER_MAP, When, Run, Blocking);
}

/// What the host wrote goes to a device when that uses it.
Error unmapBuffer(Queue &On, Memory &Buffer, void *Ptr, Order When) {
  if (Error Err = checkRange(*On.Owner, Buffer, 0, 0))
    return Err;
  if (!getBuffer(Buffer).unmap(Ptr))
    return makeError(UR_RESULT_ERROR_INVALID_VALUE,
                     "the pointer is not a mapping of the buffer");
  return On.submit(UR_COMMAND_MEM_UNMAP, When);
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
