//===- KernelAPI.cpp - Entry points for kernels ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Entry.h"
#include "Kernel.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace zep;
using backend::Dim3;

ze_result_t zeKernelCreate(ze_module_handle_t Handle,
                           const ze_kernel_desc_t *Desc,
                           ze_kernel_handle_t *Out) {
  return enter(__func__, {Handle, Desc, Out}, [&] {
    if (Error Err = Required(Desc->pKernelName).check())
      return Err;
    if (Error Err =
            checkFlags(Desc->flags, ZE_KERNEL_FLAG_FORCE_RESIDENCY |
                                        ZE_KERNEL_FLAG_EXPLICIT_RESIDENCY))
      return Err;
    Expected<Ref<Kernel>> New =
        Kernel::create(unwrap(Handle), Desc->pKernelName,
                       Desc->flags & ZE_KERNEL_FLAG_FORCE_RESIDENCY);
    return New ? (*New)->publish(Out) : New.takeError();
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
                           formatDim3(Info.RequiredGroupSize, ",") + ")");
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
