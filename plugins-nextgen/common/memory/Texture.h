//===- Texture.h - Images of pixels, and samplers ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the API calls an image is a texture here, because "image" also
// means the binary of a program.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_TEXTURE_H
#define OFFLOAD_TEXTURE_H

#include "GenericQueue.h"

namespace offload {

/// A driver's object that kernels take by its handle. The user's handle and
/// the commands that use it share it. Immutable.
class KernelObjectTy : public Resource {
public:
  virtual void *getNative() const = 0;

  GenericDeviceTy &Device;

protected:
  explicit KernelObjectTy(GenericDeviceTy &Device) : Device(Device) {}

private:
  DeviceUse Use{Device, DeviceUse::Texture};
};

class TextureTy : public KernelObjectTy,
                  public std::enable_shared_from_this<TextureTy> {
public:
  enum Direction { FromMemory, ToMemory };

  /// Checks \p Given, and sets the sizes of the dimensions that it lacks to 1.
  static Expected<olx_image_desc_t> complete(olx_image_desc_t Given,
                                             const olx_image_limits_t &Limits);

  // These check their arguments, and choose a route.

  /// \p Claimed says where memory is that the runtime did not allocate.
  Error transfer(GenericQueueTy &Queue, const olx_image_region_t &Region,
                 Direction Way, RectCopy::End Memory, GenericDeviceTy &Claimed);
  Error copy(GenericQueueTy &Queue, ol_dimensions_t Origin, TextureTy &From,
             const olx_image_region_t &Region);
  Error fill(GenericQueueTy &Queue, const olx_image_region_t &Region,
             const void *Pixel);

  const olx_image_desc_t Desc;

protected:
  /// \p Desc is from complete().
  TextureTy(GenericDeviceTy &Device, const olx_image_desc_t &Desc)
      : KernelObjectTy(Device), Desc(Desc) {}

  /// The bytes of \p Size pixels, with no gaps at either end.
  RectCopy getShape(ol_dimensions_t Size) const;

  /// Whether appendTransfer takes \p Memory, which the device can reach. It
  /// must take any allocation without gaps.
  virtual bool canTransfer(ol_dimensions_t Size,
                           const RectCopy::End &Memory) const = 0;
  virtual Error appendTransfer(StreamTy &Stream,
                               const olx_image_region_t &Region, Direction Way,
                               const RectCopy::End &Memory) const = 0;
  virtual Error appendCopy(StreamTy &Stream, ol_dimensions_t Origin,
                           const TextureTy &From,
                           const olx_image_region_t &Region) const = 0;

private:
  Error check(GenericQueueTy &Queue, const olx_image_region_t &Region) const;
  Error enqueueTransfer(GenericQueueTy &Queue, const olx_image_region_t &Region,
                        Direction Way, const RectCopy::End &Memory,
                        ResourceRef Hold);
  Error relay(GenericQueueTy &Queue, const olx_image_region_t &Region,
              Direction Way, RectCopy::End Memory, GenericDeviceTy &Claimed);
};

/// What a device with OLX_FEATURE_IMAGES offers. Thread-safe.
class TextureMakerTy {
public:
  virtual olx_image_limits_t getLimits() const = 0;
  virtual Expected<std::shared_ptr<TextureTy>>
  create(const olx_image_desc_t &Desc) = 0;
  virtual std::shared_ptr<TextureTy> adopt(const olx_image_desc_t &Desc,
                                           void *Native, bool Own) = 0;
  virtual Expected<std::shared_ptr<KernelObjectTy>>
  createSampler(const olx_sampler_desc_t &Desc) = 0;

protected:
  ~TextureMakerTy() = default;
};

unsigned countChannels(olx_channel_order_t Order);
unsigned getChannelBytes(olx_channel_type_t Type);

} // namespace offload

#endif
