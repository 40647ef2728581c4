//===- Kernel.cpp - Kernels and their launch state ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Kernel.h"

#include "Arguments.h"
#include "Hooks.h"
#include "Image.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace zep;
using backend::Dim3;
using compiler::ArgumentKind;

std::string zep::formatDim3(const Dim3 &Size, StringRef Between) {
  return join_items(Between, utostr(Size[0]), utostr(Size[1]), utostr(Size[2]));
}

static bool isLocal(const compiler::ArgumentInfo &Argument) {
  return Argument.Kind == ArgumentKind::Local;
}

static bool isResource(const compiler::ArgumentInfo &Argument) {
  return Argument.Kind == ArgumentKind::Image ||
         Argument.Kind == ArgumentKind::Sampler;
}

Expected<Ref<Kernel>> Kernel::create(Module &Mod, StringRef Name,
                                     bool ForcesResidency) {
  Expected<size_t> Index = Mod.findKernel(Name);
  if (!Index)
    return Index.takeError();
  const compiler::KernelInfo &Info = Mod.info().Kernels[*Index];
  if (any_of(Info.Arguments, isResource))
    if (Error Err = requireImages(Mod.Dev, "'" + Info.Name + "'"))
      return Err;
  Expected<backend::Kernel &> Code = Mod.code().kernel(*Index);
  if (!Code)
    return Code.takeError();
  Ref<Kernel> New(new Kernel(Mod, Info, *Code, ForcesResidency));
  if (New->Layout.Size > Mod.Dev.Facts.MaxArgumentsSize)
    return makeError(ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
                     "the arguments take " + Twine(New->Layout.Size) +
                         " bytes; the device's limit is " +
                         Twine(Mod.Dev.Facts.MaxArgumentsSize));
  return New;
}

Kernel::Kernel(Module &Mod, const compiler::KernelInfo &Info,
               backend::Kernel &Code, bool ForcesResidency)
    : Object(ObjectKind::Kernel, &Mod), Mod(Mod), Dev(Mod.Dev), Info(Info),
      Code(Code), Layout(Info),
      MaxGroupSize(std::min(Code.facts().MaxGroupSize,
                            Dev.Imitated && !Info.RequiredGroupSize[0]
                                ? Dev.Imitated->KernelGroupLimit
                                : Dev.Facts.MaxGroupSize)),
      ForcesResidency(ForcesResidency), Block(Layout.Size),
      Slots(Info.Arguments.size()),
      Resources(any_of(Info.Arguments, isResource) ? Slots.size() : 0),
      HasLocalArguments(any_of(Info.Arguments, isLocal)) {}

Error Kernel::setGroupSize(const Dim3 &Size) {
  if (Hooks *Active = hooks())
    Active->beforeSetGroupSize(*this);
  if (GroupSizeSet && Size == GroupSize)
    return Error::success();
  auto Refuse = [&](ze_result_t Result, const Twine &Why) {
    return violation("K4", Result,
                     "'" + Info.Name + "' cannot run groups of " +
                         formatDim3(Size) + ": " + Why);
  };
  constexpr ze_result_t Misfit = ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION;
  if (is_contained(Size, 0))
    return Refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "they are empty");
  if (Info.RequiredGroupSize[0] && Size != Info.RequiredGroupSize)
    return Refuse(Misfit, "it requires " + formatDim3(Info.RequiredGroupSize));
  for (auto [Wanted, Limit] : zip(Size, Dev.Facts.MaxGroupDims))
    if (Wanted > Limit)
      return Refuse(Misfit, "the device's limits are " +
                                formatDim3(Dev.Facts.MaxGroupDims));
  if (uint64_t(Size[0]) * Size[1] * Size[2] > MaxGroupSize)
    return Refuse(Misfit, "its limit is " + Twine(MaxGroupSize) + " items");
  GroupSize = Size;
  GroupSizeSet = true;
  return Error::success();
}

