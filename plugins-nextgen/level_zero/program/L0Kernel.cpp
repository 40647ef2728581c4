//===- L0Kernel.cpp - A Level Zero kernel ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Kernel.h"
#include "L0Module.h"

using namespace llvm;

namespace offload {

L0Kernel::L0Kernel(GenericProgramTy &Program, const L0Module &Source,
                   StringRef Name, const KernelLayout *Layout)
    : GenericKernelTy(Program, Name),
      Device(static_cast<L0DeviceCore &>(Program.getDevice())),
      Context(Device.getContext()), Source(Source), Layout(Layout) {}

L0Kernel::~L0Kernel() {
  for (Instance *Own : Instances)
    delete Own;
}

Expected<L0Handle<ze_kernel_handle_t>> L0Kernel::createHandle() {
  if (!Module) {
    Expected<ze_module_handle_t> Built = Source.getHandleWith(getName());
    if (!Built)
      return Built.takeError();
    Module = *Built;
  }
  ze_kernel_desc_t Desc{.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC,
                        .pKernelName = getName().c_str()};
  ze_kernel_handle_t Raw = nullptr;
  if (Error Err = L0_CALL(Context, zeKernelCreate, Module, &Desc, &Raw))
    return Err;
  return L0Handle(Raw, Context.Api.zeKernelDestroy);
}

Expected<void *> L0Kernel::getNative() {
  ScopedLock Lock(NativeMutex);
  if (!ForUser)
    if (Error Err = createHandle().moveInto(ForUser))
      return Err;
  return ze_kernel_handle_t(ForUser);
}

void L0Kernel::adopt(void *Native) {
  ScopedLock Lock(NativeMutex);
  if (Native != ForUser && !is_contained(Adopted, Native))
    Adopted.emplace_back(ze_kernel_handle_t(Native),
                         Context.Api.zeKernelDestroy);
}

Error L0Kernel::addInstance(unsigned Index) {
  auto New = std::make_unique<Instance>();
  if (Error Err = createHandle().moveInto(New->Handle))
    return Err;
  // The driver wants an array even if the kernel takes no arguments.
  New->Pointers.resize(Layout ? Layout->Parameters.size() + 1 : 1);
  // If another thread has filled this place meanwhile, its instance is used.
  if (Instance *None = nullptr;
      Instances[Index].compare_exchange_strong(None, New.get()))
    std::ignore = New.release();
  return Error::success();
}

/// On a device without FP64, the driver creates a kernel that uses double, but
/// then fails its launch without a reason. This gives the reason instead.
static Error checkNeedsNoDouble(L0DeviceCore &Device, ze_kernel_handle_t Raw,
                                StringRef Name) {
  if (Device.supports(OLX_FEATURE_FP64))
    return Error::success();
  char Attributes[1024] = "", *Start = Attributes;
  uint32_t Size = sizeof(Attributes) - 1;
  if (Error Err = L0_CALL(Device.getContext(), zeKernelGetSourceAttributes, Raw,
                          &Size, &Start))
    return Err;
  if (!StringRef(Attributes).contains("invalid_kernel("))
    return Error::success();
  return makeError(OL_ERRC_UNSUPPORTED, "'" + Name + "' uses double, and '" +
                                            Device.getName() + "' has no FP64");
}

Error L0Kernel::create() {
  if (Layout && Layout->TakesObjects)
    if (Error Err = Device.require(OLX_FEATURE_IMAGES, "images or samplers"))
      return Err;
  if (Error Err = addInstance(0))
    return Err;
  ze_kernel_handle_t Raw = Instances[0].load()->Handle;
  if (Error Err = checkNeedsNoDouble(Device, Raw, getName()))
    return Err;

  ze_kernel_properties_t Told{ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES};
  if (Error Err = L0_CALL(Context, zeKernelGetProperties, Raw, &Told))
    return Err;
  // A kernel that needs many registers takes smaller groups than its device.
  uint64_t DeviceLimit = Device.getLimits().GroupSize;
  uint64_t OwnLimit = uint64_t(Told.maxSubgroupSize) * Told.maxNumSubgroups;
  Info = {
      .StructSize = sizeof(olx_kernel_info_t),
      .NumParameters = Told.numKernelArgs,
      .MaxGroupSize =
          uint32_t(OwnLimit ? std::min(DeviceLimit, OwnLimit) : DeviceLimit),
      .SubGroupSize = std::max(Told.maxSubgroupSize, 1U),
      .RequiredGroupSize = {Told.requiredGroupSizeX, Told.requiredGroupSizeY,
                            Told.requiredGroupSizeZ},
      .StaticLocalMemory = Told.localMemSize,
      .PrivateMemory = Told.privateMemSize,
      .SpillMemory = Told.spillMemSize,
      .MaxSubGroups = Told.maxNumSubgroups,
      .RequiredSubGroups = Told.requiredNumSubGroups,
      .RequiredSubGroupSize = Told.requiredSubgroupSize};

  static const KernelLayout NoParameters;
  if (!Layout && Told.numKernelArgs == 0)
    Layout = &NoParameters;
  TakesPacked = Layout && Layout->Obstacle.empty() && !Layout->TakesObjects &&
                Layout->LocalParameters <= 1;
  if (TakesPacked && !Layout->LocalParameters)
    Plain = {Layout->Parameters, Layout->Size, Layout->PaddedSize};
  return Error::success();
}

static std::string nameSort(const ArgumentSlot &Slot) {
  if (Slot.Kind != OLX_ARGUMENT_IMAGE)
    return Slot.Kind == OLX_ARGUMENT_SAMPLER ? "a sampler" : "a plain value";
  return Slot.Dimensions ? "a " + std::to_string(Slot.Dimensions) + "-D image"
                         : "a sort of image that this API lacks";
}

// The errors are built in functions of their own, so that the checks, which
// each launch runs, need no stack frame.

[[gnu::cold, gnu::noinline]] Error L0Kernel::refuseCount(size_t Wanted,
                                                         size_t Given) const {
  return makeError(OL_ERRC_INVALID_ARGUMENT,
                   "'" + getName() + "' takes " + Twine(Wanted) +
                       " arguments, but " + Twine(Given) + " were given");
}

static bool isSameSort(const ArgumentSlot &A, const ArgumentSlot &B) {
  return A.Kind == B.Kind && A.Dimensions == B.Dimensions;
}

[[gnu::cold, gnu::noinline]] Error
L0Kernel::refuseSlot(size_t Index, const ArgumentSlot &Given) const {
  auto Refuse = [&](ol_errc_t Code, const Twine &Wanted) {
    return makeError(Code, "argument " + Twine(Index + 1) + " of '" +
                               getName() + "' (" + Layout->Signature +
                               ") must be " + Wanted);
  };
  const ArgumentSlot &Wanted = Layout->Parameters[Index];
  if (!isSameSort(Given, Wanted))
    return Refuse(OL_ERRC_INVALID_ARGUMENT,
                  nameSort(Wanted) + ", not " + nameSort(Given));
  return Refuse(OL_ERRC_INVALID_SIZE,
                Wanted.IsLocal ? "null, with a size"
                               : std::to_string(Wanted.Size) + " bytes");
}

Error L0Kernel::checkSlots(ArrayRef<ArgumentSlot> Slots) const {
  bool Known = Layout && Layout->Obstacle.empty();
  size_t Count = Known ? Layout->Parameters.size() : Info.NumParameters;
  if (Slots.size() != Count)
    return refuseCount(Count, Slots.size());
  for (size_t Index = 0; Known && Index < Count; ++Index) {
    const ArgumentSlot &Given = Slots[Index],
                       &Wanted = Layout->Parameters[Index];
    if (!isSameSort(Given, Wanted) || Given.IsLocal != Wanted.IsLocal ||
        (Given.Size != Wanted.Size && !Wanted.IsLocal))
      return refuseSlot(Index, Given);
  }
  return Error::success();
}

/// Says why unpack() does not take \p What.
[[gnu::cold, gnu::noinline]] Error
L0Kernel::refusePacked(const Launch &What) const {
  auto Refuse = [&](ol_errc_t Code, const Twine &Why) {
    return makeError(Code, "'" + getName() + "' " + Why);
  };
  if (!Layout)
    return Refuse(OL_ERRC_UNSUPPORTED,
                  "cannot take packed arguments: its native image holds no "
                  "SPIR-V to tell their layout");
  if (!Layout->Obstacle.empty())
    return Refuse(OL_ERRC_UNSUPPORTED,
                  "cannot take packed arguments: " + Layout->Obstacle);
  if (Layout->TakesObjects)
    return Refuse(OL_ERRC_UNSUPPORTED,
                  "takes an image or a sampler (" + Layout->Signature +
                      "), which only olxLaunchKernel can pass");
  if (Layout->LocalParameters > 1)
    return Refuse(OL_ERRC_UNSUPPORTED,
                  "has " + Twine(Layout->LocalParameters) +
                      " local pointer parameters, but DynSharedMemory can size "
                      "only one");
  if (Layout->LocalParameters && What.LocalMemory == 0)
    return Refuse(OL_ERRC_INVALID_SIZE,
                  "has a local pointer parameter, so DynSharedMemory must give "
                  "its size");
  return Refuse(OL_ERRC_INVALID_SIZE,
                "takes " + Twine(Layout->Size) + " bytes of arguments (" +
                    Layout->Signature + "), but " + Twine(What.Packed.size()) +
                    " were given");
}

Error L0Kernel::unpack(Launch &What) const {
  if (!TakesPacked || (Layout->LocalParameters && What.LocalMemory == 0) ||
      What.Packed.size() < Layout->Size ||
      What.Packed.size() > Layout->PaddedSize)
    return refusePacked(What);
  What.Slots = Layout->Parameters;
  return Error::success();
}

Expected<ol_dimensions_t> L0Kernel::suggestGroupSize(ol_dimensions_t Items) {
  ol_dimensions_t Size{};
  Instance &First = *Instances[0];
  ScopedLock Lock(First.Mutex);
  if (Error Err = L0_CALL(Context, zeKernelSuggestGroupSize, First.Handle,
                          Items.x, Items.y, Items.z, &Size.x, &Size.y, &Size.z))
    return Err;
  uint32_t Room = Info.MaxGroupSize;
  const L0DeviceInfo &Part = Device.getProperties();
  if (Context.Options.ProgramDebugging &&
      Part.Architecture.DebuggingHalvesThreads)
    Room = std::clamp(Part.Core.numEUsPerSubslice * Part.Core.numThreadsPerEU /
                          2 * Info.SubGroupSize,
                      1U, Room);
  for (auto [Edge, Whole] :
       {std::pair(&Size.x, Items.x), {&Size.y, Items.y}, {&Size.z, Items.z}}) {
    for (*Edge = std::clamp(*Edge, 1U, Room); Whole % *Edge;)
      --*Edge;
    Room /= *Edge;
  }
  return Size;
}

Expected<uint32_t> L0Kernel::countResidentGroups(const Launch &Shape) {
  // The driver answers for the sizes that are set on the handle.
  Instance &First = *Instances[0];
  ScopedLock Lock(First.Mutex);
  First.forgetState();
  if (Layout && Layout->LocalParameters) {
    size_t Each =
        std::max<size_t>(Shape.LocalMemory / Layout->LocalParameters, 1);
    for (auto [Index, Slot] : enumerate(Layout->Parameters))
      if (Slot.IsLocal)
        if (Error Err = L0_CALL(Context, zeKernelSetArgumentValue, First.Handle,
                                Index, Each, nullptr))
          return Err;
  }
  ol_dimensions_t Size = Shape.GroupSize;
  if (Error Err = L0_CALL(Context, zeKernelSetGroupSize, First.Handle, Size.x,
                          Size.y, Size.z))
    return Err;
  uint32_t Count = 0;
  if (Error Err = L0_CALL(Context, zeKernelSuggestMaxCooperativeGroupCount,
                          First.Handle, &Count))
    return Err;
  return Count;
}

} // namespace offload
