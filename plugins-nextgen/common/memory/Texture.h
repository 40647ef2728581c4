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

/// A texture or a sampler: a driver's object whose handle a kernel takes as an
/// argument. The user and the commands that use the object share its ownership.
/// Immutable.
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

  // The next three functions check their arguments, and enqueue the commands.

  /// Copies between the texture and \p Memory. Memory that the runtime did not
  /// allocate is taken to belong to \p Claimed.
  Error transfer(GenericQueueTy &Queue, const olx_image_region_t &Region,
                 Direction Way, RectCopy::End Memory, GenericDeviceTy &Claimed);
  Error copy(GenericQueueTy &Queue, ol_dimensions_t Origin, TextureTy &From,
             const olx_image_region_t &Region);
  Error fill(GenericQueueTy &Queue, const olx_image_region_t &Region,
             const void *Pixel);

  const olx_image_desc_t Desc;

protected:
  /// \p Desc must be a result of complete().
  TextureTy(GenericDeviceTy &Device, const olx_image_desc_t &Desc)
      : KernelObjectTy(Device), Desc(Desc) {}

  /// Returns the layout in bytes of \p Size pixels, with no gaps between rows.
  RectCopy getShape(ol_dimensions_t Size) const;

  /// Whether appendTransfer() supports the layout of \p Memory, which the
  /// device can reach. It must support any allocation without gaps between
  /// rows.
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

/// The optional part of a device that creates textures and samplers.
/// Thread-safe.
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
