//===- Device.cpp - A back end's device, as the profile shows it ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Device.h"

#include "Arguments.h"
#include "Hooks.h"

using namespace llvm;
using namespace zep;

namespace {

constexpr TimerFacts NanosecondTimer{1'000'000'000, 64, 64};

/// Gives \p Facts the identity and the limits of the Intel GPU \p Part.
void imitate(backend::DeviceFacts &Facts, const PartFacts &Part,
             const Placement &Place) {
  Facts.Type = ZE_DEVICE_TYPE_GPU;
  Facts.VendorId = 0x8086;
  Facts.DeviceId = Part.PCIId;
  Facts.PCIAddress =
      Part.Integrated ? ze_pci_address_ext_t{.device = 2}
                      : ze_pci_address_ext_t{.bus = 0x29 + 0x11 * Place.Card};
  Facts.ClockMHz = Part.ClockMHz;
  Facts.Cores = Part.Slices * Part.CoresPerSlice * Place.Tiles;
  Facts.UnitsPerCore = Part.UnitsPerCore;
  Facts.ThreadsPerUnit = Part.ThreadsPerUnit;
  Facts.SIMDWidth = Part.SIMDWidth;
  Facts.VectorBytes = 0;
  // Limits can only be lowered, since the back end runs whatever they allow.
  Facts.HasImages &= Part.HasImages;
  Facts.MaxGroupSize = std::min(Facts.MaxGroupSize, Part.MaxGroupSize);
  for (uint32_t &Size : Facts.MaxGroupDims)
    Size = std::min(Size, Part.MaxGroupSize);
  Facts.LocalMemorySize = std::min(Facts.LocalMemorySize, Part.LocalMemorySize);
}

DeviceDescription describeDevice(backend::DeviceFacts Facts,
                                 const Placement &Place) {
  const Profile &ActiveProfile = *settings().ActiveProfile;
  const std::optional<ImitatedCards> &Cards = ActiveProfile.Cards;
  // Programs search a GPU's name for "Intel", so its note avoids that word.
  std::string Note = Facts.Type == ZE_DEVICE_TYPE_GPU ? " (portable driver"
                                                      : " (not an Intel GPU";
  if (ActiveProfile.Imitation)
    Note += ("; imitating profile '" + ActiveProfile.Name + "'").str();
  Note += ')';
  Facts.Name =
      Facts.Name.substr(0, ZE_MAX_DEVICE_NAME - 1 - Note.size()) + Note;
  if (Cards) {
    Facts.MemorySize = Cards->MemorySize * Place.Tiles;
    for (auto [Byte, Letter] : zip(Facts.UUID, ActiveProfile.Name))
      Byte ^= Letter;
    Facts.UUID[14] ^= Place.Card;
    Facts.UUID[15] ^= Place.Tile ? *Place.Tile + 1 : 0;
  }
  DeviceDescription Result{
      Facts, Cards ? Cards->MaxAllocation : Facts.MemorySize, NanosecondTimer,
      !ActiveProfile.Imitation &&
          (Facts.UsesHostMemory || Facts.ReachesPageableMemory)};
  if (Cards && Cards->Part) {
    imitate(Result.Facts, *Cards->Part, Place);
    Result.Timer = Cards->Part->Timer;
  }
  if (Hooks *Active = hooks())
    Active->restrictDevice(Result);
  return Result;
}

template <typename T> const T *addressIn(const std::optional<T> &Value) {
  return Value ? &*Value : nullptr;
}

} // namespace

Device::Device(backend::Device &Hardware, const Placement &Place)
    : Device(Hardware, Place, describeDevice(Hardware.facts(), Place)) {}

Device::Device(backend::Device &Hardware, const Placement &Place,
               const DeviceDescription &Description)
    : Object(ObjectKind::Device), Hardware(Hardware), Place(Place),
      Imitated(addressIn(settings().ActiveProfile->Cards)),
      Part(Imitated ? addressIn(Imitated->Part) : nullptr),
      Facts(Description.Facts), MaxAllocation(Description.MaxAllocation),
      FP64(!Imitated || Place.Card < Imitated->WithFP64),
      Timer(Description.Timer),
      ReachesSystemMemory(Description.ReachesSystemMemory) {
  createHandle();
}

bool Device::canAccess(Device &Peer) {
  if (Imitated)
    return Place.Card == Peer.Place.Card;
  return &Peer == this || Hardware.canAccess(Peer.Hardware);
}

Expected<uint64_t> Device::timestamp() {
  Expected<uint64_t> Now = Hardware.now();
  if (!Now)
    return Now;
  return toTicks(DeviceClock::Global, *Now);
}

uint64_t Device::toTicks(DeviceClock Clock, uint64_t Nanoseconds) const {
  // Whole seconds are converted apart, so that the product cannot overflow.
  constexpr uint64_t Second = 1'000'000'000;
  uint64_t Ticks = Nanoseconds / Second * Timer.TicksPerSecond +
                   Nanoseconds % Second * Timer.TicksPerSecond / Second;
  if (Hooks *Active = hooks())
    return Active->presentTicks(*this, Clock, Ticks);
  return Ticks & validTickBits(Clock);
}

Expected<const QueueGroup &> Device::findGroup(uint32_t Ordinal,
                                               uint32_t Queue) {
  ArrayRef<QueueGroup> Groups = settings().ActiveProfile->Groups;
  if (Ordinal >= Groups.size())
    return violation("L4", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "there is no queue group " + Twine(Ordinal) +
                         "; the device has " + Twine(Groups.size()));
  if (Queue >= Groups[Ordinal].Queues)
    return violation("L4", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "there is no queue " + Twine(Queue) + "; group " +
                         Twine(Ordinal) + " has " +
                         Twine(Groups[Ordinal].Queues));
  return Groups[Ordinal];
}

Error Device::reserve(uint64_t Size) {
  if (!SubDevices.empty()) {
    uint64_t Share = divideCeil(Size, SubDevices.size());
    for (auto [Done, Tile] : enumerate(SubDevices))
      if (Error Err = Tile->reserve(Share)) {
        for (Device *Earlier : ArrayRef(SubDevices).take_front(Done))
          Earlier->unreserve(Share);
        return Err;
      }
    return Error::success();
  }
  uint64_t Used = Reserved;
  do {
    if (Size > Facts.MemorySize - Used)
      return makeError(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
                       Twine(Size) + " bytes are asked for, but only " +
                           Twine(Facts.MemorySize - Used) + " of " +
                           Twine(Facts.MemorySize) + " are free");
  } while (!Reserved.compare_exchange_weak(Used, Used + Size));
  return Error::success();
}

void Device::unreserve(uint64_t Size) {
  assert((!SubDevices.empty() || Size <= Reserved) &&
         "only reserved memory is given back");
  if (SubDevices.empty())
    Reserved -= Size;
  for (Device *Tile : SubDevices)
    Tile->unreserve(divideCeil(Size, SubDevices.size()));
}

Expected<uint64_t> Device::freeMemory() {
  uint64_t Unreserved = Facts.MemorySize - Reserved;
  for (const Device *Tile : SubDevices)
    Unreserved -= Tile->Reserved;
  if (Imitated)
    return Unreserved;
  Expected<uint64_t> Free = Hardware.freeMemory();
  if (!Free)
    return Free;
  return std::min(*Free, Unreserved);
}

Error Device::runNow(function_ref<Error(backend::Stream &)> Submit) {
  offload::ScopedLock Lock(OwnStreamMutex);
  if (!OwnStream)
    if (Error Err = Hardware.createStream().moveInto(OwnStream))
      return Err;
  Error Err = Submit(*OwnStream);
  return joinErrors(std::move(Err), OwnStream->synchronize());
}

Expected<bool> Device::noteLoss(Expected<bool> Outcome) {
  if (Outcome)
    return Outcome;
  return handleErrors(Outcome.takeError(),
                      [&](std::unique_ptr<ResultError> Failed) {
                        if (Failed->Code == ZE_RESULT_ERROR_DEVICE_LOST)
                          Lost = true;
                        return Error(std::move(Failed));
                      });
}

Error Device::status() const {
  if (!Lost)
    return Error::success();
  return makeError(ZE_RESULT_ERROR_DEVICE_LOST, "a kernel has faulted");
}
