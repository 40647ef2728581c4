//===- Image.h - Images and samplers ----------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_IMAGE_H
#define ZEP_CORE_IMAGE_H

#include "Context.h"
#include "ImageLayout.h"

namespace zep {

/// Profiles offer pitched image copies from API 1.7 on. API 1.3 defined the
/// extension, but Intel's driver got it much later.
constexpr uint32_t PitchedImageCopyAPI = 7;

/// The limits of Intel's GPUs. Buffer images are not supported.
constexpr ze_device_image_properties_t ImageLimits{.maxImageDims1D = 16384,
                                                   .maxImageDims2D = 16384,
                                                   .maxImageDims3D = 2048,
                                                   .maxImageArraySlices = 2048,
                                                   .maxSamplers = 16,
                                                   .maxReadImageArgs = 128,
                                                   .maxWriteImageArgs = 128};

/// An image or a sampler: an object whose handle is a kernel argument.
/// Immutable.
class Resource : public Object {
public:
  Resource(ObjectKind Kind, Context &Owner, Device &Dev, uint64_t Argument)
      : Object(Kind, &Owner), Owner(Owner), Dev(Dev), Argument(Argument) {}

  Context &Owner;
  Device &Dev;
  /// The value that a kernel gets for this object.
  const uint64_t Argument;
};

class Sampler : public Resource {
public:
  using Resource::Resource;
};

/// An image is a header followed by rows of pixels, in device memory. That
/// memory is freed when the handle is destroyed.
class Image : public Resource {
public:
  /// Allocates an image, and gives the client its handle.
  static Error create(Context &Owner, Device &Dev, const ze_image_desc_t &Desc,
                      ze_image_handle_t *Out);

  Image(Context &Owner, Device &Dev, const ze_image_desc_t &Desc,
        compiler::ImageHeader &Header)
      : Resource(ObjectKind::Image, Owner, Dev, uintptr_t(&Header)),
        Type(Desc.type), Format(Desc.format),
        IsWritable(Desc.flags & ZE_IMAGE_FLAG_KERNEL_WRITE), Header(Header) {}

  /// Checks that the image has the shape that a kernel's parameter declares.
  /// \p Parameter names the parameter in the error.
  Error checkFits(compiler::ImageInfo Wanted,
                  const llvm::Twine &Parameter) const;

  /// Whether the API gives images of this type a slice pitch.
  bool hasSlices() const {
    return Type == ZE_IMAGE_TYPE_1DARRAY || Type >= ZE_IMAGE_TYPE_2DARRAY;
  }

  const ze_image_type_t Type;
  const ze_image_format_t Format;
  const bool IsWritable;
  compiler::ImageHeader &Header;

private:
  void close() override;
};

/// Checks \p Desc, and returns the header that such an image would have.
Expected<compiler::ImageHeader> describeImage(const Device &Dev,
                                              const ze_image_desc_t &Desc);

/// Refuses a device that has no images. The error says that \p What needs them.
Error requireImages(const Device &Dev, const llvm::Twine &What);

} // namespace zep

#endif
