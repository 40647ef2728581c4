//===- Device.cpp - A back end's device, as the profile shows it ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Device.h"

#include "Entry.h"

using namespace llvm;
using namespace zep;

namespace {

// Strict mode keeps to the limits of most Intel GPUs.
constexpr uint32_t StrictLocalMemory = 64 << 10;
constexpr uint64_t StrictMaxAllocation = uint64_t(4) << 30;

constexpr TimerFacts StrictTimer{12'500'000, 36, 32};
constexpr TimerFacts NanosecondTimer{1'000'000'000, 64, 64};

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
  // The back end has to run whatever these allow.
  Facts.HasImages &= Part.HasImages;
  Facts.MaxGroupSize = std::min(Facts.MaxGroupSize, Part.MaxGroupSize);
  for (uint32_t &Size : Facts.MaxGroupDims)
    Size = std::min(Size, Part.MaxGroupSize);
  Facts.LocalMemorySize = std::min(Facts.LocalMemorySize, Part.LocalMemorySize);
}

backend::DeviceFacts shownFacts(backend::DeviceFacts Facts,
                                const Placement &Place) {
  const Profile &Shape = *settings().Shape;
  const std::optional<ImitatedCards> &Cards = Shape.Cards;
  // A GPU's own name says whose it is, and programs search it for "Intel".
  std::string Note = Facts.Type == ZE_DEVICE_TYPE_GPU ? " (portable driver"
                                                      : " (not an Intel GPU";
  if (Shape.Imitation)
    Note += ("; imitating profile '" + Shape.Name + "'").str();
  Note += ')';
  Facts.Name =
      Facts.Name.substr(0, ZE_MAX_DEVICE_NAME - 1 - Note.size()) + Note;
  if (Cards) {
    Facts.MemorySize = Cards->MemorySize * Place.Tiles;
    for (auto [Byte, Letter] : zip(Facts.UUID, Shape.Name))
      Byte ^= Letter;
    Facts.UUID[14] ^= Place.Card;
    Facts.UUID[15] ^= Place.Tile ? *Place.Tile + 1 : 0;
  }
  if (Cards && Cards->Part)
    imitate(Facts, *Cards->Part, Place);
  else if (isStrict())
    Facts.LocalMemorySize = std::min(Facts.LocalMemorySize, StrictLocalMemory);
  return Facts;
}

template <typename T> const T *addressIn(const std::optional<T> &Value) {
  return Value ? &*Value : nullptr;
}

} // namespace

Device::Device(backend::Device &Hardware, const Placement &Place)
    : Object(ObjectKind::Device), Hardware(Hardware), Place(Place),
      Imitated(addressIn(settings().Shape->Cards)),
      Part(Imitated ? addressIn(Imitated->Part) : nullptr),
      Facts(shownFacts(Hardware.facts(), Place)),
      MaxAllocation(Imitated ? Imitated->MaxAllocation
                    : isStrict()
                        ? std::min(Facts.MemorySize, StrictMaxAllocation)
                        : Facts.MemorySize),
      FP64(!Imitated || Place.Card < Imitated->WithFP64),
      Timer(Part         ? Part->Timer
            : isStrict() ? StrictTimer
                         : NanosecondTimer),
      // The first timed command, and the first millisecond, span a wrap.
      KernelClock(Timer.TicksPerSecond, Timer.KernelBits, 1),
      GlobalClock(Timer.TicksPerSecond, Timer.GlobalBits,
                  Timer.TicksPerSecond / 1000) {
  adopt();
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
  return GlobalClock.read(*Now);
}

Expected<const QueueGroup &> Device::findGroup(uint32_t Ordinal,
                                               uint32_t Queue) {
  ArrayRef<QueueGroup> Groups = settings().Shape->Groups;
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
  std::lock_guard Lock(OwnStreamMutex);
  if (!OwnStream)
    if (Error Err = Hardware.createStream().moveInto(OwnStream))
      return Err;
  Error Err = Submit(*OwnStream);
  return joinErrors(std::move(Err), OwnStream->synchronize());
}

Expected<bool> Device::watch(Expected<bool> Outcome) {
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
