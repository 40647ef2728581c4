//===- GenericDevice.cpp - What every device does -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "GenericDevice.h"
#include "CopyPipeline.h"

#include "DeviceImage.h"
#include "MemoryManager.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace offload {

/// For each thread, more or less.
static constexpr size_t MaxIdleQueues = 8;
static constexpr std::chrono::milliseconds VacatePatience(128);

DeviceUse::DeviceUse(GenericDeviceTy &Device, Kind What)
    : Count(Device.Uses[What]) {
  ++Count;
}

GenericDeviceTy::GenericDeviceTy(MemoryManager &Memory) : Memory(Memory) {}

GenericDeviceTy::~GenericDeviceTy() = default;

StringRef GenericDeviceTy::getName() const {
  return std::get<std::string>(Info.find(OL_DEVICE_INFO_NAME)->Value);
}

void GenericDeviceTy::addLimitsToInfo() {
  ol_dimensions_t Size = Limits.GroupSizePerDimension;
  ol_dimensions_t Groups = Limits.GroupsPerDimension;
  uint64_t Total = SaturatingMultiply(uint64_t(Groups.x) * Groups.y,
                                      uint64_t(Groups.z) * Limits.GroupSize);
  Info.add("Max Group size", Limits.GroupSize,
           OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE);
  Info.addDimensions("Workgroup Max Size per Dimension", Size.x, Size.y, Size.z,
                     OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION);
  Info.add("Maximum Grid Dimensions", Total, OL_DEVICE_INFO_MAX_WORK_SIZE);
  Info.addDimensions("Grid Size per Dimension", uint64_t(Size.x) * Groups.x,
                     uint64_t(Size.y) * Groups.y, uint64_t(Size.z) * Groups.z,
                     OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION);
  Info.add("Local memory size (bytes)", Limits.LocalMemory,
           OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE);
}

Expected<const GenericDeviceTy::DeviceList &> GenericDeviceTy::getSubDevices() {
  std::lock_guard Lock(SubDevicesMutex);
  if (!SubDevices) {
    if (Error Err = createSubDevices().moveInto(SubDevices))
      return Err;
    for (const std::unique_ptr<GenericDeviceTy> &Part : *SubDevices)
      Part->Parent = this;
  }
  return *SubDevices;
}

void GenericDeviceTy::forEachPart(function_ref<void(GenericDeviceTy &)> Visit) {
  Visit(*this);
  std::lock_guard Lock(SubDevicesMutex);
  if (SubDevices)
    for (const std::unique_ptr<GenericDeviceTy> &Part : *SubDevices)
      Part->forEachPart(Visit);
}

std::string GenericDeviceTy::dropUnused() {
  static constexpr const char *Nouns[DeviceUse::NumKinds] = {
      "a queue or its event", "an imported event",   "a program",
      "a recording",          "an image or sampler", "memory"};
  SmallVector<GenericDeviceTy *> Parts;
  forEachPart([&](GenericDeviceTy &Part) { Parts.push_back(&Part); });
  Memory.getTracker().sweep();
  for (GenericDeviceTy *Part : Parts) {
    if (Part->Pipeline)
      Part->Pipeline->dropQueues();
    for (auto &Idle : Part->IdleQueues) {
      decltype(Idle.Value) Dropped;
      ScopedLock Lock(Idle);
      std::swap(Dropped, Idle.Value);
    }
    Memory.trim(Part);
  }
  // The tracker lets go of an idle queue when a fence finds it so.
  Memory.getTracker().takeFence();

  SmallVector<StringRef> Left;
  for (size_t Kind = 0; Kind < DeviceUse::NumKinds; ++Kind)
    if (any_of(Parts, [&](auto *Part) { return Part->Uses[Kind] != 0; }))
      Left.push_back(Nouns[Kind]);
  return join(Left, ", ");
}

