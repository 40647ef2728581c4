//===- KernelAPI.cpp - API functions for kernels --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Arguments.h"

using namespace offload;

/// Checks that \p Symbol is a kernel of \p Device, and makes it ready for use.
[[gnu::always_inline]] static Error checkKernel(Live<SymbolObject> &Symbol,
                                                GenericDeviceTy &Device) {
  if (!Symbol->Kernel)
    return makeError(OL_ERRC_SYMBOL_KIND,
                     "the symbol is a global variable, not a kernel");
  if (&Symbol->Program->getDevice() != &Device)
    return makeError(OL_ERRC_INVALID_DEVICE,
                     "'" + Symbol->Kernel->getName() +
                         "' is from a program of another device");
  return Symbol->Kernel->activate();
}

[[gnu::noinline]] static Error launchAndWait(GenericDeviceTy &Device,
                                             GenericKernelTy &Kernel,
                                             const Launch &What) {
  return Device.getQueues().runNow(
      [&](GenericQueueTy &Own) { return Own.launch(Kernel, What); });
}

// Calls and their frames would be a third of the instructions of a launch. So
// its steps are inlined into the entry points, across layers with ThinLTO.
template <typename ArgumentsT>
[[gnu::always_inline]] static Error
launch(Live<QueueObject> *Queue, Live<DeviceObject> &Object,
       Live<SymbolObject> &Symbol, ArgumentsT &&Arguments,
       const ol_kernel_launch_size_args_t &Sizes) {
  if (Queue && (*Queue)->Device != Object.Handle)
    return makeError(OL_ERRC_INVALID_DEVICE,
                     "the queue belongs to another device");
  if (Error Err = checkKernel(Symbol, Object->Device))
    return Err;
  GenericKernelTy &Kernel = *Symbol->Kernel;
  Launch What;
  if (Error Err = Kernel.prepare(Sizes, Arguments, What))
    return Err;
  return Queue ? (*Queue)->Queue->launch(Kernel, What)
               : launchAndWait(Object->Device, Kernel, What);
}

[[gnu::always_inline]] Error offload::olLaunchKernelImpl(
    Live<QueueObject> *Queue, Live<DeviceObject> &Object,
    Live<SymbolObject> &Symbol, const void *Arguments, size_t Size,
    const ol_kernel_launch_size_args_t *Sizes) {
  if (Size > 0 && !Arguments)
    return makeError(OL_ERRC_INVALID_ARGUMENT,
                     "ArgumentsData is null, but ArgumentsSize is " +
                         Twine(Size));
  return launch(Queue, Object, Symbol, toBytes(Arguments, Size), *Sizes);
}

[[gnu::always_inline]] Error offload::olxLaunchKernelImpl(
    Live<QueueObject> *Queue, Live<DeviceObject> &Object,
    Live<SymbolObject> &Symbol, size_t Count, const void *const *Values,
    const size_t *ValueSizes, const ol_kernel_launch_size_args_t *Sizes,
    const olx_launch_options_t *Options) {
  if (Options &&
      Options->StructSize <= offsetof(olx_launch_options_t, IsCooperative))
    return makeError(OL_ERRC_INVALID_SIZE, "Options->StructSize is too small");

  ArgumentList List({Values, Count}, ValueSizes);
  if (Options) {
    if (Options->Kinds)
      if (Error Err = List.makeSlots())
        return Err;
    for (size_t I = 0; Options->Kinds && I < Count; ++I)
      if (Options->Kinds[I] != OLX_ARGUMENT_PLAIN)
        if (Error Err =
                setObjectArgument(List, Object->Device, I, Options->Kinds[I],
                                  Values[I], ValueSizes[I]))
          return Err;
    ol_dimensions_t Offset = Options->GlobalOffset;
    if (Offset.x || Offset.y || Offset.z)
      List.getExtras().Offset = Offset;
    if (Options->IsCooperative)
      List.getExtras().IsCooperative = true;
  }
  return launch(Queue, Object, Symbol, List, *Sizes);
}

Error offload::olxGetKernelInfoImpl(Live<SymbolObject> &Symbol,
                                    olx_kernel_info_t *Out) {
  if (Error Err = checkKernel(Symbol, Symbol->Program->getDevice()))
    return Err;
  return writeStruct(Out, Symbol->Kernel->getInfo());
}

Error offload::olxSuggestGroupSizeImpl(Live<SymbolObject> &Symbol,
                                       const ol_dimensions_t *Items,
                                       ol_dimensions_t *Out) {
  if (Error Err = checkKernel(Symbol, Symbol->Program->getDevice()))
    return Err;
  return Symbol->Kernel->getGroupSizeFor(*Items).moveInto(*Out);
}

Error offload::olxGetMaxCooperativeGroupsImpl(Live<SymbolObject> &Symbol,
                                              const ol_dimensions_t *GroupSize,
                                              size_t LocalMemory,
                                              uint32_t *Out) {
  if (Error Err = checkKernel(Symbol, Symbol->Program->getDevice()))
    return Err;
  return Symbol->Kernel->getMaxCooperativeGroups(*GroupSize, LocalMemory)
      .moveInto(*Out);
}

Error offload::olxGetNativeKernelImpl(Live<SymbolObject> &Symbol, void **Out) {
  GenericDeviceTy &Device = Symbol->Program->getDevice();
  Expected<NativeAccessTy &> Access = Device.getNativeAccess();
  if (!Access)
    return Access.takeError();
  if (Error Err = checkKernel(Symbol, Device))
    return Err;
  return Access->getKernel(*Symbol->Kernel).moveInto(*Out);
}

Error offload::olCalculateOptimalOccupancyImpl(Live<DeviceObject> &Object,
                                               Live<SymbolObject> &Symbol,
                                               size_t LocalPerItem,
                                               size_t *GroupSize) {
  if (Error Err = checkKernel(Symbol, Object->Device))
    return Err;
  return Symbol->Kernel->getOptimalGroupSize(LocalPerItem).moveInto(*GroupSize);
}
