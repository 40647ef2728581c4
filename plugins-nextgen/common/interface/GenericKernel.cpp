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

static bool exceeds(ol_dimensions_t Size, ol_dimensions_t Limit) {
  return Size.x > Limit.x || Size.y > Limit.y || Size.z > Limit.z;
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

Expected<Launch>
GenericKernelTy::checkSizes(const ol_kernel_launch_size_args_t &Sizes,
                            size_t LocalMemory) const {
  assert(Active && "the limits of a kernel are unknown before activate()");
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
                         const ArgumentList &List) {
  if (Sizes.DynSharedMemory)
    return makeError(
        OL_ERRC_INVALID_ARGUMENT,
        "DynSharedMemory must be 0; each local pointer's entry gives its size");
  if (Error Err = checkSlots(List.Slots))
    return Err;
  Expected<Launch> Result = checkSizes(Sizes, List.LocalMemory);
  if (!Result)
    return Result;
  Result->Arguments = {List.Bytes.data(), List.Bytes.size()};
  Result->Slots = List.Slots;
  if (List.Extras) {
    Result->Extras = &*List.Extras;
    if (Error Err = checkExtras(*Result))
      return Err;
  }
  return Result;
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
  Expected<Launch> Shape = checkSizes({3, {1, 1, 1}, GroupSize}, LocalMemory);
  if (!Shape)
    return Shape.takeError();
  return countResidentGroups(*Shape);
}

Error ArgumentList::addObject(olx_argument_kind_t Kind, unsigned Dimensions,
                              void *Handle, ResourceRef Owner) {
  if (Error Err = add(static_cast<const void *>(&Handle), sizeof(Handle)))
    return Err;
  Slots.back().Kind = Kind;
  Slots.back().Dimensions = Dimensions;
  std::shared_ptr<LaunchObjects> &Objects = getExtras().Objects;
  if (!Objects)
    Objects = std::make_shared<LaunchObjects>();
  Objects->List.push_back(std::move(Owner));
  return Error::success();
}

[[gnu::cold, gnu::noinline]] static Error
makeArgumentSizeError(size_t Index, size_t Size, bool IsLocal) {
  return makeError(OL_ERRC_INVALID_SIZE,
                   "argument " + Twine(Index + 1) + " cannot have " +
                       Twine(Size) +
                       (IsLocal ? " bytes of local memory" : " bytes"));
}

Error ArgumentList::add(const void *Value, size_t Size) {
  constexpr size_t MaxBytes = size_t(1) << 24, Word = sizeof(uint64_t);
  size_t Offset = Bytes.size();
  if (Size == 0 || Size > MaxBytes || Offset > MaxBytes)
    return makeArgumentSizeError(Slots.size(), Size, !Value);
  Slots.push_back({uint32_t(Offset), uint32_t(Size), !Value});
  if (!Value) {
    LocalMemory += Size;
    return Error::success();
  }
  Bytes.resize_for_overwrite(Offset + alignTo<Word>(Size));
  // A host kernel reads the padding too, so that must be zero.
  std::memset(Bytes.end() - Word, 0, Word);
  std::memcpy(&Bytes[Offset], Value, Size);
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
