//===- GenericKernel.cpp - The checks of a launch -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "GenericDevice.h"
#include "GenericProgram.h"

#include "llvm/Support/MathExtras.h"

#include <cstring>

using namespace llvm;

namespace offload {

static std::string toText(ol_dimensions_t Size) {
  return (Twine(Size.x) + " x " + Twine(Size.y) + " x " + Twine(Size.z)).str();
}

/// Whether each size is from 1 up to its limit. A size of 0 wraps around.
static bool isWithin(ol_dimensions_t Size, const ol_dimensions_t &Limit) {
  return Size.x - 1 < Limit.x && Size.y - 1 < Limit.y && Size.z - 1 < Limit.z;
}

static bool hasZero(ol_dimensions_t Size) {
  return !Size.x || !Size.y || !Size.z;
}

static uint64_t volume(ol_dimensions_t Size) {
  return SaturatingMultiply<uint64_t>(uint64_t(Size.x) * Size.y, Size.z);
}

/// Replaces 0 by 1 in the dimensions that the launch does not use.
static ol_dimensions_t complete(ol_dimensions_t Size, size_t Dimensions) {
  return {Size.x, Size.y || Dimensions > 1 ? Size.y : 1,
          Size.z || Dimensions > 2 ? Size.z : 1};
}

Error GenericKernelTy::activateOnce() {
  ScopedLock Lock(ActivationMutex);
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

[[gnu::always_inline]] GenericKernelTy::Misfit
GenericKernelTy::findMisfit(const Launch &Shape) const {
  const LaunchLimits &Limits = Program.getDevice().getLimits();
  if (!isWithin(Shape.Groups, Limits.GroupsPerDimension))
    return Misfit::Groups;
  const ol_dimensions_t &Size = Shape.GroupSize;
  // The first test of the area keeps the volume from overflowing.
  if (uint64_t Area = uint64_t(Size.x) * Size.y;
      !isWithin(Size, Limits.GroupSizePerDimension) || Area >> 32 ||
      Area * Size.z > Info.MaxGroupSize)
    return Misfit::GroupSize;
  if (Info.RequiredGroupSize.x &&
      std::memcmp(&Size, &Info.RequiredGroupSize, sizeof(Size)) != 0)
    return Misfit::RequiredSize;
  if (Shape.LocalMemory && Shape.LocalMemory > getFreeLocalMemory())
    return Misfit::LocalMemory;
  return Misfit::None;
}

/// Fills in the sizes that \p Shape leaves at 0, and refuses it if it still
/// does not fit.
[[gnu::noinline]] Error GenericKernelTy::completeSizes(size_t Dimensions,
                                                       Launch &Shape) const {
  auto Refuse = [&](const Twine &Text) {
    return makeError(OL_ERRC_INVALID_SIZE, "'" + Name + "' " + Text);
  };
  if (Dimensions < 1 || Dimensions > 3)
    return Refuse("was given " + Twine(Dimensions) +
                  " dimensions; a launch has 1, 2 or 3");
  Shape.Groups = complete(Shape.Groups, Dimensions);
  Shape.GroupSize = complete(Shape.GroupSize, Dimensions);
  const LaunchLimits &Limits = Program.getDevice().getLimits();
  switch (findMisfit(Shape)) {
  case Misfit::None:
    break;
  case Misfit::Groups:
    return Refuse("cannot run " + toText(Shape.Groups) +
                  " groups; the device takes from 1 up to " +
                  toText(Limits.GroupsPerDimension));
  case Misfit::GroupSize:
    return Refuse("cannot run in groups of " + toText(Shape.GroupSize) +
                  "; it takes from 1 up to " + Twine(Info.MaxGroupSize) +
                  " work items, within " +
                  toText(Limits.GroupSizePerDimension));
  case Misfit::RequiredSize:
    return Refuse("requires groups of " + toText(Info.RequiredGroupSize) +
                  ", not " + toText(Shape.GroupSize));
  case Misfit::LocalMemory:
    return Refuse("cannot have " + Twine(Shape.LocalMemory) +
                  " bytes of dynamic shared memory; " +
                  Twine(getFreeLocalMemory()) + " are left beside its own " +
                  Twine(Info.StaticLocalMemory));
  }
  return Error::success();
}

[[gnu::always_inline]] Error
GenericKernelTy::checkSizes(const ol_kernel_launch_size_args_t &Sizes,
                            size_t LocalMemory, Launch &Shape) const {
  assert(Active && "the limits of a kernel are unknown before activate()");
  Shape.Groups = Sizes.NumGroups;
  Shape.GroupSize = Sizes.GroupSize;
  Shape.LocalMemory = LocalMemory;
  if (Sizes.Dimensions >= 1 && Sizes.Dimensions <= 3 &&
      findMisfit(Shape) == Misfit::None) [[likely]]
    return Error::success();
  return completeSizes(Sizes.Dimensions, Shape);
}

[[gnu::always_inline]] Error
GenericKernelTy::prepare(const ol_kernel_launch_size_args_t &Sizes,
                         StringRef Packed, Launch &What) const {
  if (Error Err = checkSizes(Sizes, Sizes.DynSharedMemory, What))
    return Err;
  What.Packed = Packed;
  if (!Plain || Packed.size() < Plain->Size ||
      Packed.size() > Plain->PaddedSize)
    return unpack(What);
  What.Slots = Plain->Slots;
  return Error::success();
}

[[gnu::always_inline]] Error
GenericKernelTy::prepare(const ol_kernel_launch_size_args_t &Sizes,
                         ArgumentList &List, Launch &What) {
  if (Sizes.DynSharedMemory)
    return makeError(
        OL_ERRC_INVALID_ARGUMENT,
        "DynSharedMemory must be 0; each local pointer's entry gives its size");
  if (Plain && List.fits(Plain->Slots)) {
    What.Slots = Plain->Slots;
  } else {
    if (Error Err = List.makeSlots())
      return Err;
    if (Error Err = checkSlots(List.Slots))
      return Err;
    What.Slots = List.Slots;
  }
  if (Error Err = checkSizes(Sizes, List.LocalMemory, What))
    return Err;
  What.Values = List.Values;
  if (!List.Rare)
    return Error::success();
  What.Extras = &List.Rare->Extras;
  return checkExtras(What);
}

Error GenericKernelTy::checkExtras(const Launch &What) {
  ol_dimensions_t Offset = What.Extras->Offset;
  if (Offset.x || Offset.y || Offset.z)
    if (Error Err = Program.getDevice().require(OLX_FEATURE_GLOBAL_OFFSET,
                                                "global offsets"))
      return Err;
  if (!What.Extras->IsCooperative)
    return Error::success();
  Expected<uint32_t> Most =
      getMaxCooperativeGroups(What.GroupSize, What.LocalMemory);
  if (!Most || volume(What.Groups) <= *Most)
    return Most.takeError();
  return makeError(OL_ERRC_INVALID_SIZE,
                   "'" + Name + "' cannot run " + Twine(volume(What.Groups)) +
                       " groups at once; a cooperative launch takes up to " +
                       Twine(*Most));
}

Expected<uint32_t>
GenericKernelTy::getMaxCooperativeGroups(ol_dimensions_t GroupSize,
                                         size_t LocalMemory) {
  if (Error Err = Program.getDevice().require(OLX_FEATURE_COOPERATIVE_LAUNCH,
                                              "cooperative launches"))
    return Err;
  Launch Shape;
  if (Error Err = checkSizes({3, {1, 1, 1}, GroupSize}, LocalMemory, Shape))
    return Err;
  return countResidentGroups(Shape);
}

SmallString<64> Launch::pack() const {
  SmallString<64> Bytes = Packed;
  if (!Values)
    return Bytes;
  for (auto [Index, Slot] : enumerate(Slots)) {
    if (Slot.IsLocal)
      continue;
    // A host kernel reads the padding too, so that must be zero.
    Bytes.resize(Slot.Offset + alignTo<sizeof(uint64_t)>(Slot.Size));
    std::memcpy(&Bytes[Slot.Offset], Values[Index], Slot.Size);
  }
  return Bytes;
}

void ArgumentList::setObject(size_t Index, olx_argument_kind_t Kind,
                             unsigned Dimensions, void *Handle,
                             ResourceRef Owner) {
  assert(Slots[Index].Size == sizeof(Handle) && !Slots[Index].IsLocal &&
         "the argument has the size of a handle");
  RareParts &Own = getRare();
  if (!Own.Extras.Objects) {
    Own.Extras.Objects = std::make_shared<LaunchObjects>();
    Own.Values.assign(Values, Values + Slots.size());
    Own.Handles.resize(Slots.size());
    Values = Own.Values.data();
  }
  Own.Extras.Objects->List.push_back(std::move(Owner));
  Own.Handles[Index] = Handle;
  Own.Values[Index] = static_cast<const void *>(&Own.Handles[Index]);
  Slots[Index].Kind = Kind;
  Slots[Index].Dimensions = Dimensions;
}

[[gnu::cold, gnu::noinline]] static Error
makeArgumentSizeError(size_t Index, size_t Size, bool IsLocal) {
  return makeError(OL_ERRC_INVALID_SIZE,
                   "argument " + Twine(Index + 1) + " cannot have " +
                       Twine(Size) +
                       (IsLocal ? " bytes of local memory" : " bytes"));
}

[[gnu::always_inline]] bool
ArgumentList::fits(ArrayRef<ArgumentSlot> Wanted) const {
  // A list that has slots already may hold objects.
  if (Count != Wanted.size() || !Slots.empty())
    return false;
  for (size_t Index = 0; Index < Count; ++Index)
    if (Sizes[Index] != Wanted[Index].Size || !Values[Index])
      return false;
  return true;
}

Error ArgumentList::makeSlots() {
  constexpr size_t MaxBytes = size_t(1) << 24;
  if (!Slots.empty())
    return Error::success();
  Slots.reserve(Count);
  size_t Offset = 0;
  for (size_t Index = 0; Index < Count; ++Index) {
    size_t Size = Sizes[Index];
    bool IsLocal = !Values[Index];
    if (Size == 0 || Size > MaxBytes || Offset > MaxBytes)
      return makeArgumentSizeError(Index, Size, IsLocal);
    Slots.emplace_back(uint32_t(Offset), uint32_t(Size), IsLocal);
    if (IsLocal) [[unlikely]]
      LocalMemory += Size;
    else
      Offset += alignToPowerOf2(Size, sizeof(uint64_t));
  }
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

  // Ask about a large range that every likely group size divides.
  Expected<ol_dimensions_t> Suggested =
      suggestGroupSize({Info.MaxGroupSize << 12, 1, 1});
  if (!Suggested)
    return Suggested.takeError();
  auto Size = std::min<uint64_t>({Suggested->x, Info.MaxGroupSize, Fitting});
  return Size < Info.SubGroupSize ? Size : alignDown(Size, Info.SubGroupSize);
}

Expected<ol_dimensions_t>
GenericKernelTy::getGroupSizeFor(ol_dimensions_t Items) {
  if (hasZero(Items))
    return makeError(OL_ERRC_INVALID_SIZE,
                     "there are no work items in " + toText(Items));
  ol_dimensions_t Required = Info.RequiredGroupSize;
  if (!Required.x)
    return suggestGroupSize(Items);
  if (Items.x % Required.x || Items.y % Required.y || Items.z % Required.z)
    return makeError(OL_ERRC_INVALID_SIZE,
                     "'" + Name + "' requires groups of " + toText(Required) +
                         ", which do not divide " + toText(Items));
  return Required;
}

} // namespace offload
