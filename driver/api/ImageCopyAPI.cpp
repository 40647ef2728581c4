//===- ImageCopyAPI.cpp - Entry points that copy images -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CommandList.h"
#include "Entry.h"
#include "Image.h"

using namespace llvm;
using namespace zep;

namespace {

/// A region of an image, as a box of bytes.
struct Pixels {
  backend::RectCopy::End Place;
  backend::Dim3 Extent; ///< Bytes in a row, rows and slices.
};

Error refuseImageCopy(const Twine &Why) {
  return violation("I2", ZE_RESULT_ERROR_INVALID_ARGUMENT, Why);
}

/// Checks \p Region, and finds its bytes. A null region means the whole image.
Expected<Pixels> locatePixels(const Image &Subject,
                              const ze_image_region_t *Region) {
  const compiler::ImageHeader &Header = Subject.Header;
  backend::Dim3 Origin{}, Extent = std::to_array(Header.Size);
  if (Region) {
    Origin = {Region->originX, Region->originY, Region->originZ};
    Extent = {Region->width, Region->height, Region->depth};
  }
  for (auto [Axis, First, Count, Size] :
       zip(StringRef("xyz"), Origin, Extent, Header.Size))
    if (!Count || uint64_t(First) + Count > Size)
      return refuseImageCopy("in " + Twine(Axis) + ", the region has " +
                             Twine(Count) + " pixels from " + Twine(First) +
                             " and the image has " + Twine(Size));
  Extent[0] *= Header.PixelBytes;
  return Pixels{{reinterpret_cast<char *>(&Subject.Header + 1) +
                     Origin[2] * Header.SlicePitch +
                     Origin[1] * Header.RowPitch +
                     size_t(Origin[0]) * Header.PixelBytes,
                 Header.RowPitch, Header.SlicePitch},
                Extent};
}

struct Pitches {
  size_t Row = 0, Slice = 0; ///< Zero means tightly packed.
};

/// Appends a copy between an image and ordinary \p Memory.
Error appendTransfer(CommandList &List, Image &Subject,
                     const ze_image_region_t *Region, bool ToImage,
                     const void *Memory, Pitches Given,
                     CommandList::Events Edges) {
  Expected<Pixels> Part = locatePixels(Subject, Region);
  if (!Part)
    return Part.takeError();

  if (Hooks *Active = hooks())
    if (Error Err = Active->checkImagePitches(Subject, Given.Row, Given.Slice))
      return Err;
  auto [Width, Height, Depth] = Part->Extent;
  // The API calls the layers of a 1-D array slices, but they are stored as
  // rows.
  if (Subject.Type == ZE_IMAGE_TYPE_1DARRAY && Given.Slice)
    Given = {Given.Slice};
  backend::RectCopy::End Other{static_cast<char *>(const_cast<void *>(Memory)),
                               Given.Row ? Given.Row : Width};
  Other.SlicePitch = Given.Slice && Subject.hasSlices()
                         ? Given.Slice
                         : Other.RowPitch * Height;
  if (Other.RowPitch < Width || Other.SlicePitch < Other.RowPitch * Height)
    return refuseImageCopy("a pitch is smaller than the region");
  return List.append(
      op::CopyRect{{ToImage ? Part->Place : Other,
                    ToImage ? Other : Part->Place, Width, Height, Depth},
                   ToImage},
      Edges, {}, Ref<Object>(&Subject));
}

Error appendPitchedTransfer(CommandList &List, Image &Subject,
                            const ze_image_region_t *Region, bool ToImage,
                            const void *Memory, Pitches Given,
                            CommandList::Events Edges) {
  if (Error Err = requireAPI(PitchedImageCopyAPI))
    return Err;
  return appendTransfer(List, Subject, Region, ToImage, Memory, Given, Edges);
}

Error appendImageCopy(CommandList &List, Image &To, Image &From,
                      const ze_image_region_t *ToRegion,
                      const ze_image_region_t *FromRegion,
                      CommandList::Events Edges) {
  if (std::memcmp(&To.Format, &From.Format, sizeof(To.Format)) != 0)
    return refuseImageCopy("the two images differ in format");
  Pixels Target, Source;
  if (Error Err = locatePixels(To, ToRegion).moveInto(Target))
    return Err;
  if (Error Err = locatePixels(From, FromRegion).moveInto(Source))
    return Err;
  if (Target.Extent != Source.Extent)
    return refuseImageCopy("the two regions differ in size");
  auto [Width, Height, Depth] = Target.Extent;
  backend::RectCopy Copy{Target.Place, Source.Place, Width, Height, Depth};
  if (Copy.overlaps())
    return makeOverlapError();
  return List.append(op::CopyRect{Copy, /*ToImage=*/true}, Edges, {},
                     {&To, &From});
}

} // namespace

