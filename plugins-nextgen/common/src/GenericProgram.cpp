//===- GenericProgram.cpp - Programs and kernels --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "GenericProgram.h"

#include "GenericDevice.h"
#include "MemoryManager.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace offload {

static std::string toText(ol_dimensions_t Size) {
  return (Twine(Size.x) + " x " + Twine(Size.y) + " x " + Twine(Size.z)).str();
}

static bool exceeds(ol_dimensions_t Size, ol_dimensions_t Limit) {
  return Size.x > Limit.x || Size.y > Limit.y || Size.z > Limit.z;
}

static bool hasZero(ol_dimensions_t Size) {
  return !Size.x || !Size.y || !Size.z;
}

static uint64_t volume(ol_dimensions_t Size) {
  return SaturatingMultiply<uint64_t>(uint64_t(Size.x) * Size.y, Size.z);
}

/// Dimensions that a launch does not use may be left zero.
static ol_dimensions_t complete(ol_dimensions_t Size, size_t Dimensions) {
  return {Size.x, Size.y || Dimensions > 1 ? Size.y : 1,
          Size.z || Dimensions > 2 ? Size.z : 1};
}

Error GenericKernelTy::activateOnce() {
  std::lock_guard Lock(ActivationMutex);
  if (!Active)
    if (Error Err = create())
      return addContext("the driver cannot run '" + Name + "'", std::move(Err));
  Active = true;
  return Error::success();
}

uint64_t GenericKernelTy::getFreeLocalMemory() const {
  uint64_t Total = Program.getDevice().getLimits().LocalMemory;
  return Total - std::min(Total, Info.StaticLocalMemory);
}

Expected<Launch>
GenericKernelTy::checkSizes(const ol_kernel_launch_size_args_t &Sizes,
                            size_t LocalMemory) const {
  auto Refuse = [&](const Twine &Text) {
    return makeError(OL_ERRC_INVALID_SIZE, "'" + Name + "' " + Text);
  };
  if (Sizes.Dimensions < 1 || Sizes.Dimensions > 3)
    return Refuse("was given " + Twine(Sizes.Dimensions) +
                  " dimensions; a launch has 1, 2 or 3");

  const LaunchLimits &Limits = Program.getDevice().getLimits();
  Launch Shape{complete(Sizes.NumGroups, Sizes.Dimensions),
               complete(Sizes.GroupSize, Sizes.Dimensions), LocalMemory};
  if (hasZero(Shape.Groups) || exceeds(Shape.Groups, Limits.GroupsPerDimension))
    return Refuse("cannot run " + toText(Shape.Groups) +
                  " groups; the device takes from 1 up to " +
                  toText(Limits.GroupsPerDimension));
  if (hasZero(Shape.GroupSize) || volume(Shape.GroupSize) > Info.MaxGroupSize ||
      exceeds(Shape.GroupSize, Limits.GroupSizePerDimension))
    return Refuse("cannot run in groups of " + toText(Shape.GroupSize) +
                  "; it takes from 1 up to " + Twine(Info.MaxGroupSize) +
                  " work items, within " +
                  toText(Limits.GroupSizePerDimension));
  if (Info.RequiredGroupSize.x &&
      (exceeds(Shape.GroupSize, Info.RequiredGroupSize) ||
       exceeds(Info.RequiredGroupSize, Shape.GroupSize)))
    return Refuse("requires groups of " + toText(Info.RequiredGroupSize) +
                  ", not " + toText(Shape.GroupSize));
  if (Shape.LocalMemory > getFreeLocalMemory())
    return Refuse("cannot have " + Twine(Shape.LocalMemory) +
                  " bytes of dynamic shared memory; " +
                  Twine(getFreeLocalMemory()) + " are left beside its own " +
                  Twine(Info.StaticLocalMemory));
  return Shape;
}

Expected<Launch>
GenericKernelTy::prepare(const ol_kernel_launch_size_args_t &Sizes,
                         StringRef Packed) const {
  Expected<Launch> Result = checkSizes(Sizes, Sizes.DynSharedMemory);
  if (!Result)
    return Result;
  Result->Arguments = Packed;
  if (Error Err = unpack(*Result))
    return Err;
  return Result;
}

