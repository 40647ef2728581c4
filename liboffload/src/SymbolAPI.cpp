//===- SymbolAPI.cpp - API functions for a program's contents -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Arguments.h"
#include "Info.h"

using namespace offload;

using HeldProgram = Expected<std::shared_ptr<GenericProgramTy>>;

/// Returns a reference of our own to the program, since another thread may
/// destroy its handle, which unloads it.
static HeldProgram holdProgram(Live<ProgramObject> &Object) {
  ScopedLock Lock(Object->Mutex);
  if (!Object->Program)
    return makeStaleError(Object);
  return Object->Program;
}

static Expected<SymbolObject>
findSymbol(const std::shared_ptr<GenericProgramTy> &In, StringRef Name,
           ol_symbol_kind_t Kind) {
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

Error offload::olGetSymbolImpl(Live<ProgramObject> &Object, const char *Name,
                               ol_symbol_kind_t Kind, ol_symbol_handle_t *Out) {
  if (unsigned(Kind) >= OL_SYMBOL_KIND_LAST)
    return makeError(OL_ERRC_INVALID_ENUMERATION,
                     "Kind " + Twine(unsigned(Kind)) +
                         " is not a kind of symbol");
  ScopedLock Lock(Object->Mutex);
  if (!Object->Program)
    return makeStaleError(Object);
  ol_symbol_handle_t Handle = Object->Symbols[Kind].lookup(Name);
  if (!Handle) {
    Expected<SymbolObject> Symbol = findSymbol(Object->Program, Name, Kind);
    if (!Symbol)
      return Symbol.takeError();
    if (Error Err = publish<SymbolObject>(&Handle, std::move(*Symbol)))
      return Err;
    Object->Symbols[Kind][Name] = Handle;
  }
  *Out = Handle;
  return Error::success();
}

Error offload::olxImportKernelImpl(Live<ProgramObject> &Object, void *Native,
                                   olx_ownership_t Ownership,
                                   ol_symbol_handle_t *Out) {
  std::shared_ptr<GenericProgramTy> Program;
  if (Error Err = holdProgram(Object).moveInto(Program))
    return Err;
  Expected<NativeImport> Import = checkImport(Program->getDevice(), Ownership);
  if (!Import)
    return Import.takeError();
  Expected<std::string> Name = Import->Access.getKernelName(Native);
  if (!Name)
    return Name.takeError();
  if (Error Err =
          olGetSymbolImpl(Object, Name->c_str(), OL_SYMBOL_KIND_KERNEL, Out))
    return Err;
  if (Import->Own)
    Import->Access.adoptKernel(llvm::cantFail(Program->getKernel(*Name)),
                               Native);
  return Error::success();
}

static Expected<InfoValue> querySymbol(Live<SymbolObject> &Symbol,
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

Error offload::olGetSymbolInfoImpl(Live<SymbolObject> &Object,
                                   ol_symbol_info_t Key, size_t Size,
                                   void *Value) {
  return writeInfo(querySymbol(Object, Key), Size, Value);
}

Error offload::olGetSymbolInfoSizeImpl(Live<SymbolObject> &Object,
                                       ol_symbol_info_t Key, size_t *Size) {
  return writeInfoSize(querySymbol(Object, Key), Size);
}

Error offload::olxGetFunctionPointerImpl(Live<ProgramObject> &Object,
                                         const char *Name, void **Out) {
  HeldProgram Program = holdProgram(Object);
  return Program ? (*Program)->getFunction(Name).moveInto(*Out)
                 : Program.takeError();
}

Error offload::olxGetProgramBinaryImpl(Live<ProgramObject> &Object,
                                       const void **Data, size_t *Size) {
  HeldProgram Program = holdProgram(Object);
  if (!Program)
    return Program.takeError();
  GenericDeviceTy &Device = (*Program)->getDevice();
  if (Error Err =
          Device.require(OLX_FEATURE_PROGRAM_BINARIES, "program binaries"))
    return Err;
  Expected<StringRef> Binary =
      llvm::cantFail(Device.getLinker()).getNativeCode(**Program);
  if (Binary) {
    *Data = Binary->data();
    *Size = Binary->size();
  }
  return Binary.takeError();
}

Error offload::olxIterateKernelNamesImpl(Live<ProgramObject> &Object,
                                         olx_name_cb_t Callback,
                                         void *UserData) {
  HeldProgram Program = holdProgram(Object);
  if (!Program)
    return Program.takeError();
  std::vector<StringRef> Names = (*Program)->listKernels();
  llvm::sort(Names);
  for (StringRef Name : Names)
    if (!Callback(Name.str().c_str(), UserData))
      break;
  return Error::success();
}

Error offload::olxGetNativeProgramImpl(Live<ProgramObject> &Object,
                                       void **Out) {
  HeldProgram Program = holdProgram(Object);
  if (!Program)
    return Program.takeError();
  Expected<NativeAccessTy &> Access = (*Program)->getDevice().getNativeAccess();
  if (!Access)
    return Access.takeError();
  return Access->getModule(**Program).moveInto(*Out);
}
