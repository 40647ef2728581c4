//===- Image.cpp - Textures in one to three dimensions
//----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Memory.h"
#include "Queue.h"

namespace adapter {
namespace {

/// Maps a channel order or type of UR to liboffload's. Factor is the number of
/// channels of an order, or the bytes of a channel of a type.
template <typename Theirs, typename Ours> struct FormatRow {
  Theirs Given;
  Ours Offload;
  size_t Factor;
};

constexpr FormatRow<ur_image_channel_order_t, olx_channel_order_t> Orders[] = {
#define ORDER(Name, Channels)                                                  \
  {UR_IMAGE_CHANNEL_ORDER_##Name, OLX_CHANNEL_ORDER_##Name, Channels}
    ORDER(R, 1),         ORDER(A, 1),        ORDER(RG, 2),   ORDER(RA, 2),
    ORDER(RGBA, 4),      ORDER(BGRA, 4),     ORDER(ARGB, 4), ORDER(ABGR, 4),
    ORDER(INTENSITY, 1), ORDER(LUMINANCE, 1)
#undef ORDER
};

constexpr FormatRow<ur_image_channel_type_t, olx_channel_type_t> Types[] = {
    {UR_IMAGE_CHANNEL_TYPE_UNORM_INT8, OLX_CHANNEL_TYPE_UNORM8, 1},
    {UR_IMAGE_CHANNEL_TYPE_UNORM_INT16, OLX_CHANNEL_TYPE_UNORM16, 2},
    {UR_IMAGE_CHANNEL_TYPE_SNORM_INT8, OLX_CHANNEL_TYPE_SNORM8, 1},
    {UR_IMAGE_CHANNEL_TYPE_SNORM_INT16, OLX_CHANNEL_TYPE_SNORM16, 2},
    {UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8, OLX_CHANNEL_TYPE_UINT8, 1},
    {UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT16, OLX_CHANNEL_TYPE_UINT16, 2},
    {UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT32, OLX_CHANNEL_TYPE_UINT32, 4},
    {UR_IMAGE_CHANNEL_TYPE_SIGNED_INT8, OLX_CHANNEL_TYPE_SINT8, 1},
    {UR_IMAGE_CHANNEL_TYPE_SIGNED_INT16, OLX_CHANNEL_TYPE_SINT16, 2},
    {UR_IMAGE_CHANNEL_TYPE_SIGNED_INT32, OLX_CHANNEL_TYPE_SINT32, 4},
    {UR_IMAGE_CHANNEL_TYPE_HALF_FLOAT, OLX_CHANNEL_TYPE_FLOAT16, 2},
    {UR_IMAGE_CHANNEL_TYPE_FLOAT, OLX_CHANNEL_TYPE_FLOAT32, 4}};

Expected<ol_dimensions_t> toPixels(uint64_t X, uint64_t Y, uint64_t Z) {
  if (std::max({X, Y, Z}) > UINT32_MAX)
    return makeError(UR_RESULT_ERROR_INVALID_IMAGE_SIZE,
                     "no image has 2^32 pixels along an edge");
  return ol_dimensions_t{uint32_t(X), uint32_t(Y), uint32_t(Z)};
}

/// Checks the size now. Devices get their copies only at first use, when a
/// refusal would be blamed on the wrong call.
Error checkImageSize(const Context &Owner, uint32_t Rank,
                     ol_dimensions_t Size) {
  uint32_t Most = 0;
  for (const ContextDevice &On : Owner.getAllDevices()) {
    olx_image_limits_t Limits{sizeof(Limits)};
    if (Error Err = check(olxGetImageLimits(On.Offload, &Limits)))
      return Err;
    Most = std::max(Most, std::array{Limits.MaxSize1D, Limits.MaxSize2D,
                                     Limits.MaxSize3D}[Rank - 1]);
  }
  for (uint32_t Edge : {Size.x, Size.y, Size.z})
    if (Edge == 0 || Edge > Most)
      return makeError(UR_RESULT_ERROR_INVALID_IMAGE_SIZE,
                       "an edge has from 1 up to " + llvm::Twine(Most) +
                           " pixels, not " + llvm::Twine(Edge));
  return Error::success();
}

/// The pixels of a UR image, which always move as a whole. The host's copy only
/// provides the initial contents, and is never moved to.
class TextureStorage final : public Storage {
public:
  static Expected<std::shared_ptr<TextureStorage>>
  create(Context &Owner, const ur_image_format_t &Format,
         const ur_image_desc_t &Given) {
    if (llvm::none_of(Owner.getDevices(), [](Device *Each) {
          return Each->supports(OLX_FEATURE_IMAGES);
        }))
      return makeError(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                       "'" + Owner.getDevices()[0]->Name + "' has no images");
    const auto *Order = llvm::find_if(
        Orders, [&](auto &Row) { return Row.Given == Format.channelOrder; });
    const auto *Type = llvm::find_if(
        Types, [&](auto &Row) { return Row.Given == Format.channelType; });
    if (Order == std::end(Orders) || Type == std::end(Types))
      return makeError(UR_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT,
                       "packed, padded, three-channel and sRGB formats are not "
                       "supported");
    uint32_t Rank = Given.type == UR_MEM_TYPE_IMAGE1D   ? 1
                    : Given.type == UR_MEM_TYPE_IMAGE2D ? 2
                    : Given.type == UR_MEM_TYPE_IMAGE3D ? 3
                                                        : 0;
    if (Rank == 0 || Given.numMipLevel || Given.numSamples)
      return makeError(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                       "image arrays, cube maps, mipmaps and multisampling are "
                       "not supported");
    Expected<ol_dimensions_t> Size = toPixels(
        Given.width, Rank > 1 ? Given.height : 1, Rank > 2 ? Given.depth : 1);
    if (!Size)
      return Size.takeError();
    if (Error Err = checkImageSize(Owner, Rank, *Size))
      return Err;
    return std::make_shared<TextureStorage>(
        Owner, Format,
        olx_image_desc_t{sizeof(olx_image_desc_t), Rank, *Size, Order->Offload,
                         Type->Offload},
        Order->Factor * Type->Factor);
  }

  TextureStorage(Context &Owner, ur_image_format_t Format,
                 olx_image_desc_t Desc, size_t PixelSize)
      : Storage(Owner, 1), Format(Format), Desc(Desc), PixelSize(PixelSize) {}

  /// A borrowed image goes back to the client with the latest contents.
  ~TextureStorage() override {
    if (IsBorrowed)
      if (Error Err = acquire(nullptr, 0, 0, 1, Access::Read).takeError())
        report("urMemRelease", std::move(Err));
  }

  /// Describes a box of pixels at \p Ptr. A pitch of 0 means that there is no
  /// gap.
  olx_rect_t describe(void *Ptr, ol_dimensions_t Box, size_t RowPitch = 0,
                      size_t SlicePitch = 0) const {
    if (!RowPitch)
      RowPitch = Box.x * PixelSize;
    return {sizeof(olx_rect_t), Ptr, Owner->getOwner(Ptr), RowPitch,
            SlicePitch ? SlicePitch : RowPitch * Box.y};
  }

  /// Like describe(), for a read or a write. The SYCL runtime passes no pitches
  /// when it writes the image back to the memory that it was made from, so this
  /// uses the original ones.
  olx_rect_t describeTransfer(void *Ptr, ol_dimensions_t Box, size_t RowPitch,
                              size_t SlicePitch) const {
    return Ptr && Ptr == Initial.Ptr && widen(Box) == widen(Desc.Size)
               ? Initial
               : describe(Ptr, Box, RowPitch, SlicePitch);
  }

  size_t getBytes() const {
    return PixelSize * Desc.Size.x * Desc.Size.y * Desc.Size.z;
  }

  Error startOnHost(void *Host, const ur_image_desc_t &Given, bool Copy) {
    Initial = describe(Host, Desc.Size, Given.rowPitch, Given.slicePitch);
    if (Initial.RowPitch < Desc.Size.x * PixelSize ||
        (Desc.Size.z > 1 &&
         Initial.SlicePitch / Desc.Size.y < Initial.RowPitch))
      return makeError(UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                       "a pitch is less than the row or slice that it spans");
    if (Copy) {
      if (Error Err = allocatePinned(InitialCopy))
        return Err;
      olx_rect_t Src =
          std::exchange(Initial, describe(InitialCopy.get(), Desc.Size));
      if (Error Err = check(olxMemcpyRect(nullptr, &Initial, &Src,
                                          Desc.Size.x * PixelSize, Desc.Size.y,
                                          Desc.Size.z)))
        return Err;
    }
    initialize(getHostSlot(), Initial.Ptr);
    return Error::success();
  }

  /// Level Zero cannot tell which device a native image is on, so it is assumed
  /// to be on the context's first.
  Error startOnDevice(void *Native, olx_ownership_t Ownership) {
    if (Error Err =
            check(adapter::create(Textures.emplace_back(), olxImportImage,
                                  getDevice(0), &Desc, Native, Ownership)))
      return Err;
    IsBorrowed = Ownership == OLX_OWNERSHIP_BORROW;
    initialize(0, Textures.back().get());
    return Error::success();
  }

  const ur_image_format_t Format;
  const olx_image_desc_t Desc;
  const size_t PixelSize;

private:
  Error allocatePinned(OwnedMemory &Out) const {
    return check(adapter::create(Out, olMemAlloc, getDevice(0),
                                 OL_ALLOC_TYPE_HOST, getBytes()));
  }

  Expected<void *> allocate(unsigned Slot) override REQUIRES(Mutex) {
    assert(Slot < getHostSlot() && "only devices get a new copy");
    if (Error Err = check(adapter::create(
            Textures.emplace_back(), olxCreateImage, getDevice(Slot), &Desc)))
      return Err;
    return Textures.back().get();
  }

  Error move(ol_queue_handle_t OffloadQueue, unsigned To, unsigned From, size_t,
             size_t) override REQUIRES(Mutex) {
    if (!OffloadQueue) {
      OwnedQueue Own;
      if (Error Err = check(adapter::create(Own, olCreateQueue, getDevice(To))))
        return Err;
      if (Error Err = move(Own.get(), To, From, 0, 1))
        return Err;
      return check(olSyncQueue(Own.get()));
    }
    olx_image_region_t All{{}, Desc.Size};
    auto *Target = static_cast<olx_image_handle_t>(Copies[To]);
    if (From == getHostSlot())
      return check(olxWriteImage(OffloadQueue, Target, &All, &Initial));

    // Only a texture's own device can read it, so the pixels go through the
    // host.
    OwnedMemory Pixels;
    OwnedQueue Reader;
    if (Error Err = allocatePinned(Pixels))
      return Err;
    olx_rect_t Between = describe(Pixels.get(), Desc.Size);
    if (Error Err =
            check(adapter::create(Reader, olCreateQueue, getDevice(From))))
      return Err;
    if (Error Err = follow(Reader.get(), OffloadQueue))
      return Err;
    if (Error Err = check(olxReadImage(
            Reader.get(), olx_image_handle_t(Copies[From]), &All, &Between)))
      return Err;
    if (Error Err = follow(OffloadQueue, Reader.get()))
      return Err;
    return check(olxWriteImage(OffloadQueue, Target, &All, &Between));
  }

  /// Makes \p Later wait for the commands that \p Earlier has now.
  static Error follow(ol_queue_handle_t Later, ol_queue_handle_t Earlier) {
    OwnedEvent End;
    if (Error Err = check(adapter::create(End, olCreateEvent, Earlier)))
      return Err;
    ol_event_handle_t Raw = End.get();
    return check(olWaitEvents(Later, &Raw, 1));
  }

  SmallVector<OwnedImage, 1> Textures;
  olx_rect_t Initial = {};
  OwnedMemory InitialCopy;
  bool IsBorrowed = false;
};

Expected<TextureStorage &> getImage(Memory &Self) {
  if (!Self.IsImage)
    return makeError(UR_RESULT_ERROR_INVALID_MEM_OBJECT,
                     "the memory object is a buffer, not an image");
  return static_cast<TextureStorage &>(*Self.Contents);
}

Error publishImage(const std::shared_ptr<TextureStorage> &Contents,
                   Memory *&Out) {
  return publish<Memory>(
      new Memory(Contents, 0, Contents->getBytes(), /*IsImage=*/true), Out);
}

Error createImage(Context &Owner, ur_mem_flags_t Flags,
                  const ur_image_format_t &Format, const ur_image_desc_t &Desc,
                  void *Host, Memory *&Out) {
  if (Error Err = checkHostPointer(Flags, Host))
    return Err;
  auto Contents = TextureStorage::create(Owner, Format, Desc);
  if (!Contents)
    return Contents.takeError();
  if (Host)
    if (Error Err = (*Contents)->startOnHost(
            Host, Desc, !(Flags & UR_MEM_FLAG_USE_HOST_POINTER)))
      return Err;
  return publishImage(*Contents, Out);
}

Error importImage(ur_native_handle_t Native, Context &Owner,
                  const ur_image_format_t &Format, const ur_image_desc_t &Desc,
                  const ur_mem_native_properties_t *Properties, Memory *&Out) {
  auto Contents = TextureStorage::create(Owner, Format, Desc);
  if (!Contents)
    return Contents.takeError();
  if (Error Err =
          (*Contents)->startOnDevice((void *)Native, getOwnership(Properties)))
    return Err;
  return publishImage(*Contents, Out);
}

Error queryImage(Memory &Self, ur_image_info_t Key, Reply Answer) {
  Expected<TextureStorage &> Image = getImage(Self);
  if (!Image)
    return Image.takeError();
  ol_dimensions_t Size = Image->Desc.Size;
  switch (Key) {
  case UR_IMAGE_INFO_FORMAT:
    return Answer(Image->Format);
  case UR_IMAGE_INFO_ELEMENT_SIZE:
    return Answer(Image->PixelSize);
  case UR_IMAGE_INFO_ROW_PITCH:
    return Answer(Image->PixelSize * Size.x);
  case UR_IMAGE_INFO_SLICE_PITCH:
    return Answer(Image->PixelSize * Size.x * Size.y);
  case UR_IMAGE_INFO_WIDTH:
    return Answer(size_t(Size.x));
  case UR_IMAGE_INFO_HEIGHT:
    return Answer(size_t(Size.y));
  case UR_IMAGE_INFO_DEPTH:
    return Answer(size_t(Size.z));
  case UR_IMAGE_INFO_ARRAY_SIZE:
    return Answer(size_t(0));
  case UR_IMAGE_INFO_NUM_MIP_LEVELS:
  case UR_IMAGE_INFO_NUM_SAMPLES:
    return Answer(uint32_t(0));
  default:
    return makeUnknownKeyError(Key);
  }
}

/// A box of an image that a queue may use.
struct Pixels {
  static Expected<Pixels> find(Queue &On, Memory &Self, ur_rect_offset_t Origin,
                               ur_rect_region_t Box) {
    Expected<TextureStorage &> Image = getImage(Self);
    if (!Image)
      return Image.takeError();
    if (Error Err = Self.checkContext(*On.Owner))
      return Err;
    Pixels Found{*Image};
    if (Error Err = toPixels(Origin.x, Origin.y, Origin.z)
                        .moveInto(Found.Region.Origin))
      return Err;
    if (Error Err = toPixels(Box.width, Box.height, Box.depth)
                        .moveInto(Found.Region.Size))
      return Err;
    return Found;
  }

  Expected<olx_image_handle_t> acquire(Queue &On, Submission &Command,
                                       Access How) {
    Expected<void *> Place = Image.acquire(Command.Offload, On.Dev.Slot, 0, 1,
                                           How, Command.IsBlocked);
    if (!Place)
      return Place.takeError();
    return static_cast<olx_image_handle_t>(*Place);
  }

  TextureStorage &Image;
  olx_image_region_t Region = {};
};

template <ur_command_t Kind>
Error transferPixels(Queue &On, Memory &Self, bool Blocking,
                     ur_rect_offset_t Origin, ur_rect_region_t Box,
                     size_t RowPitch, size_t SlicePitch, void *Host,
                     CommandEvents Events) {
  constexpr bool Reads = Kind == UR_COMMAND_MEM_IMAGE_READ;
  Expected<Pixels> Part = Pixels::find(On, Self, Origin, Box);
  if (!Part)
    return Part.takeError();
  olx_rect_t Rect = Part->Image.describeTransfer(Host, Part->Region.Size,
                                                 RowPitch, SlicePitch);
  auto Run = [&](Submission &Command) -> Error {
    auto Image =
        Part->acquire(On, Command, Reads ? Access::Read : Access::Update);
    if (!Image)
      return Image.takeError();
    if (Error Err = check((Reads ? olxReadImage : olxWriteImage)(
            Command.Offload, *Image, &Part->Region, &Rect));
        Err || Reads)
      return Err;
    Command.noteWrite(Part->Image, 0, 1);
    return Error::success();
  };
  return On.submit(Kind, Events, Run, Blocking);
}

Error copyImage(Queue &On, Memory &From, Memory &To,
                ur_rect_offset_t FromOrigin, ur_rect_offset_t ToOrigin,
                ur_rect_region_t Box, CommandEvents Events) {
  Expected<Pixels> Source = Pixels::find(On, From, FromOrigin, Box);
  if (!Source)
    return Source.takeError();
  Expected<Pixels> Target = Pixels::find(On, To, ToOrigin, Box);
  if (!Target)
    return Target.takeError();
  auto Run = [&](Submission &Command) -> Error {
    auto Src = Source->acquire(On, Command, Access::Read);
    if (!Src)
      return Src.takeError();
    auto Dst = Target->acquire(On, Command, Access::Update);
    if (!Dst)
      return Dst.takeError();
    if (Error Err =
            check(olxCopyImage(Command.Offload, *Dst, &Target->Region.Origin,
                               *Src, &Source->Region)))
      return Err;
    Command.noteWrite(Target->Image, 0, 1);
    return Error::success();
  };
  return On.submit(UR_COMMAND_MEM_IMAGE_COPY, Events, Run);
}

} // namespace

UR_ENTRY(urMemImageCreate, createImage)
UR_ENTRY(urMemImageCreateWithNativeHandle, importImage)
UR_ENTRY(urMemImageGetInfo, queryImage)
UR_ENTRY(urEnqueueMemImageRead, transferPixels<UR_COMMAND_MEM_IMAGE_READ>)
UR_ENTRY(urEnqueueMemImageWrite, transferPixels<UR_COMMAND_MEM_IMAGE_WRITE>)
UR_ENTRY(urEnqueueMemImageCopy, copyImage)

} // namespace adapter
