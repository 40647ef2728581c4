//===- Kernel.cpp - Kernels and their launch state ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Kernel.h"

#include "Entry.h"
#include "Image.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace zep;
using backend::Dim3;
using compiler::ArgumentKind;

static std::string spell(const Dim3 &Size, StringRef Between = " x ") {
  return join_items(Between, utostr(Size[0]), utostr(Size[1]), utostr(Size[2]));
}

static bool isLocal(const compiler::ArgumentInfo &Argument) {
  return Argument.Kind == ArgumentKind::Local;
}

static bool isResource(const compiler::ArgumentInfo &Argument) {
  return Argument.Kind == ArgumentKind::Image ||
         Argument.Kind == ArgumentKind::Sampler;
}

Kernel::Kernel(Module &Home, const compiler::KernelInfo &Info,
               backend::Kernel &Code)
    : Object(ObjectKind::Kernel, &Home), Home(Home), Dev(Home.Dev), Info(Info),
      Code(Code), Layout(Info),
      MaxGroupSize(std::min(Code.facts().MaxGroupSize,
                            Dev.Imitated && !Info.RequiredGroupSize[0]
                                ? Dev.Imitated->KernelGroupLimit
                                : Dev.Facts.MaxGroupSize)),
      Block(Layout.Size), Slots(Info.Arguments.size()),
      Resources(any_of(Info.Arguments, isResource) ? Slots.size() : 0),
      HasLocalArguments(any_of(Info.Arguments, isLocal)) {}

Error Kernel::setGroupSize(const Dim3 &Size) {
  if (isStrict())
    Owners.noteSetting(strict::SettingOwners::GroupSize);
  if (GroupSizeSet && Size == GroupSize)
    return Error::success();
  auto Refuse = [&](ze_result_t Result, const Twine &Why) {
    return violation("K4", Result,
                     "'" + Info.Name + "' cannot run groups of " + spell(Size) +
                         ": " + Why);
  };
  constexpr ze_result_t Misfit = ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION;
  if (is_contained(Size, 0))
    return Refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "they are empty");
  if (Info.RequiredGroupSize[0] && Size != Info.RequiredGroupSize)
    return Refuse(Misfit, "it requires " + spell(Info.RequiredGroupSize));
  for (auto [Wanted, Limit] : zip(Size, Dev.Facts.MaxGroupDims))
    if (Wanted > Limit)
      return Refuse(Misfit,
                    "the device's limits are " + spell(Dev.Facts.MaxGroupDims));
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
    // Whole vectors leave no lanes idle.
    Size[D] = D ? 0
                : LargestDivisor(
                      std::max(Facts.VectorWidth, Info.RequiredSubgroupSize));
    if (!Size[D])
      Size[D] = LargestDivisor(1);
    Room /= Size[D];
  }
  return Size;
}

Error Kernel::setArgument(uint32_t Index, size_t Size, const void *Value) {
  if (Index >= Slots.size())
    return makeError(ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX,
                     "'" + Info.Name + "' has no argument " + Twine(Index) +
                         "; it takes " + Twine(Slots.size()));
  if (isStrict())
    Owners.noteSetting(Index);
  const compiler::ArgumentInfo &Argument = Info.Arguments[Index];
  auto Refuse = [&](ze_result_t Result, const Twine &Why) {
    return violation("K3", Result,
                     "argument " + Twine(Index) + " of '" + Info.Name + "' " +
                         Why);
  };
  if (isLocal(Argument)) {
    if (Value)
      return Refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT,
                    "is local memory, which takes a size and a null value");
    Slots[Index] = {true, Size};
    return Error::success();
  }
  // Real drivers take a short value, so only strict mode refuses one.
  if (Size > Argument.Size ||
      (Size < Argument.Size && (isStrict() || isResource(Argument))))
    return Refuse(ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
                  "has " + Twine(Argument.Size) + " bytes, not " + Twine(Size));
  // Null stands for zeros. Intel's SYCL adapter passes any 8 zero bytes so.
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
  }
  auto *Given = static_cast<Resource *>(static_cast<Object *>(Handle));
  std::memcpy(&Block[Layout.Offsets[Index]], &Given->Argument, Argument.Size);
  Resources[Index] = Given;
  Slots[Index].Set = true;
  return Error::success();
}

Error Kernel::setArguments(const void *const *Values) {
  if (isStrict())
    for (size_t I = 0; I < Slots.size(); ++I)
      Owners.noteSetting(I);
  for (size_t I = 0, Count = Slots.size(); I < Count; ++I) {
    if (!Values || !Values[I])
      return makeError(ZE_RESULT_ERROR_INVALID_NULL_POINTER,
                       "argument " + Twine(I) + " of '" + Info.Name +
                           "' has no entry");
    if (isResource(Info.Arguments[I])) [[unlikely]] {
      if (Error Err = setResource(I, Values[I]))
        return Err;
      continue;
    }
    uint8_t *To = Block.data() + Layout.Offsets[I];
    if (isLocal(Info.Arguments[I]))
      std::memcpy(&Slots[I].LocalSize, Values[I], sizeof(size_t));
    else if (Info.Arguments[I].Size == sizeof(void *))
      std::memcpy(To, Values[I], sizeof(void *));
    else
      std::memcpy(To, Values[I], Info.Arguments[I].Size);
    Slots[I].Set = true;
  }
  return Error::success();
}

