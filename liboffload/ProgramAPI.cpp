//===- ProgramAPI.cpp - Entry points for programs and kernels -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DeviceImage.h"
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

Expected<ProgramOptions> readOptions(const olx_program_options_t &Given) {
  if (Given.StructSize <
      offsetof(olx_program_options_t, Kernels) + sizeof(void *))
    return makeError(OL_ERRC_INVALID_SIZE, "Options->StructSize is too small");
  if (Given.NumKernels && !Given.Kernels)
    return makeNullError(OL_ERRC_INVALID_NULL_POINTER, "Options->Kernels");
  ProgramOptions Options{Given.FastMath};
  // The caller's structs may be of another release's size.
  auto *Next = reinterpret_cast<const char *>(Given.Kernels);
  for (size_t I = 0; I < Given.NumKernels; ++I) {
    const auto &Kernel = *reinterpret_cast<const olx_kernel_options_t *>(Next);
    std::string Name = "Options->Kernels[" + std::to_string(I) + "].";
    if (Kernel.StructSize <
        offsetof(olx_kernel_options_t, RegisterFile) + sizeof(uint32_t))
      return makeError(OL_ERRC_INVALID_SIZE, Name + "StructSize is too small");
    if (!Kernel.Pattern)
      return makeNullError(OL_ERRC_INVALID_NULL_POINTER, Name + "Pattern");
    if (unsigned(Kernel.RegisterFile) > OLX_REGISTER_FILE_AUTO)
      return makeError(OL_ERRC_INVALID_ENUMERATION,
                       Name + "RegisterFile is no register file");
    Options.Kernels.push_back(
        {Kernel.Pattern, Kernel.SubGroupSize, Kernel.RegisterFile});
    Next += Kernel.StructSize;
  }
  return Options;
}

Error createProgramWith(Live<DeviceObject> &Object, NonNull<const void *> Data,
                        size_t Size, const olx_program_options_t *Given,
                        NonNull<ol_program_handle_t *> Out) {
  ProgramOptions Options;
  if (Given)
    if (Error Err = readOptions(*Given).moveInto(Options))
      return Err;
  Expected<std::shared_ptr<GenericProgramTy>> Program =
      Object->Device.loadProgram(toBytes(Data, Size), Options);
  if (Program)
    *Out = Handles<ProgramObject>.emplace(std::move(*Program));
  return Program.takeError();
}

Error createProgram(Live<DeviceObject> &Object, NonNull<const void *> Data,
                    size_t Size, NonNull<ol_program_handle_t *> Out) {
  return createProgramWith(Object, Data, Size, nullptr, Out);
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

Error getFunctionPointer(Live<ProgramObject> &Object,
                         NonNull<const char *> Name, NonNull<void **> Out) {
  std::lock_guard Lock(Object->Mutex);
  if (!Object->Program)
    return makeStaleError(Object);
  return Object->Program->getFunction(Name.Value).moveInto(*Out);
}

} // namespace

OFFLOAD_ENTRY(olCreateProgram, createProgram,
              (ol_device_handle_t Device, const void *ProgData,
               size_t ProgDataSize, ol_program_handle_t *Program),
              Device, ProgData, ProgDataSize, Program)
OFFLOAD_EXTENSION(olxCreateProgram, createProgramWith,
                  (ol_device_handle_t Device, const void *ProgData,
                   size_t ProgDataSize, const olx_program_options_t *Options,
                   ol_program_handle_t *Program),
                  Device, ProgData, ProgDataSize, Options, Program)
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
OFFLOAD_EXTENSION(olxGetFunctionPointer, getFunctionPointer,
                  (ol_program_handle_t Program, const char *Name,
                   void **Pointer),
                  Program, Name, Pointer)