Dim3 Kernel::suggestGroupSize(const Dim3 &Global) const {
  if (Info.RequiredGroupSize[0])
    return Info.RequiredGroupSize;
  const backend::KernelFacts &Facts = Code.facts();
  uint32_t Room = std::clamp(Facts.PreferredGroupSize, 1U, MaxGroupSize);
  Dim3 Size{};
  for (size_t D = 0; D < 3; ++D) {
    auto LargestDivisor =
        [&, Limit = std::min(Room, Dev.Facts.MaxGroupDims[D])](uint32_t Step) {
          uint32_t Candidate = Limit - Limit % Step;
          while (Candidate && Global[D] % Candidate)
            Candidate -= Step;
          return Candidate;
        };
    // A multiple of the vector width in the first dimension leaves no SIMD lane
    // idle.
    Size[D] = D ? 0
                : LargestDivisor(
                      std::max(Facts.VectorWidth, Info.RequiredSubgroupSize));
    if (!Size[D])
      Size[D] = LargestDivisor(1);
    Room /= Size[D];
  }
  return Size;
}

std::string Kernel::nameArgument(uint32_t Index) const {
  return "argument " + utostr(Index) + " of '" + Info.Name + "'";
}

Error Kernel::setArgument(uint32_t Index, size_t Size, const void *Value) {
  if (Index >= Slots.size())
    return makeError(ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX,
                     "'" + Info.Name + "' has no argument " + Twine(Index) +
                         "; it takes " + Twine(Slots.size()));
  if (Hooks *Active = hooks())
    if (Error Err = Active->beforeSetArgument(*this, Index, Size))
      return Err;
  const compiler::ArgumentInfo &Argument = Info.Arguments[Index];
  auto Refuse = [&](ze_result_t Result, const Twine &Why) {
    return violation("K3", Result, nameArgument(Index) + " " + Why);
  };
  if (isLocal(Argument)) {
    if (Value)
      return Refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT,
                    "is local memory, which takes a size and a null value");
    Slots[Index] = {true, Size};
    return Error::success();
  }
  // Real drivers accept a value that is too short, and pad it with zeros.
  if (Size > Argument.Size || (Size < Argument.Size && isResource(Argument)))
    return Refuse(ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
                  "has " + Twine(Argument.Size) + " bytes, not " + Twine(Size));
  // A null value means zeros. Intel's SYCL adapter passes any eight zero bytes
  // in this way.
  if (!Value && isResource(Argument))
    return Refuse(ZE_RESULT_ERROR_INVALID_NULL_POINTER, "needs a value");
  if (isResource(Argument))
    return setResource(Index, Value);
  uint8_t *To = Block.data() + Layout.Offsets[Index];
  std::fill_n(To, Argument.Size, 0);
  if (Value)
    std::memcpy(To, Value, Size);
  Slots[Index].Set = true;
  return Error::success();
}

Error Kernel::setResource(uint32_t Index, const void *Value) {
  const compiler::ArgumentInfo &Argument = Info.Arguments[Index];
  void *Handle = nullptr;
  std::memcpy(&Handle, Value, sizeof(Handle));
  if (Argument.Kind == ArgumentKind::Sampler) {
    if (Error Err = Required(ze_sampler_handle_t(Handle)).check())
      return Err;
  } else {
    if (Error Err = Required(ze_image_handle_t(Handle)).check())
      return Err;
    if (Error Err =
            unwrap(ze_image_handle_t(Handle))
                .checkFits(Argument.Image, "argument " + Twine(Index) +
                                               " of '" + Info.Name + "'"))
      return Err;
    if (Hooks *Active = hooks())
      if (Error Err = Active->checkImageArgument(
              *this, Index, unwrap(ze_image_handle_t(Handle))))
        return Err;
  }
  auto *Given = static_cast<Resource *>(static_cast<Object *>(Handle));
  std::memcpy(&Block[Layout.Offsets[Index]], &Given->Argument, Argument.Size);
  Resources[Index] = Given;
  Slots[Index].Set = true;
  return Error::success();
}

