//===- ProgramAPI.cpp - API functions that create programs ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Arguments.h"
#include "Binary.h"

using namespace offload;

Error ProgramObject::unload() {
  ScopedLock Lock(Mutex);
  for (llvm::StringMap<ol_symbol_handle_t> &OfKind : Symbols) {
    for (const auto &Entry : OfKind)
      Handles<SymbolObject>.find(Entry.second).retire();
    OfKind.clear();
  }
  std::shared_ptr<GenericProgramTy> Last = std::move(Program);
  Lock.unlock();
  return Last ? releaseProgram(std::move(Last)) : Error::success();
}

/// Reads a struct that begins with its size, which may be that of another
/// release but must be at least \p Least. Members that the caller's struct
/// lacks are zero.
template <typename T>
static Expected<T> readSized(const void *Given, size_t Least,
                             const Twine &Name) {
  size_t Size = *static_cast<const size_t *>(Given);
  if (Size < Least)
    return makeError(OL_ERRC_INVALID_SIZE, Name + "StructSize is too small");
  T Value{};
  std::memcpy(&Value, Given, std::min(Size, sizeof(T)));
  return Value;
}

/// Reads the build options and constants of \p Given, which is an
/// olx_program_options_t or an olx_link_input_t.
template <typename T>
static Expected<BuildRequest> readRequest(GenericDeviceTy &Device,
                                          const T &Given, const Twine &Name) {
  if (Given.NumConstants && !Given.Constants)
    return makeNullPointerError(Name + "Constants");
  BuildRequest Request{Given.BuildOptions,
                       {Given.Constants, Given.NumConstants}};
  for (auto [Index, Constant] : llvm::enumerate(Request.Constants))
    if (!Constant.Value)
      return makeNullPointerError(Name + "Constants[" + Twine(Index) +
                                  "].Value");
  if (!Request.Options.trim().empty())
    if (Error Err = Device.require(OLX_FEATURE_BUILD_OPTIONS, "build options"))
      return Err;
  if (!Request.Constants.empty())
    if (Error Err = Device.require(OLX_FEATURE_SPECIALIZATION_CONSTANTS,
                                   "specialization constants"))
      return Err;
  return Request;
}

static Expected<ProgramOptions>
readOptions(GenericDeviceTy &Device, const olx_program_options_t &Given) {
  if (Given.NumKernels && !Given.Kernels)
    return makeNullPointerError("Options->Kernels");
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
      return makeNullPointerError(Name + "Pattern");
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

static Error publishProgram(MadeProgram Program, ol_program_handle_t *Out) {
  if (!Program)
    return Program.takeError();
  return publish<ProgramObject>(Out, std::move(*Program));
}

/// Calls \p Make with the checked options, and passes the build log to the
/// caller's callback.
static Error
buildProgram(GenericDeviceTy &Device, const olx_program_options_t *Given,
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
  // A failure that the driver did not log, such as a refused binary, goes into
  // the log too.
  if (Err)
    if (std::string Cause = toStringWithoutConsuming(Err);
        Log.empty() || !StringRef(Cause).contains(StringRef(Log).rtrim()))
      Log += Cause + '\n';
  Whole.Log(Log.c_str(), Whole.LogData);
  return Err;
}

Error offload::olxCreateProgramImpl(Live<DeviceObject> &Object,
                                    const void *Data, size_t Size,
                                    const olx_program_options_t *Given,
                                    ol_program_handle_t *Out) {
  GenericDeviceTy &Device = Object->Device;
  return buildProgram(Device, Given, Out, [&](const ProgramOptions &Options) {
    return Device.loadProgram(toBytes(Data, Size), Options);
  });
}

Error offload::olxLinkProgramImpl(Live<DeviceObject> &Object, size_t Count,
                                  const olx_link_input_t *First,
                                  const olx_program_options_t *Given,
                                  ol_program_handle_t *Out) {
  GenericDeviceTy &Device = Object->Device;
  Expected<LinkerTy &> Linker = Device.getLinker();
  if (!Linker)
    return Linker.takeError();
  if (!Count)
    return makeError(OL_ERRC_INVALID_SIZE, "NumInputs is 0");
  std::vector<LinkInput> Inputs;
  auto *Next = reinterpret_cast<const char *>(First);
  for (size_t I = 0; I < Count; ++I) {
    std::string Name = "Inputs[" + std::to_string(I) + "].";
    auto Input = readSized<olx_link_input_t>(
        Next, offsetof(olx_link_input_t, BuildOptions), Name);
    if (!Input)
      return Input.takeError();
    if (!Input->Data)
      return makeNullPointerError(Name + "Data");
    Expected<BuildRequest> Request = readRequest(Device, *Input, Name);
    if (!Request)
      return Request.takeError();
    Inputs.push_back({toBytes(Input->Data, Input->Size), *Request});
    Next += Input->StructSize;
  }
  return buildProgram(Device, Given, Out, [&](const ProgramOptions &Options) {
    return Linker->link(Inputs, Options);
  });
}

Error offload::olxImportProgramImpl(Live<DeviceObject> &Object, void *Native,
                                    olx_ownership_t Ownership,
                                    ol_program_handle_t *Out) {
  Expected<NativeImport> Import = checkImport(Object->Device, Ownership);
  if (!Import)
    return Import.takeError();
  return publishProgram(Import->Access.importProgram(Native, Import->Own), Out);
}

Error offload::olCreateProgramImpl(Live<DeviceObject> &Object, const void *Data,
                                   size_t Size, ol_program_handle_t *Out) {
  return olxCreateProgramImpl(Object, Data, Size, nullptr, Out);
}

Error offload::olIsValidBinaryImpl(Live<DeviceObject> &Object, const void *Data,
                                   size_t Size, bool *Valid) {
  *Valid = Object->Device.isValidBinary(toBytes(Data, Size));
  return Error::success();
}

Error offload::olDestroyProgramImpl(Live<ProgramObject> &Object) {
  if (Error Err = retire(Object))
    return Err;
  return Object->unload();
}
