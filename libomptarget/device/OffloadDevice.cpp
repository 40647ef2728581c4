//===- OffloadDevice.cpp - A device of liboffload -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "OffloadDevice.h"

#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace omptarget {

static Error walkInfo(ol_device_handle_t Device,
                      function_ref<void(const olx_info_node_t &)> Visit) {
  return check(olxIterateInfoTree(
      Device,
      [](const olx_info_node_t *Node, void *Data) {
        (*static_cast<decltype(Visit) *>(Data))(*Node);
        return true;
      },
      &Visit));
}

static Error queryText(ol_device_handle_t Device, ol_device_info_t Key,
                       std::string &Text) {
  size_t Size = 0;
  if (Error Err = check(olGetDeviceInfoSize(Device, Key, &Size)))
    return Err;
  Text.resize(Size - 1);
  return check(olGetDeviceInfo(Device, Key, Size, Text.data()));
}

Error OffloadDevice::queryProperties() {
  if (Error Err = check(olxGetTracing(&IsTraced)))
    return Err;
  if (Error Err = check(
          olGetDeviceInfo(Handle, OL_DEVICE_INFO_TYPE, sizeof(Type), &Type)))
    return Err;
  if (Error Err = check(olGetDeviceInfo(Handle, OL_DEVICE_INFO_VENDOR_ID,
                                        sizeof(VendorId), &VendorId)))
    return Err;
  if (!isHost())
    if (Error Err = check(
            olGetDeviceInfo(Handle, OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE,
                            sizeof(GroupMemory), &GroupMemory)))
      return Err;
  if (Error Err = queryText(Handle, OL_DEVICE_INFO_NAME, Name))
    return Err;
  if (Error Err = queryText(Handle, OL_DEVICE_INFO_UID, UID))
    return Err;

  StringMap<uint64_t> Numbers;
  if (Error Err = walkInfo(Handle, [&](const olx_info_node_t &Node) {
        Numbers[Node.Key] = Node.Integer;
      }))
    return Err;
  auto Count = [&](StringRef Key) {
    return std::max<uint64_t>(Numbers.lookup(Key), 1);
  };
  Cores = Count("Number of slices") * Count("Number of subslices per slice");
  ClockMHz = Numbers.lookup("Max clock frequency (MHz)");
  SubGroupsPerCore =
      Count("Number of EUs per subslice") * Count("Number of threads per EU");
  WorksInHostMemory =
      !Numbers.lookup("Discrete") && Numbers.lookup("Atomics on host memory");
  return Error::success();
}

Expected<std::unique_ptr<OffloadDevice>> OffloadDevice::openHost() {
  if (Error Err = check(olInit()))
    return Err;
  auto New = std::make_unique<OffloadDevice>();
  if (Error Err = check(olxGetHostDevice(&New->Handle)))
    return Err;
  New->Host = New->Handle;
  if (Error Err = New->queryProperties())
    return Err;
  return New;
}

Expected<std::vector<std::unique_ptr<OffloadDevice>>>
OffloadDevice::discover(const OffloadDevice &Host) {
  std::vector<std::unique_ptr<OffloadDevice>> All;
  if (Error Err = check(olIterateDevices(
          [](ol_device_handle_t Device, void *Data) {
            static_cast<decltype(All) *>(Data)
                ->emplace_back(std::make_unique<OffloadDevice>())
                ->Handle = Device;
            return true;
          },
          &All)))
    return Err;
  std::erase_if(All, [&](auto &One) { return One->Handle == Host.Handle; });
  for (std::unique_ptr<OffloadDevice> &Device : All) {
    Device->Host = Host.Handle;
    if (Error Err = Device->queryProperties())
      return Err;
  }
  return All;
}

bool OffloadDevice::supports(olx_feature_t Feature) const {
  bool Supported = false;
  return !olxGetDeviceFeature(Handle, Feature, &Supported) && Supported;
}

Error OffloadDevice::print(raw_ostream &OS) const {
  return walkInfo(Handle, [&](const olx_info_node_t &Node) {
    OS.indent(4 * (Node.Depth + 1)) << Node.Key << ": " << Node.String;
    if (Node.Kind == OLX_INFO_VALUE_INTEGER)
      OS << Node.Integer;
    else if (Node.Kind == OLX_INFO_VALUE_BOOLEAN)
      OS << (Node.Integer ? "Yes" : "No");
    OS << (*Node.Units ? " " : "") << Node.Units << '\n';
  });
}

[[gnu::always_inline]] Expected<Buffer>
OffloadDevice::allocate(size_t Size, size_t Alignment,
                        ol_alloc_type_t Kind) const {
  void *Memory = nullptr;
  if (Error Err =
          check(olxMemAllocAligned(Handle, Kind, Size, Alignment, &Memory)))
    return Err;
  ignoreLeak(Memory);
  return Buffer(static_cast<char *>(Memory));
}

void OffloadDevice::ignoreLeak(const void *Object) const {
  if (IsTraced) [[unlikely]]
    olxIgnoreLeak(Object);
}

Expected<std::unique_ptr<Queue>> OffloadDevice::takeQueue() {
  if (Queue *Idle = Slots[offload::getOwnShard()].Idle.exchange(nullptr))
    return std::unique_ptr<Queue>(Idle);
  return createQueue();
}

[[gnu::noinline]] Expected<std::unique_ptr<Queue>>
OffloadDevice::createQueue() {
  auto New = std::make_unique<Queue>();
  if (Error Err = check(offload::create(New->Handle, olCreateQueue, Handle)))
    return Err;
  ignoreLeak(New->Handle.get());
  return New;
}

[[gnu::always_inline]] void
OffloadDevice::returnQueue(std::unique_ptr<Queue> Idle) {
  // Nothing trims a slot, so it may only keep a little memory.
  constexpr size_t MaxIdleScratchSize = 1 << 20;
  if (Idle->ScratchSize > MaxIdleScratchSize) [[unlikely]] {
    Idle->Scratch = nullptr;
    Idle->ScratchSize = 0;
  }
  Idle.reset(Slots[offload::getOwnShard()].Idle.exchange(Idle.release()));
}

} // namespace omptarget