Error Kernel::setArguments(const void *const *Values) {
  if (Hooks *Active = hooks()) [[unlikely]]
    for (size_t I = 0; I < Slots.size(); ++I)
      if (Error Err =
              Active->beforeSetArgument(*this, I, Info.Arguments[I].Size))
        return Err;
  for (size_t I = 0, Count = Slots.size(); I < Count; ++I) {
    if (!Values || !Values[I])
      return makeError(ZE_RESULT_ERROR_INVALID_NULL_POINTER,
                       nameArgument(I) + " has no entry");
    if (isResource(Info.Arguments[I])) [[unlikely]] {
      if (Error Err = setResource(I, Values[I]))
        return Err;
      continue;
    }
    uint8_t *To = Block.data() + Layout.Offsets[I];
    if (isLocal(Info.Arguments[I]))
      std::memcpy(&Slots[I].LocalSize, Values[I], sizeof(size_t));
    else if (Info.Arguments[I].Size ==
             sizeof(void *)) // The usual size needs no call.
      std::memcpy(To, Values[I], sizeof(void *));
    else
      std::memcpy(To, Values[I], Info.Arguments[I].Size);
    Slots[I].Set = true;
  }
  return Error::success();
}

/// A kernel would follow a wild pointer for an image that is missing or
/// destroyed.
Error Kernel::checkResources() const {
  for (auto [Index, Given] : enumerate(Resources))
    if (isResource(Info.Arguments[Index]) && !(Given && Given->hasHandle()))
      return violation(Given ? "D1" : "K3", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                       nameArgument(Index) +
                           (Given ? " has been destroyed" : " is not set"));
  return Error::success();
}

Expected<uint32_t> Kernel::placeLocalArguments(uint8_t *Arguments) const {
  uint64_t Dynamic = 0;
  if (HasLocalArguments)
    for (auto [Argument, State, Offset] :
         zip(Info.Arguments, Slots, Layout.Offsets)) {
      if (!isLocal(Argument))
        continue;
      Dynamic = alignTo(Dynamic, backend::LocalAlignment);
      if (Arguments)
        std::memcpy(Arguments + Offset, &Dynamic, sizeof(Dynamic));
      // Capping each size keeps the sum from overflowing.
      Dynamic += std::min<uint64_t>(State.LocalSize, uint64_t(1) << 48);
    }
  uint32_t Static = Code.facts().LocalMemorySize;
  if (Static + Dynamic > Dev.Facts.LocalMemorySize)
    return violation("K5", ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
                     "'" + Info.Name + "' needs " + Twine(Static) +
                         " static and " + Twine(Dynamic) +
                         " dynamic bytes of local memory; the device has " +
                         Twine(Dev.Facts.LocalMemorySize));
  return Dynamic;
}

Expected<uint32_t> Kernel::maxCooperativeGroups() const {
  Expected<uint32_t> Dynamic = placeLocalArguments(nullptr);
  if (!Dynamic)
    return Dynamic;
  auto [X, Y, Z] =
      Info.RequiredGroupSize[0] ? Info.RequiredGroupSize : GroupSize;
  return Code.maxCooperativeGroups(X * Y * Z, *Dynamic);
}

Expected<op::Launch> Kernel::prepare(const Dim3 &GroupCount) {
  if (Hooks *Active = hooks())
    if (Error Err = Active->beforeLaunch(*this))
      return Err;
  if (Error Err = checkResources())
    return Err;
  if (!GroupSizeSet && Info.RequiredGroupSize[0])
    if (Error Err = setGroupSize(Info.RequiredGroupSize))
      return Err;
  for (size_t D = 0; D < 3; ++D)
    if (GroupCount[D] > Dev.Facts.MaxGroupCount[D])
      return makeError(ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION,
                       formatDim3(GroupCount) +
                           " groups are above the device's limits of " +
                           formatDim3(Dev.Facts.MaxGroupCount));
  Expected<uint32_t> Dynamic = placeLocalArguments(Block.data());
  if (!Dynamic)
    return Dynamic.takeError();
  Mod.noteLaunch();
  return op::Launch{this,         GroupCount, GroupSize,
                    GlobalOffset, *Dynamic,   Indirect};
}

backend::Launch op::Launch::with(ArrayRef<uint8_t> Arguments) const {
  assert(Arguments.size() == Source->Layout.Size &&
         "the block is this kernel's");
  return {&Source->Code, GroupCount,
          GroupSize,     GlobalOffset,
          Arguments,     DynamicLocalSize,
          IsCooperative, Source->Dev.Facts.ClockMHz};
}