Error GenericDeviceTy::vacate() {
  std::string Left = dropUnused();
  if (!Left.empty())
    Memory.getTracker().takeFence().wait();
  // Other threads hold a queue or a block for a moment as they tidy up.
  for (std::chrono::milliseconds Pause(1); !Left.empty(); Pause *= 2) {
    if (Pause > VacatePatience)
      return makeError(OL_ERRC_INVALID_ARGUMENT,
                       "'" + getName() + "' still has " + Left);
    std::this_thread::sleep_for(Pause);
    Left = dropUnused();
  }
  return Error::success();
}

Expected<std::shared_ptr<GenericQueueTy>>
GenericDeviceTy::createQueue(bool ForCopies) {
  Expected<std::unique_ptr<StreamTy>> Stream = createStream(ForCopies);
  if (!Stream)
    return Stream.takeError();
  return std::make_shared<GenericQueueTy>(*this, Memory.getTracker(),
                                          std::move(*Stream));
}

Expected<std::shared_ptr<GenericQueueTy>> GenericDeviceTy::acquireQueue() {
  if (Error Err = checkAlive())
    return Err;
  std::shared_ptr<GenericQueueTy> Queue;
  auto TakeFrom = [&](auto &Idle) {
    ScopedLock Lock(Idle);
    if (!Idle.Value.empty())
      Queue = Idle.Value.pop_back_val();
    return Queue != nullptr;
  };
  if (TakeFrom(IdleQueues.own()) || any_of(IdleQueues, TakeFrom))
    return Queue;
  return createQueue(/*ForCopies=*/false);
}

void GenericDeviceTy::releaseQueue(std::shared_ptr<GenericQueueTy> Queue) {
  Queue->forgetUser();
  if (!Queue->isShared() &&
      expectedToOptional(Queue->isEmpty()).value_or(false)) {
    auto &Idle = IdleQueues.own();
    ScopedLock Lock(Idle);
    if (Idle.Value.size() < MaxIdleQueues) {
      Idle.Value.push_back(std::move(Queue));
      return;
    }
  }
  Memory.getTracker().abandon(std::move(Queue));
}

void GenericDeviceTy::releaseResources() {
  SubDevices.reset();
  Pipeline.reset();
  for (auto &Idle : IdleQueues) {
    decltype(Idle.Value) Dropped;
    ScopedLock Lock(Idle);
    std::swap(Dropped, Idle.Value);
  }
  Registry.clear();
}

Error GenericDeviceTy::runNow(function_ref<Error(GenericQueueTy &)> Enqueue) {
  Expected<std::shared_ptr<GenericQueueTy>> Queue = acquireQueue();
  if (!Queue)
    return Queue.takeError();
  (*Queue)->setCallerWaits(true);
  Error Enqueued = Enqueue(**Queue);
  // Also after a failure: what did start may use the caller's memory.
  Error Finished = (*Queue)->synchronize();
  (*Queue)->setCallerWaits(false);
  releaseQueue(std::move(*Queue));
  if (!Enqueued)
    return Finished;
  consumeError(std::move(Finished));
  return Enqueued;
}

Expected<std::shared_ptr<GenericProgramTy>>
GenericDeviceTy::loadProgram(StringRef Bytes, const ProgramOptions &Options) {
  if (Error Err = checkAlive())
    return Err;
  Expected<ImageBundle> Bundle = ImageBundle::parse(Bytes);
  if (!Bundle)
    return Bundle.takeError();

  std::optional<Failure> Refusal;
  for (const DeviceImage &Image : Bundle->Images) {
    Expected<std::shared_ptr<GenericProgramTy>> Program =
        loadImage(Image, Options);
    if (Program) {
      if (Error Err = (*Program)->construct())
        return addContext("running the program's constructors", std::move(Err));
      return Program;
    }
    Failure Next = Failure::take(Program.takeError());
    if (Refusal)
      Next.Text = Refusal->Text + "\nand its next image: " + Next.Text;
    Refusal = std::move(Next);
  }
  return Refusal->toError();
}

bool GenericDeviceTy::isValidImage(StringRef Bytes) {
  std::optional<ImageBundle> Bundle =
      expectedToOptional(ImageBundle::parse(Bytes));
  return Bundle && any_of(Bundle->Images, [&](const DeviceImage &Image) {
           return !errorToBool(checkImage(Image));
         });
}

} // namespace offload
