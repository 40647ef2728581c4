//===- ProgramAPI.cpp - Entry points for programs and kernels -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Info.h"

using namespace offload;

Error ProgramObject::unload() {
  std::unique_lock Lock(Mutex);
  for (llvm::StringMap<ol_symbol_handle_t> &OfKind : Symbols) {
    for (const auto &Entry : OfKind)
      Handles<SymbolObject>.find(Entry.second).retire();
    OfKind.clear();
  }
  std::shared_ptr<GenericProgramTy> Last = std::move(Program);
  Lock.unlock();
  return Last ? GenericProgramTy::release(std::move(Last)) : Error::success();
}

namespace {

StringRef toBytes(const void *Data, size_t Size) {
  return {static_cast<const char *>(Data), Size};
}

Error createProgram(Live<DeviceObject> &Object, NonNull<const void *> Data,
                    size_t Size, NonNull<ol_program_handle_t *> Out) {
  Expected<std::shared_ptr<GenericProgramTy>> Program =
      Object->Device.loadProgram(toBytes(Data, Size));
  if (Program)
    *Out = Handles<ProgramObject>.emplace(std::move(*Program));
  return Program.takeError();
}

Error isValidBinary(Live<DeviceObject> &Object, NonNull<const void *> Data,
                    size_t Size, NonNull<bool *> Valid) {
  *Valid = Object->Device.isValidImage(toBytes(Data, Size));
  return Error::success();
}

Error destroyProgram(Live<ProgramObject> &Object) {
  if (Error Err = retire(Object))
    return Err;
  return Object->unload();
}

Expected<SymbolObject> findSymbol(const std::shared_ptr<GenericProgramTy> &In,
                                  StringRef Name, ol_symbol_kind_t Kind) {
  if (Kind == OL_SYMBOL_KIND_KERNEL) {
    Expected<GenericKernelTy &> Kernel = In->getKernel(Name);
    if (!Kernel)
      return Kernel.takeError();
    return SymbolObject{In, &*Kernel};
  }
  Expected<GlobalTy> Global = In->getGlobal(Name);
  if (!Global)
    return Global.takeError();
  return SymbolObject{In, nullptr, *Global};
}

Error getSymbol(Live<ProgramObject> &Object, NonNull<const char *> Name,
                ol_symbol_kind_t Kind, NonNull<ol_symbol_handle_t *> Out) {
  if (unsigned(Kind) >= OL_SYMBOL_KIND_LAST)
    return makeError(OL_ERRC_INVALID_ENUMERATION,
                     "Kind " + Twine(unsigned(Kind)) +
                         " is not a kind of symbol");
  std::lock_guard Lock(Object->Mutex);
  if (!Object->Program)
    return makeStaleError(Object);
  ol_symbol_handle_t Handle = Object->Symbols[Kind].lookup(Name.Value);
  if (!Handle) {
    Expected<SymbolObject> Symbol =
        findSymbol(Object->Program, Name.Value, Kind);
    if (!Symbol)
      return Symbol.takeError();
    Handle = Handles<SymbolObject>.emplace(std::move(*Symbol));
    Object->Symbols[Kind][Name.Value] = Handle;
  }
  *Out = Handle;
  return Error::success();
}

Expected<InfoValue> querySymbol(Live<SymbolObject> &Symbol,
                                ol_symbol_info_t Key) {
  if (Key == OL_SYMBOL_INFO_KIND)
    return InfoValue::of(Symbol->Kernel ? OL_SYMBOL_KIND_KERNEL
                                        : OL_SYMBOL_KIND_GLOBAL_VARIABLE);
  if (unsigned(Key) >= OL_SYMBOL_INFO_LAST)
    return makeUnknownKeyError(Key);
  if (Symbol->Kernel)
    return makeError(OL_ERRC_SYMBOL_KIND,
                     "'" + Symbol->Kernel->getName() +
                         "' is a kernel, not a global variable");
  return Key == OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS
             ? InfoValue::of(Symbol->Global.Address)
             : InfoValue::of(Symbol->Global.Size);
}

Error checkKernel(Live<SymbolObject> &Symbol, GenericDeviceTy &Device) {
  if (!Symbol->Kernel)
    return makeError(OL_ERRC_SYMBOL_KIND,
                     "the symbol is a global variable, not a kernel");
  if (&Symbol->Program->getDevice() != &Device)
    return makeError(OL_ERRC_INVALID_DEVICE,
                     "'" + Symbol->Kernel->getName() +
                         "' is from a program of another device");
  return Symbol->Kernel->activate();
}

template <typename ArgumentsT>
Error launch(Live<QueueObject> *Queue, Live<DeviceObject> &Object,
             Live<SymbolObject> &Symbol, const ArgumentsT &Arguments,
             const ol_kernel_launch_size_args_t &Sizes) {
  if (Queue && (*Queue)->Device != Object.Handle)
    return makeError(OL_ERRC_INVALID_DEVICE,
                     "the queue belongs to another device");
  if (Error Err = checkKernel(Symbol, Object->Device))
    return Err;
  Expected<Launch> What = Symbol->Kernel->prepare(Sizes, Arguments);
  if (!What)
    return What.takeError();
  auto Enqueue = [&](GenericQueueTy &On) {
    return On.launch(*Symbol->Kernel, *What);
  };
  return Queue ? Enqueue(*(*Queue)->Queue) : Object->Device.runNow(Enqueue);
}

Error launchPacked(Live<QueueObject> *Queue, Live<DeviceObject> &Object,
                   Live<SymbolObject> &Symbol, const void *Arguments,
                   size_t Size,
                   NonNull<const ol_kernel_launch_size_args_t *> Sizes) {
  if (Size > 0 && !Arguments)
    return makeError(OL_ERRC_INVALID_ARGUMENT,
                     "ArgumentsData is null, but ArgumentsSize is " +
                         Twine(Size));
  return launch(Queue, Object, Symbol, toBytes(Arguments, Size), *Sizes);
}

Error launchArray(Live<QueueObject> *Queue, Live<DeviceObject> &Object,
                  Live<SymbolObject> &Symbol, size_t Count,
                  const void *const *Values, const size_t *ValueSizes,
                  NonNull<const ol_kernel_launch_size_args_t *> Sizes) {
  if (Count > 0 && (!Values || !ValueSizes))
    return makeNullError(OL_ERRC_INVALID_NULL_POINTER,
                         Values ? "Sizes" : "Values");
  ArgumentList List;
  for (size_t I = 0; I < Count; ++I)
    if (Error Err = List.add(Values[I], ValueSizes[I]))
      return Err;
  return launch(Queue, Object, Symbol, List, *Sizes);
}

Error getKernelInfo(Live<SymbolObject> &Symbol,
                    NonNull<olx_kernel_info_t *> Out) {
  if (Error Err = checkKernel(Symbol, Symbol->Program->getDevice()))
    return Err;
  return writeStruct(Out.Value, Symbol->Kernel->getInfo());
}

Error getFunctionPointer(Live<ProgramObject> &Object,
                         NonNull<const char *> Name, NonNull<void **> Out) {
  std::lock_guard Lock(Object->Mutex);
  if (!Object->Program)
    return makeStaleError(Object);
  return Object->Program->getFunction(Name.Value).moveInto(*Out);
}

Error calculateOccupancy(Live<DeviceObject> &Object, Live<SymbolObject> &Symbol,
                         size_t LocalPerItem, NonNull<size_t *> GroupSize) {
  if (Error Err = checkKernel(Symbol, Object->Device))
    return Err;
  return Symbol->Kernel->getOptimalGroupSize(LocalPerItem).moveInto(*GroupSize);
}

} // namespace

