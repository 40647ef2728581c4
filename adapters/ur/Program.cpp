//===- Program.cpp - Code, and what was built from it ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Program.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace adapter {

Program::~Program() {
  for (const Build &Each : Builds)
    if (Each.Executable)
      Owner->getGlobals().remove(Each.Executable.get());
}

void Program::setIL(StringRef Code) {
  ScopedLock Lock(Mutex);
  IL = std::make_shared<std::string>(Code);
  for (size_t Slot = 0; Slot < Owner->getDevices().size(); ++Slot)
    Builds[Slot].Units = {{IL}};
}

Error Program::setBinary(const Device &On, StringRef Binary) {
  Expected<const ContextDevice &> Where = Owner->find(On);
  if (!Where)
    return Where.takeError();
  bool IsValid = false;
  if (olIsValidBinary(Where->Offload, Binary.data(), Binary.size(), &IsValid) ||
      !IsValid)
    return makeError(UR_RESULT_ERROR_INVALID_NATIVE_BINARY,
                     "the binary is of no form that '" + On.Name + "' takes");
  ScopedLock Lock(Mutex);
  Builds[Where->Slot].Units = {{std::make_shared<std::string>(Binary)}};
  return Error::success();
}

/// Level Zero cannot tell which device a module is for, so it is assumed to be
/// for the context's first.
Error Program::setNative(void *Module, olx_ownership_t Ownership) {
  ScopedLock Lock(Mutex);
  Build &First = Builds[0];
  First.Status = UR_PROGRAM_BUILD_STATUS_SUCCESS;
  First.Type = UR_PROGRAM_BINARY_TYPE_EXECUTABLE;
  return check(create(First.Executable, olxImportProgram,
                      Owner->getAllDevices()[0].Offload, Module, Ownership));
}

Error Program::setConstants(
    ArrayRef<ur_specialization_constant_info_t> Values) {
  for (Device *On : Owner->getDevices())
    if (!On->supports(OLX_FEATURE_SPECIALIZATION_CONSTANTS))
      return makeError(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                       "'" + On->Name + "' has no specialization constants");
  if (!IL)
    return makeError(UR_RESULT_ERROR_INVALID_PROGRAM,
                     "only a program made from SPIR-V can be specialized");
  for (const ur_specialization_constant_info_t &Each : Values)
    if (!Each.pValue || Each.size == 0 || Each.size > sizeof(uint64_t))
      return makeError(UR_RESULT_ERROR_INVALID_VALUE,
                       "constant " + Twine(Each.id) +
                           " needs a value of 1 to 8 bytes");
  ScopedLock Lock(Mutex);
  for (const ur_specialization_constant_info_t &Each : Values)
    Constants[Each.id].assign(static_cast<const char *>(Each.pValue),
                              Each.size);
  return Error::success();
}

Expected<const ContextDevice &> Program::prepare(const Device *On,
                                                 StringRef Options) {
  Expected<const ContextDevice &> Where = Owner->find(*On);
  if (!Where)
    return Where;
  Build &Target = Builds[Where->Slot];
  if (Target.Executable && (NumKernels || Target.Units.empty()))
    return makeError(UR_RESULT_ERROR_INVALID_OPERATION,
                     "the program is built, and has kernels or no source");
  if (IL)
    Target.Units = {{IL, "", Constants}};
  if (Target.Units.empty())
    return makeError(UR_RESULT_ERROR_INVALID_DEVICE,
                     "the program has no binary for '" + On->Name + "'");
  if (Target.Executable)
    Owner->getGlobals().remove(Target.Executable.get());
  Target = {.Units = std::move(Target.Units),
            .Options = Options.str(),
            .Status = UR_PROGRAM_BUILD_STATUS_ERROR};
  return Where;
}

Error Program::compile(ArrayRef<Device *> Devices, StringRef Options) {
  ScopedLock Lock(Mutex);
  for (Device *On : Devices) {
    Expected<const ContextDevice &> Where = prepare(On, Options);
    if (!Where)
      return Where.takeError();
    Build &Target = Builds[Where->Slot];
    for (Unit &Each : Target.Units) {
      bool IsValid = false;
      if (olIsValidBinary(Where->Offload, Each.Code->data(), Each.Code->size(),
                          &IsValid) ||
          !IsValid) {
        Target.Log = "the code is not SPIR-V that '" + On->Name + "' takes";
        return makeError(UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE, Target.Log);
      }
      Each.Options = Options;
    }
    Target.Status = UR_PROGRAM_BUILD_STATUS_SUCCESS;
    Target.Type = UR_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
  }
  return Error::success();
}

