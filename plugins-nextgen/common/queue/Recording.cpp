//===- Recording.cpp - Commands that are kept to run again ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Recording.h"
#include "GenericDevice.h"

using namespace llvm;

namespace offload {

void Recording::keep(ResourceRef Object) {
  const Resource *Key = Object.get();
  Kept.try_emplace(Key, std::move(Object));
}

void Recording::use(const void *Ptr) {
  // Staging buffers have the size 0. The recording owns those that it uses.
  if (std::optional<Allocation> Found = Device.getAllocations().find(Ptr);
      Found && Found->Size)
    Memory.try_emplace(Found->Base, *Found);
}

void Recording::use(const Launch &What) {
  // Any argument of the size of a pointer may be one.
  for (auto [Index, Slot] : llvm::enumerate(What.Slots))
    if (const void *Ptr; !Slot.IsLocal && Slot.Size == sizeof(Ptr)) {
      std::memcpy(&Ptr, What.getValue(Index), sizeof(Ptr));
      use(Ptr);
    }
}

void Recording::append(const std::shared_ptr<Recording> &Other) {
  Memory.insert_range(Other->Memory);
  add([Other](StreamTy &Stream) { return Other->playEach(Stream); });
}

Error Recording::finish() {
  assert(!Batch && "a recording is finished once");
  if (Commands.empty())
    return Error::success();
  return Device
      .createBatch([this](StreamTy &Stream) { return playEach(Stream); })
      .moveInto(Batch);
}

Error Recording::checkMemory() const {
  for (const auto &[Base, Then] : Memory) {
    std::optional<Allocation> Now = Device.getAllocations().find(Base);
    if (!Now || Now->Serial != Then.Serial)
      return makeError(OL_ERRC_INVALID_ARGUMENT,
                       "the recording uses the memory at " +
                           formatAddress(Base) + ", which has been freed");
  }
  return Error::success();
}

Error Recording::replay(StreamTy &Stream) const {
  if (Batch)
    return Batch->replay(Stream);
  return Stream.play([this](StreamTy &On) { return playEach(On); });
}

Error Recording::playEach(StreamTy &Stream) const {
  for (const StreamCommand &Command : Commands)
    if (Error Err = Command(Stream))
      return Err;
  return Error::success();
}

} // namespace offload