ze_result_t zeCommandListAppendImageCopy(ze_command_list_handle_t Handle,
                                         ze_image_handle_t To,
                                         ze_image_handle_t From,
                                         ze_event_handle_t Signal,
                                         uint32_t Count,
                                         ze_event_handle_t *Waits) {
  return enter(__func__, {Handle, To, From}, [&] {
    return appendImageCopy(unwrap(Handle), unwrap(To), unwrap(From), nullptr,
                           nullptr, {Signal, Count, Waits});
  });
}

ze_result_t zeCommandListAppendImageCopyRegion(
    ze_command_list_handle_t Handle, ze_image_handle_t To,
    ze_image_handle_t From, const ze_image_region_t *ToRegion,
    const ze_image_region_t *FromRegion, ze_event_handle_t Signal,
    uint32_t Count, ze_event_handle_t *Waits) {
  return enter(__func__, {Handle, To, From}, [&] {
    return appendImageCopy(unwrap(Handle), unwrap(To), unwrap(From), ToRegion,
                           FromRegion, {Signal, Count, Waits});
  });
}

ze_result_t zeCommandListAppendImageCopyToMemory(
    ze_command_list_handle_t Handle, void *To, ze_image_handle_t From,
    const ze_image_region_t *Region, ze_event_handle_t Signal, uint32_t Count,
    ze_event_handle_t *Waits) {
  return enter(__func__, {Handle, From, To}, [&] {
    return appendTransfer(unwrap(Handle), unwrap(From), Region,
                          /*ToImage=*/false, To, {}, {Signal, Count, Waits});
  });
}

ze_result_t zeCommandListAppendImageCopyFromMemory(
    ze_command_list_handle_t Handle, ze_image_handle_t To, const void *From,
    const ze_image_region_t *Region, ze_event_handle_t Signal, uint32_t Count,
    ze_event_handle_t *Waits) {
  return enter(__func__, {Handle, To, From}, [&] {
    return appendTransfer(unwrap(Handle), unwrap(To), Region, /*ToImage=*/true,
                          From, {}, {Signal, Count, Waits});
  });
}

ze_result_t zeCommandListAppendImageCopyToMemoryExt(
    ze_command_list_handle_t Handle, void *To, ze_image_handle_t From,
    const ze_image_region_t *Region, uint32_t RowPitch, uint32_t SlicePitch,
    ze_event_handle_t Signal, uint32_t Count, ze_event_handle_t *Waits) {
  return enter(__func__, {Handle, From, To}, [&] {
    return appendPitchedTransfer(unwrap(Handle), unwrap(From), Region,
                                 /*ToImage=*/false, To, {RowPitch, SlicePitch},
                                 {Signal, Count, Waits});
  });
}

ze_result_t zeCommandListAppendImageCopyFromMemoryExt(
    ze_command_list_handle_t Handle, ze_image_handle_t To, const void *From,
    const ze_image_region_t *Region, uint32_t RowPitch, uint32_t SlicePitch,
    ze_event_handle_t Signal, uint32_t Count, ze_event_handle_t *Waits) {
  return enter(__func__, {Handle, To, From}, [&] {
    return appendPitchedTransfer(unwrap(Handle), unwrap(To), Region,
                                 /*ToImage=*/true, From, {RowPitch, SlicePitch},
                                 {Signal, Count, Waits});
  });
}