Error Program::load(const ContextDevice &On, ur_result_t FailureCode) {
  Build &Target = Builds[On.Slot];
  assert(!Target.Units.empty() && !Target.Executable &&
         "there is code that has not been built");
  std::vector<std::vector<olx_constant_t>> Values;
  SmallVector<olx_link_input_t, 2> Inputs;
  for (const Unit &Each : Target.Units) {
    std::vector<olx_constant_t> &Own = Values.emplace_back();
    for (const auto &[ID, Bytes] : Each.Constants)
      Own.push_back({ID, uint32_t(Bytes.size()), Bytes.data()});
    Inputs.push_back({sizeof(olx_link_input_t), Each.Code->data(),
                      Each.Code->size(), Each.Options.c_str(), Own.size(),
                      Own.data()});
  }
  olx_program_options_t Options{
      .StructSize = sizeof(Options),
      .BuildOptions = Target.Options.c_str(),
      .Log = [](const char *Text,
                void *Log) { *static_cast<std::string *>(Log) += Text; },
      .LogData = &Target.Log};
  ol_result_t Result;
  if (Inputs.size() == 1) {
    // A single input needs no linker, and may be native code.
    const olx_link_input_t &Only = Inputs[0];
    std::string Both = Target.Options + " " + Only.BuildOptions;
    Options.BuildOptions = Both.c_str();
    Options.NumConstants = Only.NumConstants;
    Options.Constants = Only.Constants;
    Result = create(Target.Executable, olxCreateProgram, On.Offload, Only.Data,
                    Only.Size, &Options);
  } else {
    Result = create(Target.Executable, olxLinkProgram, On.Offload,
                    Inputs.size(), Inputs.data(), &Options);
  }
  if (Result) {
    // The details name the cause, and include the driver's log if there is one.
    Target.Log = Result->Details;
    Target.Status = UR_PROGRAM_BUILD_STATUS_ERROR;
    return check(Result, FailureCode);
  }
  Target.Status = UR_PROGRAM_BUILD_STATUS_SUCCESS;
  Target.Type = UR_PROGRAM_BINARY_TYPE_EXECUTABLE;
  return Owner->getGlobals().add(
      On.Offload, Target.Executable.get(),
      llvm::map_to_vector(Target.Units, [](const Unit &Each) {
        return StringRef(*Each.Code);
      }));
}

Error Program::build(ArrayRef<Device *> Devices, StringRef Options) {
  ScopedLock Lock(Mutex);
  for (Device *On : Devices) {
    Expected<const ContextDevice &> Where = prepare(On, Options);
    if (!Where)
      return Where.takeError();
    if (Error Err = load(*Where, UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE))
      return Err;
  }
  return Error::success();
}

Error Program::link(ArrayRef<Device *> Devices, ArrayRef<Program *> Inputs,
                    StringRef Options) {
  if (Inputs.empty())
    return makeError(UR_RESULT_ERROR_INVALID_SIZE, "there is nothing to link");
  ScopedLock Lock(Mutex);

  for (Device *On : Devices) {
    Expected<const ContextDevice &> Where = Owner->find(*On);
    if (!Where)
      return Where.takeError();
    Build &Target = Builds[Where->Slot];
    if (Target.Executable)
      continue;
    Target = {.Options = Options.str()};
    for (Program *Input : Inputs) {
      if (Input->Owner != Owner)
        return makeError(UR_RESULT_ERROR_INVALID_PROGRAM,
                         "an input is not a program of this context");
      ScopedLock InputLock(Input->Mutex);
      const Build &Object = Input->Builds[Where->Slot];
      // A binary counts as compiled.
      if (Object.Units.empty() ||
          (Input->IL && Object.Status != UR_PROGRAM_BUILD_STATUS_SUCCESS))
        return makeError(UR_RESULT_ERROR_INVALID_OPERATION,
                         "an input was not compiled for '" + On->Name + "'");
      Target.Units.append(Object.Units);
    }
    if (Error Err = load(*Where, UR_RESULT_ERROR_PROGRAM_LINK_FAILURE))
      return Err;
  }
  return Error::success();
}

Expected<ol_program_handle_t> Program::getExecutable(const ContextDevice &On) {
  ScopedLock Lock(Mutex);
  Build &Target = Builds[On.Slot];
  for (const ContextDevice &Other : Owner->getAllDevices()) {
    const Build &Parent = Builds[Other.Slot];
    if (Target.Executable || &Other.Owner != On.Owner.Parent ||
        !Parent.Executable || Parent.Units.empty())
      continue;
    Target = {.Units = Parent.Units, .Options = Parent.Options};
    if (Error Err = load(On, UR_RESULT_ERROR_INVALID_PROGRAM_EXECUTABLE))
      return Err;
  }
  if (!Target.Executable)
    return makeError(UR_RESULT_ERROR_INVALID_PROGRAM_EXECUTABLE,
                     "the program was not built for '" + On.Owner.Name + "'");
  return Target.Executable.get();
}

Expected<const ContextDevice &> Program::getFirstTarget() {
  ScopedLock Lock(Mutex);
  return findFirstTarget();
}

