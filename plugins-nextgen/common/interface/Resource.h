//===- Resource.h - Objects that commands keep alive ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_RESOURCE_H
#define OFFLOAD_RESOURCE_H

#include "AllocationMap.h"

#include <memory>
#include <tuple>

namespace offload {

/// An object that must stay alive while a command uses it, such as a program or
/// a texture. Queues and recordings share its ownership for that time.
class Resource {
public:
  virtual ~Resource() = default;
};
using ResourceRef = std::shared_ptr<const Resource>;

/// Makes one resource that owns all of \p Objects.
template <typename... Types> ResourceRef makeResource(Types... Objects) {
  struct Bundle final : Resource {
    explicit Bundle(Types... Objects) : Owned(std::move(Objects)...) {}
    std::tuple<Types...> Owned;
  };
  return std::make_shared<Bundle>(std::move(Objects)...);
}

/// Owns pinned host memory through which a copy passes. It is no Resource, so
/// that a staged copy allocates nothing. The memory is reused as soon as the
/// buffer is destroyed, so the buffer must outlive the commands that use it.
class StagingBuffer {
public:
  using ReleaseFn = void (*)(MemoryChunk);

  StagingBuffer() = default;
  StagingBuffer(MemoryChunk Chunk, ReleaseFn Release)
      : Chunk(Chunk), Release(Release) {}
  StagingBuffer(StagingBuffer &&Other) noexcept { *this = std::move(Other); }
  StagingBuffer &operator=(StagingBuffer &&Other) noexcept {
    std::swap(Chunk, Other.Chunk);
    std::swap(Release, Other.Release);
    return *this;
  }
  ~StagingBuffer() {
    if (Release)
      Release(Chunk);
  }

  /// Returns null for an empty buffer.
  char *get() const { return Release ? Chunk.getAddress() : nullptr; }

private:
  MemoryChunk Chunk{};
  ReleaseFn Release = nullptr;
};

} // namespace offload

#endif
