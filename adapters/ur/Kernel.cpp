//===- Kernel.cpp - Kernels and their arguments ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Kernel.h"
#include "Memory.h"

#include <level_zero/ze_api.h>

namespace adapter {

Expected<Ref<Kernel>> Kernel::create(Program &Source, StringRef Name) {
  Ref<Kernel> New = new Kernel(Source, Name);
  Expected<Target &> First = New->lockAndGetTarget(nullptr);
  if (!First)
    return First.takeError();
  Kernel &Made = *New;
  ScopedLock Lock(Made.Mutex);
  Made.Arguments.resize(First->Info.NumParameters);
  return New;
}

[[gnu::always_inline]] Expected<Kernel::Target &>
Kernel::getTarget(const ContextDevice &On) {
  Target &Found = Targets[On.Slot];
  if (!Found.Symbol) [[unlikely]]
    if (Error Err = lookUp(On, Found))
      return Err;
  return Found;
}

[[gnu::noinline]] Error Kernel::lookUp(const ContextDevice &On, Target &Found) {
  Expected<ol_program_handle_t> Executable = Source->getExecutable(On);
  if (!Executable)
    return Executable.takeError();
  ol_symbol_handle_t Symbol = nullptr;
  if (Error Err = check(olGetSymbol(*Executable, Name.c_str(),
                                    OL_SYMBOL_KIND_KERNEL, &Symbol),
                        UR_RESULT_ERROR_INVALID_KERNEL_NAME))
    return Err;
  if (Error Err = check(olxGetKernelInfo(Symbol, &Found.Info)))
    return Err;
  Found.Symbol = Symbol;
  return Error::success();
}

[[gnu::always_inline]] Expected<Kernel::Target &>
Kernel::lockAndGetTarget(const Device *On) {
  Expected<const ContextDevice &> Where =
      On ? Source->Owner->find(*On) : Source->getFirstTarget();
  if (!Where)
    return Where.takeError();
  ScopedLock Lock(Mutex);
  return getTarget(*Where);
}

namespace {

Error createKernel(Program &Source, StringRef Name, Kernel *&Out) {
  Expected<Ref<Kernel>> New = Kernel::create(Source, Name);
  return New ? publish(std::move(*New), Out) : New.takeError();
}

Error importKernel(ur_native_handle_t Native, Context &Owner, Program &Source,
                   const ur_kernel_native_properties_t *Properties,
                   Kernel *&Out) {
  auto GetName =
      Owner.getNativeFunction<decltype(zeKernelGetName)>("zeKernelGetName");
  if (!GetName)
    return GetName.takeError();
  auto *Handle = reinterpret_cast<ze_kernel_handle_t>(Native);
  size_t Size = 0;
  std::string Name;
  if (Handle && (*GetName)(Handle, &Size, nullptr) == ZE_RESULT_SUCCESS)
    Name.resize(Size);
  if (Name.empty() ||
      (*GetName)(Handle, &Size, Name.data()) != ZE_RESULT_SUCCESS)
    return makeError(UR_RESULT_ERROR_INVALID_KERNEL,
                     "the driver does not know the ze_kernel_handle_t");
  Expected<Ref<Kernel>> New = Kernel::create(Source, Name.c_str());
  if (!New)
    return New.takeError();
  // These cannot fail, since Kernel::create has just used the same executable.
  ol_program_handle_t Executable = llvm::cantFail(
      Source.getExecutable(llvm::cantFail(Source.getFirstTarget())));
  ol_symbol_handle_t Same = nullptr;
  if (Error Err = check(
          olxImportKernel(Executable, Handle, getOwnership(Properties), &Same)))
    return Err;
  return publish(std::move(*New), Out);
}

Error getNativeKernel(Kernel &Self, ur_native_handle_t &Out) {
  Expected<Kernel::Target &> First = Self.lockAndGetTarget(nullptr);
  return First ? getNative(Out, olxGetNativeKernel, First->Symbol)
               : First.takeError();
}

Error queryKernel(Kernel &Self, ur_kernel_info_t Key, Reply Answer) {
  switch (Key) {
  case UR_KERNEL_INFO_FUNCTION_NAME:
    return Answer.text(Self.Name);
  case UR_KERNEL_INFO_NUM_ARGS: {
    ScopedLock Lock(Self.Mutex);
    return Answer(uint32_t(Self.Arguments.size()));
  }
  case UR_KERNEL_INFO_REFERENCE_COUNT:
    return Answer(Self.UseCount());
  case UR_KERNEL_INFO_CONTEXT:
    return Answer(Self.Source->Owner.get());
  case UR_KERNEL_INFO_PROGRAM:
    return Answer(Self.Source.get());
  // Only a kernel that was built from OpenCL C has attributes.
  case UR_KERNEL_INFO_ATTRIBUTES:
    return Answer.text("");
  case UR_KERNEL_INFO_SPILL_MEM_SIZE: {
    SmallVector<uint32_t> Sizes;
    for (Device *On : Self.Source->getDevices()) {
      Expected<Kernel::Target &> Built = Self.lockAndGetTarget(On);
      Sizes.push_back(Built ? Built->Info.SpillMemory : 0);
      llvm::consumeError(Built.takeError());
    }
    return Answer.list<uint32_t>(Sizes);
  }
  default:
    return makeUnknownKeyError(Key);
  }
}

Error queryGroups(Kernel &Self, Device *On, ur_kernel_group_info_t Key,
                  Reply Answer) {
  Expected<Kernel::Target &> Built = Self.lockAndGetTarget(On);
  if (!Built)
    return Built.takeError();
  const olx_kernel_info_t &Info = Built->Info;
  switch (Key) {
  case UR_KERNEL_GROUP_INFO_WORK_GROUP_SIZE:
    return Answer(size_t(Info.MaxGroupSize));
  case UR_KERNEL_GROUP_INFO_COMPILE_WORK_GROUP_SIZE:
    return Answer(widen(Info.RequiredGroupSize));
  case UR_KERNEL_GROUP_INFO_LOCAL_MEM_SIZE:
    return Answer(size_t(Info.StaticLocalMemory));
  case UR_KERNEL_GROUP_INFO_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
    return Answer(size_t(Info.SubGroupSize));
  case UR_KERNEL_GROUP_INFO_PRIVATE_MEM_SIZE:
    return Answer(size_t(Info.PrivateMemory));
  default:
    return makeUnknownKeyError(Key);
  }
}

Error querySubGroups(Kernel &Self, Device *On, ur_kernel_sub_group_info_t Key,
                     Reply Answer) {
  Expected<Kernel::Target &> Built = Self.lockAndGetTarget(On);
  if (!Built)
    return Built.takeError();
  switch (Key) {
  case UR_KERNEL_SUB_GROUP_INFO_MAX_SUB_GROUP_SIZE:
    return Answer(Built->Info.SubGroupSize);
  case UR_KERNEL_SUB_GROUP_INFO_MAX_NUM_SUB_GROUPS:
    return Answer(Built->Info.MaxSubGroups);
  case UR_KERNEL_SUB_GROUP_INFO_COMPILE_NUM_SUB_GROUPS:
    return Answer(Built->Info.RequiredSubGroups);
  case UR_KERNEL_SUB_GROUP_INFO_SUB_GROUP_SIZE_INTEL:
    return Answer(Built->Info.RequiredSubGroupSize);
  default:
    return makeUnknownKeyError(Key);
  }
}

Error setArgument(Kernel &Self, uint32_t Index, auto Set) {
  ScopedLock Lock(Self.Mutex);
  if (Index >= Self.Arguments.size())
    return makeError(UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX,
                     "'" + Self.Name + "' has no argument " + Twine(Index));
  Set(Self.Arguments[Index]);
  return Error::success();
}

[[gnu::always_inline]] Error setValue(Kernel &Self, uint32_t Index, size_t Size,
                                      const ur_kernel_arg_value_properties_t *,
                                      const void *Value) {
  if (!Value)
    return makeError(UR_RESULT_ERROR_INVALID_NULL_POINTER, "the value is null");
  return setArgument(Self, Index, [&](Kernel::Argument &Slot) {
    Slot.Kind = Kernel::Argument::Value;
    Slot.Bytes = StringRef(static_cast<const char *>(Value), Size);
  });
}

Error setPointer(Kernel &Self, uint32_t Index,
                 const ur_kernel_arg_pointer_properties_t *, const void *Ptr) {
  return setValue(Self, Index, sizeof(Ptr), nullptr, &Ptr);
}

Error setLocal(Kernel &Self, uint32_t Index, size_t Size,
               const ur_kernel_arg_local_properties_t *) {
  return setArgument(Self, Index, [&](Kernel::Argument &Slot) {
    Slot.Kind = Kernel::Argument::Local;
    // SYCL allows an empty local accessor, and Level Zero does not.
    Slot.Size = std::max<size_t>(Size, 1);
  });
}

Error setMemory(Kernel &Self, uint32_t Index,
                const ur_kernel_arg_mem_obj_properties_t *Properties,
                Memory *Object) {
  if (!Object)
    return setPointer(Self, Index, nullptr, nullptr);
  if (Error Err = Object->checkContext(*Self.Source->Owner))
    return Err;
  return setArgument(Self, Index, [&](Kernel::Argument &Slot) {
    Slot.Kind =
        Object->IsImage ? Kernel::Argument::Image : Kernel::Argument::Buffer;
    Slot.How = Properties && Properties->memoryAccess == UR_MEM_FLAG_READ_ONLY
                   ? Access::Read
                   : Access::Update;
    Slot.Contents = Object->Contents;
    Slot.Offset = Object->Offset;
    Slot.Size = Object->getReach();
  });
}

Error setSampler(Kernel &Self, uint32_t Index,
                 const ur_kernel_arg_sampler_properties_t *, Sampler &Object) {
  if (Object.Owner != Self.Source->Owner)
    return makeError(UR_RESULT_ERROR_INVALID_CONTEXT,
                     "the sampler belongs to another context");
  return setArgument(Self, Index, [&](Kernel::Argument &Slot) {
    Slot.Kind = Kernel::Argument::SamplerHandle;
    Slot.Sampled = &Object;
  });
}

Error setExecutionInfo(Kernel &, ur_kernel_exec_info_t Key, size_t,
                       const ur_kernel_exec_info_properties_t *, const void *) {
  switch (Key) {
  // liboffload lets every kernel reach all of its allocations.
  case UR_KERNEL_EXEC_INFO_USM_INDIRECT_ACCESS:
  case UR_KERNEL_EXEC_INFO_USM_PTRS:
  // This is only a hint.
  case UR_KERNEL_EXEC_INFO_CACHE_CONFIG:
    return Error::success();
  default:
    return makeUnknownKeyError(Key);
  }
}

} // namespace

UR_ENTRY(urKernelCreate, createKernel)
UR_ENTRY(urKernelCreateWithNativeHandle, importKernel)
UR_ENTRY(urKernelGetNativeHandle, getNativeKernel)
UR_ENTRY(urKernelRetain, retain<Kernel>)
UR_ENTRY(urKernelRelease, release<Kernel>)
UR_ENTRY(urKernelGetInfo, queryKernel)
UR_ENTRY(urKernelGetGroupInfo, queryGroups)
UR_ENTRY(urKernelGetSubGroupInfo, querySubGroups)
UR_ENTRY(urKernelSetArgValue, setValue)
UR_ENTRY(urKernelSetArgPointer, setPointer)
UR_ENTRY(urKernelSetArgLocal, setLocal)
UR_ENTRY(urKernelSetArgMemObj, setMemory)
UR_ENTRY(urKernelSetArgSampler, setSampler)
UR_ENTRY(urKernelSetExecInfo, setExecutionInfo)

} // namespace adapter