Expected<const ContextDevice &> Program::findFirstTarget() {
  for (const ContextDevice &On : Owner->getAllDevices())
    if (Builds[On.Slot].Executable)
      return On;
  return makeError(UR_RESULT_ERROR_INVALID_PROGRAM_EXECUTABLE,
                   "the program is not built");
}

SmallVector<Device *> Program::getDevices() {
  ScopedLock Lock(Mutex);
  return listDevices();
}

SmallVector<Device *> Program::listDevices() {
  SmallVector<Device *> Devices;
  for (const ContextDevice &On : Owner->getAllDevices())
    if (Builds[On.Slot].Executable || !Builds[On.Slot].Units.empty())
      Devices.push_back(&On.Owner);
  return Devices;
}

Expected<StringRef> Program::getBinary(const Device &On) {
  const Build &Target = Builds[llvm::cantFail(Owner->find(On)).Slot];
  if (!Target.Executable)
    return IL && Target.Type == UR_PROGRAM_BINARY_TYPE_NONE
               ? StringRef()
               : *Target.Units[0].Code;
  const void *Data = nullptr;
  size_t Size = 0;
  if (Error Err =
          check(olxGetProgramBinary(Target.Executable.get(), &Data, &Size)))
    return Err;
  return StringRef(static_cast<const char *>(Data), Size);
}

Expected<SmallVector<std::string>> Program::getKernelNames() {
  Expected<const ContextDevice &> On = findFirstTarget();
  if (!On)
    return On.takeError();
  SmallVector<std::string> Names;
  auto Add = [](const char *Name, void *List) {
    static_cast<decltype(Names) *>(List)->emplace_back(Name);
    return true;
  };
  if (Error Err = check(olxIterateKernelNames(Builds[On->Slot].Executable.get(),
                                              Add, &Names)))
    return Err;
  return Names;
}

Error Program::query(ur_program_info_t Key, Reply Answer) {
  ScopedLock Lock(Mutex);
  switch (Key) {
  case UR_PROGRAM_INFO_REFERENCE_COUNT:
    return Answer(UseCount());
  case UR_PROGRAM_INFO_CONTEXT:
    return Answer(Owner.get());
  case UR_PROGRAM_INFO_NUM_DEVICES:
    return Answer(uint32_t(listDevices().size()));
  case UR_PROGRAM_INFO_DEVICES:
    return Answer.list<Device *>(listDevices());
  case UR_PROGRAM_INFO_IL:
    return IL ? Answer.bytes(IL->data(), IL->size()) : Answer.bytes(nullptr, 0);
  case UR_PROGRAM_INFO_BINARY_SIZES:
  case UR_PROGRAM_INFO_BINARIES: {
    SmallVector<StringRef> Binaries;
    SmallVector<size_t> Sizes;
    for (Device *On : listDevices()) {
      if (Error Err = getBinary(*On).moveInto(Binaries.emplace_back()))
        return Err;
      Sizes.push_back(Binaries.back().size());
    }
    if (Key == UR_PROGRAM_INFO_BINARY_SIZES)
      return Answer.list<size_t>(Sizes);
    // The answer is an array of the caller's pointers, each to room for a
    // binary.
    auto **Targets = static_cast<char **>(Answer.Out);
    size_t Size = Binaries.size() * sizeof(char *);
    if (Targets && Answer.Room >= Size) {
      for (auto [Index, Binary] : llvm::enumerate(Binaries))
        if (Targets[Index])
          llvm::copy(Binary, Targets[Index]);
      Answer.Out = nullptr;
    }
    return Answer.bytes(nullptr, Size);
  }
  case UR_PROGRAM_INFO_NUM_KERNELS:
  case UR_PROGRAM_INFO_KERNEL_NAMES: {
    Expected<SmallVector<std::string>> Names = getKernelNames();
    if (!Names)
      return Names.takeError();
    return Key == UR_PROGRAM_INFO_NUM_KERNELS
               ? Answer(Names->size())
               : Answer.text(llvm::join(*Names, ";"));
  }
  default:
    return makeUnknownKeyError(Key);
  }
}

Error Program::queryBuild(const Device &On, ur_program_build_info_t Key,
                          Reply Answer) {
  Expected<const ContextDevice &> Where = Owner->find(On);
  if (!Where)
    return Where.takeError();
  ScopedLock Lock(Mutex);
  const Build &Target = Builds[Where->Slot];
  switch (Key) {
  case UR_PROGRAM_BUILD_INFO_STATUS:
    return Answer(Target.Status);
  case UR_PROGRAM_BUILD_INFO_OPTIONS:
    return Answer.text(Target.Options);
  case UR_PROGRAM_BUILD_INFO_LOG:
    return Answer.text(Target.Log);
  case UR_PROGRAM_BUILD_INFO_BINARY_TYPE:
    return Answer(Target.Type);
  default:
    return makeUnknownKeyError(Key);
  }
}

} // namespace adapter
