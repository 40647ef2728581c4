//===- Image.h - Images and samplers ----------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_IMAGE_H
#define ZEP_CORE_IMAGE_H

#include "Context.h"
#include "ImageLayout.h"

namespace zep {

/// Intel's driver got the extension for pitched copies long after API 1.3,
/// which defined it.
constexpr uint32_t PitchedImageCopyAPI = 7;

/// What a kernel takes by its handle. Immutable.
class Resource : public Object {
public:
  Resource(ObjectKind Kind, Context &Owner, Device &Dev, uint64_t Argument)
      : Object(Kind, &Owner), Owner(Owner), Dev(Dev), Argument(Argument) {}

  Context &Owner;
  Device &Dev;
  /// What stands for it among a launch's arguments.
  const uint64_t Argument;
};

class Sampler : public Resource {
public:
  using Resource::Resource;
};

/// Its memory, a header and rows of pixels, goes when its handle does.
class Image : public Resource {
public:
  Image(Context &Owner, Device &Dev, const ze_image_desc_t &Desc,
        compiler::ImageHeader &Header)
      : Resource(ObjectKind::Image, Owner, Dev, uintptr_t(&Header)),
        Type(Desc.type), Format(Desc.format),
        IsWritable(Desc.flags & ZE_IMAGE_FLAG_KERNEL_WRITE), Header(Header) {}

  /// Whether this suits a parameter. If not, \p Parameter names that.
  Error checkFits(compiler::ImageInfo Wanted,
                  const llvm::Twine &Parameter) const;

  const ze_image_type_t Type;
  const ze_image_format_t Format;
  const bool IsWritable;
  compiler::ImageHeader &Header;

private:
  void close() override;
};

/// Refuses a device that has no images. \p What is what needs them.
Error requireImages(const Device &Dev, const llvm::Twine &What);

} // namespace zep

#endif