OFFLOAD_ENTRY(olCreateProgram, createProgram,
              (ol_device_handle_t Device, const void *ProgData,
               size_t ProgDataSize, ol_program_handle_t *Program),
              Device, ProgData, ProgDataSize, Program)
OFFLOAD_ENTRY(olIsValidBinary, isValidBinary,
              (ol_device_handle_t Device, const void *ProgData,
               size_t ProgDataSize, bool *Valid),
              Device, ProgData, ProgDataSize, Valid)
OFFLOAD_ENTRY(olDestroyProgram, destroyProgram, (ol_program_handle_t Program),
              Program)
OFFLOAD_ENTRY(olGetSymbol, getSymbol,
              (ol_program_handle_t Program, const char *Name,
               ol_symbol_kind_t Kind, ol_symbol_handle_t *Symbol),
              Program, Name, Kind, Symbol)
OFFLOAD_INFO_ENTRIES(olGetSymbolInfo, querySymbol, ol_symbol_handle_t, Symbol,
                     ol_symbol_info_t)
OFFLOAD_ENTRY(olLaunchKernel, launchPacked,
              (ol_queue_handle_t Queue, ol_device_handle_t Device,
               ol_symbol_handle_t Kernel, const void *ArgumentsData,
               size_t ArgumentsSize,
               const ol_kernel_launch_size_args_t *LaunchSizeArgs),
              Queue, Device, Kernel, ArgumentsData, ArgumentsSize,
              LaunchSizeArgs)
OFFLOAD_ENTRY(olCalculateOptimalOccupancy, calculateOccupancy,
              (ol_device_handle_t Device, ol_symbol_handle_t Kernel,
               size_t SharedMemory, size_t *GroupSize),
              Device, Kernel, SharedMemory, GroupSize)
OFFLOAD_EXTENSION(olxLaunchKernel, launchArray,
                  (ol_queue_handle_t Queue, ol_device_handle_t Device,
                   ol_symbol_handle_t Kernel, size_t NumArguments,
                   const void *const *Values, const size_t *Sizes,
                   const ol_kernel_launch_size_args_t *LaunchSizeArgs),
                  Queue, Device, Kernel, NumArguments, Values, Sizes,
                  LaunchSizeArgs)
OFFLOAD_EXTENSION(olxGetKernelInfo, getKernelInfo,
                  (ol_symbol_handle_t Kernel, olx_kernel_info_t *Info), Kernel,
                  Info)
OFFLOAD_EXTENSION(olxGetFunctionPointer, getFunctionPointer,
                  (ol_program_handle_t Program, const char *Name,
                   void **Pointer),
                  Program, Name, Pointer)
