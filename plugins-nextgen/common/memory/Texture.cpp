//===- Texture.cpp - Images of pixels -------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Texture.h"

#include "DeviceMemory.h"
#include "Transfer.h"

using namespace llvm;

namespace offload {
namespace {

/// How many bytes of pixels a fill or a relay lays out on the host at a time.
constexpr size_t MaxPieceBytes = size_t(4) << 20;

std::array<uint32_t, 3> toArray(ol_dimensions_t Size) {
  return {Size.x, Size.y, Size.z};
}

bool hasNoPixels(const olx_image_region_t &Region) {
  return is_contained(toArray(Region.Size), 0);
}

/// Returns as many whole rows, or whole slices, as fit into MaxPieceBytes.
ol_dimensions_t getPieceSize(ol_dimensions_t Size, const RectCopy &Shape) {
  auto Fit = [](size_t Bytes, uint32_t Most) {
    return uint32_t(std::clamp<size_t>(MaxPieceBytes / Bytes, 1, Most));
  };
  return {Size.x, Fit(Shape.RowBytes, Size.y),
          Fit(Shape.To.SlicePitch, Size.z)};
}

Error forEachPiece(const olx_image_region_t &Whole, ol_dimensions_t Step,
                   function_ref<Error(const olx_image_region_t &)> Visit) {
  auto [Origin, Size] = Whole;
  for (uint32_t Z = 0; Z < Size.z; Z += Step.z)
    for (uint32_t Y = 0; Y < Size.y; Y += Step.y)
      if (Error Err = Visit({{Origin.x, Origin.y + Y, Origin.z + Z},
                             {Size.x, std::min(Step.y, Size.y - Y),
                              std::min(Step.z, Size.z - Z)}}))
        return Err;
  return Error::success();
}

} // namespace

unsigned countChannels(olx_channel_order_t Order) {
  constexpr uint8_t Counts[] = {1, 1, 2, 2, 4, 4, 4, 4, 1, 1};
  return unsigned(Order) < std::size(Counts) ? Counts[Order] : 0;
}

unsigned getChannelBytes(olx_channel_type_t Type) {
  constexpr uint8_t Bytes[] = {1, 2, 1, 2, 1, 2, 4, 1, 2, 4, 2, 4};
  return unsigned(Type) < std::size(Bytes) ? Bytes[Type] : 0;
}

Expected<olx_image_desc_t>
TextureTy::complete(olx_image_desc_t Given, const olx_image_limits_t &Limits) {
  if (!countChannels(Given.Order))
    return makeError(OL_ERRC_INVALID_ENUMERATION,
                     "Order " + Twine(unsigned(Given.Order)) +
                         " is not an order of channels");
  if (!getChannelBytes(Given.Type))
    return makeError(OL_ERRC_INVALID_ENUMERATION,
                     "Type " + Twine(unsigned(Given.Type)) +
                         " is not a type of channel");
  if (Given.Dimensions < 1 || Given.Dimensions > 3)
    return makeError(OL_ERRC_INVALID_SIZE,
                     "an image has 1, 2 or 3 dimensions, not " +
                         Twine(Given.Dimensions));
  if (Given.Dimensions < 2)
    Given.Size.y = 1;
  if (Given.Dimensions < 3)
    Given.Size.z = 1;
  uint32_t Limit = toArray({Limits.MaxSize1D, Limits.MaxSize2D,
                            Limits.MaxSize3D})[Given.Dimensions - 1];
  for (uint32_t Edge : toArray(Given.Size))
    if (Edge == 0 || Edge > Limit)
      return makeError(OL_ERRC_INVALID_SIZE,
                       "an edge of a " + Twine(Given.Dimensions) +
                           "-D image has from 1 up to " + Twine(Limit) +
                           " pixels, not " + Twine(Edge));
  return Given;
}

RectCopy TextureTy::getShape(ol_dimensions_t Size) const {
  size_t RowBytes =
      size_t(Size.x) * countChannels(Desc.Order) * getChannelBytes(Desc.Type);
  RectCopy::End Tight{nullptr, RowBytes, RowBytes * Size.y};
  return {Tight, Tight, RowBytes, Size.y, Size.z};
}

Error TextureTy::check(GenericQueueTy &Queue,
                       const olx_image_region_t &Region) const {
  if (&Queue.getDevice() != &Device)
    return makeError(OL_ERRC_INVALID_DEVICE,
                     "the image and the queue belong to different devices");
  for (auto [Axis, First, Count, Edge] :
       zip(StringRef("xyz"), toArray(Region.Origin), toArray(Region.Size),
           toArray(Desc.Size)))
    if (uint64_t(First) + Count > Edge)
      return makeError(OL_ERRC_INVALID_SIZE,
                       "in " + Twine(Axis) + ", " + Twine(Count) +
                           " pixels from " + Twine(First) +
                           " run past the image's " + Twine(Edge));
  return Error::success();
}

Error TextureTy::enqueueTransfer(GenericQueueTy &Queue,
                                 const olx_image_region_t &Region,
                                 Direction Way, const RectCopy::End &Memory,
                                 ResourceRef Hold) {
  CommandInfo What{CommandInfo::Copy,
                   Way == ToMemory ? "read image" : "write image"};
  (Way == ToMemory ? What.To : What.From) = Memory.Ptr;
  What.Size = getShape(Region.Size).getBytes();
  return Queue.enqueue(
      What,
      [=, this](StreamTy &On) {
        return appendTransfer(On, Region, Way, Memory);
      },
      std::move(Hold));
}

/// Transfers through a host buffer without gaps between rows, which any driver
/// and any other device can copy.
Error TextureTy::relay(GenericQueueTy &Queue, const olx_image_region_t &Region,
                       Direction Way, RectCopy::End Memory,
                       GenericDeviceTy &Claimed) {
  ol_dimensions_t Step = getPieceSize(Region.Size, getShape(Region.Size));
  MemoryManager &Manager = Device.getMemory().getManager();
  Expected<void *> Middle =
      Manager.allocate(Device, OL_ALLOC_TYPE_HOST, getShape(Step).getBytes());
  if (!Middle)
    return Middle.takeError();
  // Freed memory is held back for queued commands, but a recording must own the
  // buffer.
  MemoryLease Owner(*Middle,
                    [&Manager](void *Ptr) { warnOnError(Manager.free(Ptr)); });
  ResourceRef Hold =
      makeResource(shared_from_this(), Queue.isRecording() ? Owner : nullptr);

  return forEachPiece(Region, Step, [&](const olx_image_region_t &Piece) {
    RectCopy Rect = getShape(Piece.Size);
    Rect.To.Ptr = static_cast<char *>(*Middle);
    Rect.From = Memory;
    Rect.From.Ptr += (Piece.Origin.z - Region.Origin.z) * Memory.SlicePitch +
                     (Piece.Origin.y - Region.Origin.y) * Memory.RowPitch;
    if (Way == FromMemory)
      if (Error Err = copyRect(&Queue, Rect, Device, Claimed))
        return Err;
    Error Err = enqueueTransfer(Queue, Piece, Way, Rect.To, Hold);
    if (Err || Way == FromMemory)
      return Err;
    std::swap(Rect.To, Rect.From);
    return copyRect(&Queue, Rect, Claimed, Device);
  });
}

Error TextureTy::transfer(GenericQueueTy &Queue,
                          const olx_image_region_t &Region, Direction Way,
                          RectCopy::End Memory, GenericDeviceTy &Claimed) {
  if (Error Err = check(Queue, Region); Err || hasNoPixels(Region))
    return Err;
  Expected<bool> Reaches =
      canCopyRect(Device, getShape(Region.Size), Memory, Claimed);
  if (!Reaches)
    return Reaches.takeError();
  if (*Reaches && canTransfer(Region.Size, Memory))
    return enqueueTransfer(Queue, Region, Way, Memory, shared_from_this());
  return relay(Queue, Region, Way, Memory, Claimed);
}

Error TextureTy::copy(GenericQueueTy &Queue, ol_dimensions_t Origin,
                      TextureTy &From, const olx_image_region_t &Region) {
  if (Error Err = check(Queue, {Origin, Region.Size}))
    return addContext("the destination", std::move(Err));
  if (Error Err = From.check(Queue, Region))
    return addContext("the source", std::move(Err));
  if (Desc.Order != From.Desc.Order || Desc.Type != From.Desc.Type)
    return makeError(OL_ERRC_INVALID_ARGUMENT,
                     "the two images differ in format");
  if (hasNoPixels(Region))
    return Error::success();
  bool Overlaps = getNative() == From.getNative();
  for (auto [A, B, Count] :
       zip(toArray(Origin), toArray(Region.Origin), toArray(Region.Size)))
    Overlaps &= AbsoluteDifference(A, B) < Count;
  if (Overlaps)
    return makeError(OL_ERRC_INVALID_ARGUMENT,
                     "the source and the destination overlap");
  return Queue.enqueue(
      {.Kind = CommandInfo::Copy,
       .Name = "copy image",
       .Size = getShape(Region.Size).getBytes()},
      [=, this, &From](StreamTy &On) {
        return appendCopy(On, Origin, From, Region);
      },
      makeResource(shared_from_this(), From.shared_from_this()));
}

// Drivers have no fill for images, so this copies from a filled host buffer.
Error TextureTy::fill(GenericQueueTy &Queue, const olx_image_region_t &Region,
                      const void *Pixel) {
  if (Error Err = check(Queue, Region); Err || hasNoPixels(Region))
    return Err;
  RectCopy Shape = getShape(Region.Size);
  ol_dimensions_t Step = getPieceSize(Region.Size, Shape);
  size_t Bytes = getShape(Step).getBytes();
  Expected<StagingBuffer> Pixels =
      Device.getMemory().getManager().allocateStaging(Device, Bytes);
  if (!Pixels)
    return Pixels.takeError();
  char *Start = Pixels->get();
  repeatPattern(
      Start, {static_cast<const char *>(Pixel), Shape.RowBytes / Region.Size.x},
      Bytes);
  return Queue.enqueue(
      {.Kind = CommandInfo::Fill,
       .Name = "fill image",
       .Size = Shape.getBytes()},
      [=, this](StreamTy &On) {
        return forEachPiece(Region, Step, [&](const olx_image_region_t &Piece) {
          RectCopy::End Source = getShape(Piece.Size).From;
          Source.Ptr = Start;
          return appendTransfer(On, Piece, FromMemory, Source);
        });
      },
      makeResource(shared_from_this(), std::move(*Pixels)));
}

} // namespace offload