Error Kernel::checkComplete() {
  Owners.noteLaunch(Info.Name);
  for (auto [Index, Argument] : enumerate(Slots))
    if (!Argument.Set)
      return violation("K3", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                       "argument " + Twine(Index) + " of '" + Info.Name +
                           "' is not set");
  if (!GroupSizeSet && !WarnedOfSize.exchange(true))
    warn("K4", "the group size of '" + Info.Name +
                   "' is not set, so the driver chooses one");
  return Error::success();
}

/// In any mode, since the kernel would follow a wild pointer.
Error Kernel::checkResources() const {
  for (auto [Index, Given] : enumerate(Resources))
    if (isResource(Info.Arguments[Index]) &&
        !(Given && Given->is(Given->kind())))
      return violation(Given ? "D1" : "K3", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                       "argument " + Twine(Index) + " of '" + Info.Name +
                           (Given ? "' has been destroyed" : "' is not set"));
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
      // The cap keeps the sum from wrapping.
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
  if (isStrict())
    if (Error Err = checkComplete())
      return Err;
  if (Error Err = checkResources())
    return Err;
  if (!GroupSizeSet && Info.RequiredGroupSize[0])
    if (Error Err = setGroupSize(Info.RequiredGroupSize))
      return Err;
  for (size_t D = 0; D < 3; ++D)
    if (GroupCount[D] > Dev.Facts.MaxGroupCount[D])
      return makeError(ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION,
                       spell(GroupCount) +
                           " groups are above the device's limits of " +
                           spell(Dev.Facts.MaxGroupCount));
  Expected<uint32_t> Dynamic = placeLocalArguments(Block.data());
  if (!Dynamic)
    return Dynamic.takeError();
  Home.noteLaunch();
  return op::Launch{this,         GroupCount, GroupSize,
                    GlobalOffset, *Dynamic,   Indirect};
}

ze_result_t zeKernelCreate(ze_module_handle_t Handle,
                           const ze_kernel_desc_t *Desc,
                           ze_kernel_handle_t *Out) {
  return enter(__func__, {Handle, Desc, Out}, [&] {
    Module &Home = unwrap(Handle);
    if (Error Err = Required(Desc->pKernelName).check())
      return Err;
    if (Error Err =
            checkFlags(Desc->flags, ZE_KERNEL_FLAG_FORCE_RESIDENCY |
                                        ZE_KERNEL_FLAG_EXPLICIT_RESIDENCY))
      return Err;
    Expected<size_t> Index = Home.findKernel(Desc->pKernelName);
    if (!Index)
      return Index.takeError();
    const compiler::KernelInfo &Info = Home.info().Kernels[*Index];
    if (any_of(Info.Arguments, isResource))
      if (Error Err = requireImages(Home.Dev, "'" + Info.Name + "'"))
        return Err;
    Expected<backend::Kernel &> Code = Home.code().kernel(*Index);
    if (!Code)
      return Code.takeError();
    Ref<Kernel> New(new Kernel(Home, Info, *Code));
    New->ForcesResidency = Desc->flags & ZE_KERNEL_FLAG_FORCE_RESIDENCY;
    if (New->Layout.Size > Home.Dev.Facts.MaxArgumentsSize)
      return makeError(ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
                       "the arguments take " + Twine(New->Layout.Size) +
                           " bytes; the device's limit is " +
                           Twine(Home.Dev.Facts.MaxArgumentsSize));
    return New->publish(Out);
  });
}

ze_result_t zeKernelDestroy(ze_kernel_handle_t Handle) {
  return enter(__func__, {Handle}, [&] { return unwrap(Handle).destroy(); });
}

ze_result_t zeKernelSetGroupSize(ze_kernel_handle_t Handle, uint32_t X,
                                 uint32_t Y, uint32_t Z) {
  return enter(__func__, {Handle},
               [&] { return unwrap(Handle).setGroupSize({X, Y, Z}); });
}

ze_result_t zeKernelSuggestGroupSize(ze_kernel_handle_t Handle, uint32_t X,
                                     uint32_t Y, uint32_t Z, uint32_t *OutX,
                                     uint32_t *OutY, uint32_t *OutZ) {
  return enter(__func__, {Handle, OutX, OutY, OutZ}, [&]() -> Error {
    if (!X || !Y || !Z)
      return makeError(ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION,
                       "the global size is empty");
    Dim3 Size = unwrap(Handle).suggestGroupSize({X, Y, Z});
    *OutX = Size[0];
    *OutY = Size[1];
    *OutZ = Size[2];
    return Error::success();
  });
}

