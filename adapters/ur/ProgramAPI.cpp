//===- ProgramAPI.cpp - Entry points for programs and their symbols -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Program.h"
#include "Queue.h"

namespace adapter {
namespace {

Error createFromIL(Context &Owner, const void *IL, size_t Size,
                   const ur_program_properties_t *, Program *&Out) {
  if (!IL || Size == 0)
    return makeError(UR_RESULT_ERROR_INVALID_SIZE, "there is no SPIR-V");
  Ref<Program> New = new Program(Owner);
  New->setIL({static_cast<const char *>(IL), Size});
  return publish(std::move(New), Out);
}

Error createFromBinaries(Context &Owner, ArrayRef<Device *> Devices,
                         size_t &Sizes, const uint8_t *&Binaries,
                         const ur_program_properties_t *, Program *&Out) {
  if (Devices.empty())
    return makeError(UR_RESULT_ERROR_INVALID_SIZE, "there is no device");
  Ref<Program> New = new Program(Owner);
  for (auto [Index, On] : llvm::enumerate(Devices))
    if (Error Err = New->setBinary(
            *On, {reinterpret_cast<const char *>((&Binaries)[Index]),
                  (&Sizes)[Index]}))
      return Err;
  return publish(std::move(New), Out);
}

Error importProgram(ur_native_handle_t Module, Context &Owner,
                    const ur_program_native_properties_t *Properties,
                    Program *&Out) {
  Ref<Program> New = new Program(Owner);
  if (Error Err = New->setNative((void *)Module, getOwnership(Properties)))
    return Err;
  return publish(std::move(New), Out);
}

Error getNativeProgram(Program &Self, ur_native_handle_t &Out) {
  Expected<const ContextDevice &> On = Self.getFirstTarget();
  if (!On)
    return On.takeError();
  Expected<ol_program_handle_t> Executable = Self.getExecutable(*On);
  return Executable ? getNative(Out, olxGetNativeProgram, *Executable)
                    : Executable.takeError();
}

Error buildFor(Program &Self, ArrayRef<Device *> Devices, StringRef Options) {
  return Self.build(Devices, Options);
}

Error buildForAll(Context &, Program &Self, StringRef Options) {
  return Self.build(Self.getDevices(), Options);
}

Error compileFor(Program &Self, ArrayRef<Device *> Devices, StringRef Options) {
  return Self.compile(Devices, Options);
}

Error compileForAll(Context &, Program &Self, StringRef Options) {
  return Self.compile(Self.getDevices(), Options);
}

/// Even a failed link returns a program, which has the log.
Error linkFor(Context &Owner, ArrayRef<Device *> Devices,
              ArrayRef<Program *> Inputs, StringRef Options, Program *&Out) {
  Ref<Program> New = new Program(Owner);
  Error Err = New->link(Devices, Inputs, Options);
  llvm::cantFail(publish(std::move(New), Out));
  return Err;
}

Error linkForAll(Context &Owner, ArrayRef<Program *> Inputs, StringRef Options,
                 Program *&Out) {
  return linkFor(Owner, Owner.getDevices(), Inputs, Options, Out);
}

Error specialize(Program &Self,
                 ArrayRef<ur_specialization_constant_info_t> Values) {
  return Self.setConstants(Values);
}

Error queryProgram(Program &Self, ur_program_info_t Key, Reply Answer) {
  return Self.query(Key, Answer);
}

Error queryBuild(Program &Self, Device &On, ur_program_build_info_t Key,
                 Reply Answer) {
  return Self.queryBuild(On, Key, Answer);
}

Expected<ol_program_handle_t> findExecutable(Program &Self, const Device &On) {
  Expected<const ContextDevice &> Where = Self.Owner->find(On);
  if (!Where)
    return Where.takeError();
  return Self.getExecutable(*Where);
}

Error getFunction(Device &On, Program &Self, const char *Name, void *&Out) {
  Expected<ol_program_handle_t> Executable = findExecutable(Self, On);
  if (!Executable)
    return Executable.takeError();
  return check(olxGetFunctionPointer(*Executable, Name, &Out),
               UR_RESULT_ERROR_FUNCTION_ADDRESS_NOT_AVAILABLE);
}

Error getVariable(Device &On, Program &Self, const char *Name, size_t *Size,
                  void *&Out) {
  Expected<ol_program_handle_t> Executable = findExecutable(Self, On);
  if (!Executable)
    return Executable.takeError();
  Expected<Variable> Found = Variable::find(*Executable, Name);
  if (!Found)
    return Found.takeError();
  if (Size)
    *Size = Found->Size;
  Out = Found->Address;
  return Error::success();
}

/// Whether a write looks like the one with which the SYCL runtime points a
/// device_global at its memory, before a program's first launch.
bool isDeviceGlobalSetUp(Context &Owner, const void *Host, size_t Count,
                         CommandEvents Events) {
  void *Value = nullptr;
  if (!Host || Count != sizeof(Value) || Events.NumWaits ||
      Owner.locate(Host).On)
    return false;
  std::memcpy(&Value, Host, Count);
  return Owner.locate(Value).Type == UR_USM_TYPE_DEVICE;
}

template <ur_command_t Kind>
Error transferVariable(Queue &On, Program &Self, const char *Name,
                       bool Blocking, size_t Count, size_t Offset,
                       const void *Host, CommandEvents Events) {
  constexpr bool Writes = Kind == UR_COMMAND_DEVICE_GLOBAL_VARIABLE_WRITE;
  Expected<ol_program_handle_t> Executable = findExecutable(Self, On.Dev.Owner);
  if (!Executable)
    return Executable.takeError();
  auto Run = [&](Submission &Command) {
    auto Copy = [&](Variable Found) -> Error {
      if (Offset > Found.Size || Count > Found.Size - Offset)
        return makeError(UR_RESULT_ERROR_INVALID_SIZE,
                         Twine(Count) + " bytes at offset " + Twine(Offset) +
                             " exceed the " + Twine(Found.Size) + " of '" +
                             Name + "'");
      std::pair<void *, ol_device_handle_t> To(Found.Address + Offset,
                                               On.Dev.Offload),
          From(const_cast<void *>(Host), On.Owner->getOwner(Host));
      if (!Writes)
        std::swap(To, From);
      return check(olMemcpy(Command.Offload, To.first, To.second, From.first,
                            From.second, Count));
    };
    return Self.Owner->getGlobals().transfer(Command.Offload, On.Dev.Offload,
                                             *Executable, Name, Writes, Copy);
  };
  if (Error Err = On.submit(Kind, Events, Run, Blocking))
    return Err;
  // The SYCL runtime keeps a list of the events of that set-up. If it finds a
  // complete event before an incomplete one, it releases the latter and goes on
  // using it. So make sure that all are complete.
  if (Writes && isDeviceGlobalSetUp(*On.Owner, Host, Count, Events))
    return On.finish(/*SkipBlocked=*/true);
  return Error::success();
}

} // namespace

UR_ENTRY(urProgramCreateWithIL, createFromIL)
UR_ENTRY(urProgramCreateWithBinary, createFromBinaries)
UR_ENTRY(urProgramCreateWithNativeHandle, importProgram)
UR_ENTRY(urProgramGetNativeHandle, getNativeProgram)
UR_ENTRY(urProgramRetain, retain<Program>)
UR_ENTRY(urProgramRelease, release<Program>)
UR_ENTRY(urProgramBuild, buildForAll)
UR_ENTRY(urProgramBuildExp, buildFor)
UR_ENTRY(urProgramCompile, compileForAll)
UR_ENTRY(urProgramCompileExp, compileFor)
UR_ENTRY(urProgramLink, linkForAll)
UR_ENTRY(urProgramLinkExp, linkFor)
UR_ENTRY(urProgramSetSpecializationConstants, specialize)
UR_ENTRY(urProgramGetInfo, queryProgram)
UR_ENTRY(urProgramGetBuildInfo, queryBuild)
UR_ENTRY(urProgramGetFunctionPointer, getFunction)
UR_ENTRY(urProgramGetGlobalVariablePointer, getVariable)
UR_ENTRY(urEnqueueDeviceGlobalVariableRead,
         transferVariable<UR_COMMAND_DEVICE_GLOBAL_VARIABLE_READ>)
UR_ENTRY(urEnqueueDeviceGlobalVariableWrite,
         transferVariable<UR_COMMAND_DEVICE_GLOBAL_VARIABLE_WRITE>)

} // namespace adapter
