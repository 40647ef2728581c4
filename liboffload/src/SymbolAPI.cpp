//===- SymbolAPI.cpp - Entry points for what a program holds --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Arguments.h"
#include "Info.h"

using namespace offload;

namespace {

using HeldProgram = Expected<std::shared_ptr<GenericProgramTy>>;

/// A share of the program, since another thread may destroy its handle.
HeldProgram holdProgram(Live<ProgramObject> &Object) {
  std::lock_guard Lock(Object->Mutex);
  if (!Object->Program)
    return makeStaleError(Object);
  return Object->Program;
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

Error importKernel(Live<ProgramObject> &Object, NonNull<void *> Native,
                   olx_ownership_t Ownership,
                   NonNull<ol_symbol_handle_t *> Out) {
  std::shared_ptr<GenericProgramTy> Program;
  if (Error Err = holdProgram(Object).moveInto(Program))
    return Err;
  Expected<bool> Own = checkImport(Program->getDevice(), Ownership);
  if (!Own)
    return Own.takeError();
  Expected<std::string> Name = Program->getDevice().getNativeKernelName(Native);
  if (!Name)
    return Name.takeError();
  if (Error Err =
          getSymbol(Object, {Name->c_str()}, OL_SYMBOL_KIND_KERNEL, Out))
    return Err;
  if (*Own)
    llvm::cantFail(Program->getKernel(*Name)).adopt(Native);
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
  HeldProgram Program = holdProgram(Object);
  return Program ? (*Program)->getFunction(Name.Value).moveInto(*Out)
                 : Program.takeError();
}

Error getProgramBinary(Live<ProgramObject> &Object, NonNull<const void **> Data,
                       NonNull<size_t *> Size) {
  HeldProgram Program = holdProgram(Object);
  if (!Program)
    return Program.takeError();
  if (Error Err = (*Program)->getDevice().require(OLX_FEATURE_PROGRAM_BINARIES,
                                                  "program binaries"))
    return Err;
  Expected<StringRef> Binary = (*Program)->getBinary();
  if (Binary) {
    *Data = Binary->data();
    *Size = Binary->size();
  }
  return Binary.takeError();
}

Error iterateKernelNames(Live<ProgramObject> &Object,
                         NonNull<olx_name_cb_t> Callback, void *UserData) {
  HeldProgram Program = holdProgram(Object);
  if (!Program)
    return Program.takeError();
  std::vector<StringRef> Names = (*Program)->listKernels();
  llvm::sort(Names);
  for (StringRef Name : Names)
    if (!Callback.Value(Name.str().c_str(), UserData))
      break;
  return Error::success();
}

Error getNativeProgram(Live<ProgramObject> &Object, NonNull<void **> Out) {
  HeldProgram Program = holdProgram(Object);
  if (!Program)
    return Program.takeError();
  if (Error Err = checkNative((*Program)->getDevice()))
    return Err;
  return (*Program)->getNativeModule().moveInto(*Out);
}

} // namespace

OFFLOAD_ENTRY(olGetSymbol, getSymbol,
              (ol_program_handle_t Program, const char *Name,
               ol_symbol_kind_t Kind, ol_symbol_handle_t *Symbol),
              Program, Name, Kind, Symbol)
OFFLOAD_EXTENSION(olxImportKernel, importKernel,
                  (ol_program_handle_t Program, void *Native,
                   olx_ownership_t Ownership, ol_symbol_handle_t *Kernel),
                  Program, Native, Ownership, Kernel)
OFFLOAD_INFO_ENTRIES(olGetSymbolInfo, querySymbol, ol_symbol_handle_t, Symbol,
                     ol_symbol_info_t)
OFFLOAD_EXTENSION(olxGetFunctionPointer, getFunctionPointer,
                  (ol_program_handle_t Program, const char *Name,
                   void **Pointer),
                  Program, Name, Pointer)
OFFLOAD_EXTENSION(olxGetProgramBinary, getProgramBinary,
                  (ol_program_handle_t Program, const void **Data,
                   size_t *Size),
                  Program, Data, Size)
OFFLOAD_EXTENSION(olxIterateKernelNames, iterateKernelNames,
                  (ol_program_handle_t Program, olx_name_cb_t Callback,
                   void *UserData),
                  Program, Callback, UserData)
OFFLOAD_EXTENSION(olxGetNativeProgram, getNativeProgram,
                  (ol_program_handle_t Program, void **Native), Program, Native)