ze_result_t zeKernelSuggestMaxCooperativeGroupCount(ze_kernel_handle_t Handle,
                                                    uint32_t *Out) {
  return enter(__func__, {Handle, Out}, [&] {
    return unwrap(Handle).maxCooperativeGroups().moveInto(*Out);
  });
}

ze_result_t zeKernelSetArgumentValue(ze_kernel_handle_t Handle, uint32_t Index,
                                     size_t Size, const void *Value) {
  return enter(__func__, {Handle},
               [&] { return unwrap(Handle).setArgument(Index, Size, Value); });
}

ze_result_t zeKernelSetGlobalOffsetExp(ze_kernel_handle_t Handle, uint32_t X,
                                       uint32_t Y, uint32_t Z) {
  return enter(__func__, {Handle}, [&] {
    unwrap(Handle).GlobalOffset = {X, Y, Z};
    return Error::success();
  });
}

ze_result_t zeKernelSetIndirectAccess(ze_kernel_handle_t Handle,
                                      ze_kernel_indirect_access_flags_t Flags) {
  return enter(__func__, {Handle}, [&]() -> Error {
    if (Error Err =
            checkFlags(Flags, ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST |
                                  ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE |
                                  ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED))
      return Err;
    unwrap(Handle).Indirect = Flags;
    return Error::success();
  });
}

ze_result_t zeKernelGetIndirectAccess(ze_kernel_handle_t Handle,
                                      ze_kernel_indirect_access_flags_t *Out) {
  return enter(__func__, {Handle, Out}, [&] {
    *Out = unwrap(Handle).Indirect;
    return Error::success();
  });
}

ze_result_t zeKernelGetSourceAttributes(ze_kernel_handle_t Handle,
                                        uint32_t *Size, char **Text) {
  return enter(__func__, {Handle, Size}, [&] {
    const compiler::KernelInfo &Info = unwrap(Handle).Info;
    SmallVector<std::string, 2> Attributes;
    if (Info.RequiredGroupSize[0])
      Attributes.push_back("reqd_work_group_size(" +
                           spell(Info.RequiredGroupSize, ",") + ")");
    if (Info.RequiredSubgroupSize)
      Attributes.push_back("intel_reqd_sub_group_size(" +
                           utostr(Info.RequiredSubgroupSize) + ")");
    if (Info.UsesFP64 && !unwrap(Handle).Dev.FP64)
      Attributes.push_back("invalid_kernel(uses-fp64-math)");
    size_t Room = *Size;
    Error Err =
        returnText(join(Attributes, " "), &Room, Text ? *Text : nullptr);
    *Size = Room;
    return Err;
  });
}

ze_result_t zeKernelGetProperties(ze_kernel_handle_t Handle,
                                  ze_kernel_properties_t *Out) {
  return enter(__func__, {Handle, Out}, [&] {
    const Kernel &Subject = unwrap(Handle);
    const compiler::KernelInfo &Info = Subject.Info;
    const backend::KernelFacts &Facts = Subject.Code.facts();
    if (auto *Preferred =
            findExtension<ze_kernel_preferred_group_size_properties_t>(
                Out->pNext,
                ZE_STRUCTURE_TYPE_KERNEL_PREFERRED_GROUP_SIZE_PROPERTIES))
      Preferred->preferredMultiple = Facts.SubgroupSize;
    if (auto *Limit = findExtension<ze_kernel_max_group_size_properties_ext_t>(
            Out->pNext, ZE_STRUCTURE_TYPE_KERNEL_MAX_GROUP_SIZE_EXT_PROPERTIES);
        Limit && offersAPI(5))
      Limit->maxGroupSize = Subject.MaxGroupSize;
    return answer(*Out, {.numKernelArgs = uint32_t(Info.Arguments.size()),
                         .requiredGroupSizeX = Info.RequiredGroupSize[0],
                         .requiredGroupSizeY = Info.RequiredGroupSize[1],
                         .requiredGroupSizeZ = Info.RequiredGroupSize[2],
                         .requiredSubgroupSize = Info.RequiredSubgroupSize,
                         .maxSubgroupSize = Facts.SubgroupSize,
                         .maxNumSubgroups = divideCeil(Subject.MaxGroupSize,
                                                       Facts.SubgroupSize),
                         .localMemSize = Facts.LocalMemorySize,
                         .privateMemSize = Facts.PrivateMemorySize,
                         .spillMemSize = Facts.SpillMemorySize});
  });
}

ze_result_t zeKernelGetName(ze_kernel_handle_t Handle, size_t *Size,
                            char *Name) {
  return enter(__func__, {Handle, Size}, [&] {
    return returnText(unwrap(Handle).Info.Name, Size, Name);
  });
}