Expected<Launch>
GenericKernelTy::prepare(const ol_kernel_launch_size_args_t &Sizes,
                         const ArgumentList &List) const {
  if (Sizes.DynSharedMemory)
    return makeError(
        OL_ERRC_INVALID_ARGUMENT,
        "DynSharedMemory must be 0; each local pointer's entry gives its size");
  if (Error Err = checkSlots(List.Slots))
    return Err;
  Expected<Launch> Result = checkSizes(Sizes, List.LocalMemory);
  if (Result) {
    Result->Arguments = {List.Bytes.data(), List.Bytes.size()};
    Result->Slots = List.Slots;
  }
  return Result;
}

Error ArgumentList::add(const void *Value, size_t Size) {
  constexpr size_t MaxBytes = size_t(1) << 24;
  if (Size == 0 || Size > MaxBytes || Bytes.size() > MaxBytes)
    return makeError(OL_ERRC_INVALID_SIZE,
                     "argument " + Twine(Slots.size() + 1) + " cannot have " +
                         Twine(Size) + " bytes");
  Slots.push_back({uint32_t(Bytes.size()), uint32_t(Size), !Value});
  if (!Value) {
    LocalMemory += Size;
    return Error::success();
  }
  append_range(Bytes, StringRef(static_cast<const char *>(Value), Size));
  Bytes.resize(alignTo(Bytes.size(), 8));
  return Error::success();
}

Expected<size_t> GenericKernelTy::getOptimalGroupSize(size_t LocalPerItem) {
  uint64_t Fitting =
      LocalPerItem ? getFreeLocalMemory() / LocalPerItem : UINT64_MAX;
  uint64_t Required = volume(Info.RequiredGroupSize);
  if (Fitting < std::max<uint64_t>(Required, 1))
    return makeError(OL_ERRC_INVALID_SIZE,
                     "no group of '" + Name + "' fits: " + Twine(LocalPerItem) +
                         " bytes of shared memory for each work item, but " +
                         Twine(getFreeLocalMemory()) + " for a whole group");
  if (Required)
    return Required;

  Expected<uint32_t> Suggested = suggestGroupSize();
  if (!Suggested)
    return Suggested.takeError();
  auto Size = std::min<uint64_t>({*Suggested, Info.MaxGroupSize, Fitting});
  return Size < Info.SubGroupSize ? Size : alignDown(Size, Info.SubGroupSize);
}

GenericProgramTy::~GenericProgramTy() { dropSymbols(); }

void GenericProgramTy::dropSymbols() {
  Kernels.clear();
  for (const auto &Global : Globals)
    Device.getMemory().getMap().removeGlobal(Global.second.Address);
  Globals.clear();
}

Expected<GenericKernelTy &> GenericProgramTy::getKernel(StringRef Name) {
  std::lock_guard Lock(Mutex);
  if (auto It = Kernels.find(Name); It != Kernels.end())
    return *It->second;
  Expected<std::unique_ptr<GenericKernelTy>> Kernel = loadKernel(Name);
  if (!Kernel)
    return Kernel.takeError();
  if (!*Kernel)
    return makeError(OL_ERRC_NOT_FOUND,
                     "the program has no kernel '" + Name + "'");
  return *(Kernels[Name] = std::move(*Kernel));
}

Expected<GlobalTy> GenericProgramTy::getGlobal(StringRef Name) {
  std::lock_guard Lock(Mutex);
  if (auto It = Globals.find(Name); It != Globals.end())
    return It->second;
  Expected<std::optional<GlobalTy>> Found = findGlobal(Name);
  if (!Found)
    return Found.takeError();
  if (!*Found)
    return makeError(OL_ERRC_NOT_FOUND,
                     "the program has no global variable '" + Name + "'");
  GlobalTy Global = **Found;
  Device.getMemory().getMap().addGlobal(Device, Global.Address, Global.Size);
  return Globals[Name] = Global;
}

Expected<void *> GenericProgramTy::getFunction(StringRef Name) {
  Expected<void *> Function = findFunction(Name);
  if (Function && !*Function)
    return makeError(OL_ERRC_NOT_FOUND,
                     "the program offers no pointer to a function '" + Name +
                         "'");
  return Function;
}

Error GenericProgramTy::release(std::shared_ptr<GenericProgramTy> Program) {
  Program->Released = true;
  Program->withdraw();
  // Any queued command may have been given the address of one of its variables.
  if (std::lock_guard Lock(Program->Mutex); !Program->Globals.empty())
    if (Fence Work = Program->Device.getMemory().getTracker().takeFence();
        !Work.isPast())
      Work.hold(*Program);
  Error Err = Program.use_count() == 1 ? Program->destruct() : Error::success();
  Program.reset();
  return Err;
}

} // namespace offload
