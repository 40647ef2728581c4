//===- ProgramAPI.cpp - Entry points that make programs -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Arguments.h"
#include "DeviceImage.h"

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

/// The caller's structs may be of another release's size, which must reach
/// \p Least. What they lack is zero.
template <typename T>
Expected<T> readSized(const void *Given, size_t Least, const Twine &Name) {
  size_t Size = *static_cast<const size_t *>(Given);
  if (Size < Least)
    return makeError(OL_ERRC_INVALID_SIZE, Name + "StructSize is too small");
  T Value{};
  std::memcpy(&Value, Given, std::min(Size, sizeof(T)));
  return Value;
}

/// \p Given is the options of a program, or an input of a link.
template <typename T>
Expected<BuildRequest> readRequest(GenericDeviceTy &Device, const T &Given,
                                   const Twine &Name) {
  if (Given.NumConstants && !Given.Constants)
    return makeNullError(OL_ERRC_INVALID_NULL_POINTER, Name + "Constants");
  BuildRequest Request{Given.BuildOptions,
                       {Given.Constants, Given.NumConstants}};
  for (auto [Index, Constant] : llvm::enumerate(Request.Constants))
    if (!Constant.Value)
      return makeNullError(OL_ERRC_INVALID_NULL_POINTER,
                           Name + "Constants[" + Twine(Index) + "].Value");
  if (!Request.Options.trim().empty())
    if (Error Err = Device.require(OLX_FEATURE_BUILD_OPTIONS, "build options"))
      return Err;
  if (!Request.Constants.empty())
    if (Error Err = Device.require(OLX_FEATURE_SPECIALIZATION_CONSTANTS,
                                   "specialization constants"))
      return Err;
  return Request;
}

Expected<ProgramOptions> readOptions(GenericDeviceTy &Device,
                                     const olx_program_options_t &Given) {
  if (Given.NumKernels && !Given.Kernels)
    return makeNullError(OL_ERRC_INVALID_NULL_POINTER, "Options->Kernels");
  ProgramOptions Options{Given.FastMath};
  auto *Next = reinterpret_cast<const char *>(Given.Kernels);
  for (size_t I = 0; I < Given.NumKernels; ++I) {
    std::string Name = "Options->Kernels[" + std::to_string(I) + "].";
    auto Kernel = readSized<olx_kernel_options_t>(
        Next, offsetof(olx_kernel_options_t, RegisterFile) + sizeof(uint32_t),
        Name);
    if (!Kernel)
      return Kernel.takeError();
    if (!Kernel->Pattern)
      return makeNullError(OL_ERRC_INVALID_NULL_POINTER, Name + "Pattern");
    if (unsigned(Kernel->RegisterFile) > OLX_REGISTER_FILE_AUTO)
      return makeError(OL_ERRC_INVALID_ENUMERATION,
                       Name + "RegisterFile is no register file");
    Options.Kernels.push_back(
        {Kernel->Pattern, Kernel->SubGroupSize, Kernel->RegisterFile});
    Next += Kernel->StructSize;
  }
  if (Error Err =
          readRequest(Device, Given, "Options->").moveInto(Options.Build))
    return Err;
  return Options;
}

using MadeProgram = Expected<std::shared_ptr<GenericProgramTy>>;

Error publishProgram(MadeProgram Program, ol_program_handle_t *Out) {
  if (Program)
    *Out = Handles<ProgramObject>.emplace(std::move(*Program));
  return Program.takeError();
}

Error buildProgram(
    GenericDeviceTy &Device, const olx_program_options_t *Given,
    ol_program_handle_t *Out,
    llvm::function_ref<MadeProgram(const ProgramOptions &)> Make) {
  olx_program_options_t Whole{};
  if (Given)
    if (Error Err = readSized<olx_program_options_t>(
                        Given, offsetof(olx_program_options_t, BuildOptions),
                        "Options->")
                        .moveInto(Whole))
      return Err;
  Expected<ProgramOptions> Options = readOptions(Device, Whole);
  if (!Options)
    return Options.takeError();
  std::string Log;
  Options->Log = &Log;
  Error Err = publishProgram(Make(*Options), Out);
  if (!Whole.Log)
    return Err;
  // The log must tell of a failure that the driver never saw.
  if (Err)
    if (std::string Cause = toStringWithoutConsuming(Err);
        Log.empty() || !StringRef(Cause).contains(StringRef(Log).rtrim()))
      Log += Cause + '\n';
  Whole.Log(Log.c_str(), Whole.LogData);
  return Err;
}

Error createProgramWith(Live<DeviceObject> &Object, NonNull<const void *> Data,
                        size_t Size, const olx_program_options_t *Given,
                        NonNull<ol_program_handle_t *> Out) {
  GenericDeviceTy &Device = Object->Device;
  return buildProgram(Device, Given, Out, [&](const ProgramOptions &Options) {
    return Device.loadProgram(toBytes(Data, Size), Options);
  });
}

Error linkProgram(Live<DeviceObject> &Object, size_t Count,
                  NonNull<const olx_link_input_t *> First,
                  const olx_program_options_t *Given,
                  NonNull<ol_program_handle_t *> Out) {
  GenericDeviceTy &Device = Object->Device;
  if (Error Err = Device.require(OLX_FEATURE_LINKING, "linker"))
    return Err;
  if (!Count)
    return makeError(OL_ERRC_INVALID_SIZE, "NumInputs is 0");
  std::vector<LinkInput> Inputs;
  auto *Next = reinterpret_cast<const char *>(First.Value);
  for (size_t I = 0; I < Count; ++I) {
    std::string Name = "Inputs[" + std::to_string(I) + "].";
    auto Input = readSized<olx_link_input_t>(
        Next, offsetof(olx_link_input_t, BuildOptions), Name);
    if (!Input)
      return Input.takeError();
    if (!Input->Data)
      return makeNullError(OL_ERRC_INVALID_NULL_POINTER, Name + "Data");
    Expected<BuildRequest> Request = readRequest(Device, *Input, Name);
    if (!Request)
      return Request.takeError();
    Inputs.push_back({toBytes(Input->Data, Input->Size), *Request});
    Next += Input->StructSize;
  }
  return buildProgram(Device, Given, Out, [&](const ProgramOptions &Options) {
    return Device.linkProgram(Inputs, Options);
  });
}

Error importProgram(Live<DeviceObject> &Object, NonNull<void *> Native,
                    olx_ownership_t Ownership,
                    NonNull<ol_program_handle_t *> Out) {
  if (Error Err = checkImport(Object->Device, Ownership).takeError())
    return Err;
  return publishProgram(Object->Device.importProgram(Native, Ownership), Out);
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
OFFLOAD_EXTENSION(olxLinkProgram, linkProgram,
                  (ol_device_handle_t Device, size_t NumInputs,
                   const olx_link_input_t *Inputs,
                   const olx_program_options_t *Options,
                   ol_program_handle_t *Program),
                  Device, NumInputs, Inputs, Options, Program)
OFFLOAD_EXTENSION(olxImportProgram, importProgram,
                  (ol_device_handle_t Device, void *Native,
                   olx_ownership_t Ownership, ol_program_handle_t *Program),
                  Device, Native, Ownership, Program)
