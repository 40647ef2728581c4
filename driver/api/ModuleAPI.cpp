//===- ModuleAPI.cpp - Entry points for modules and build logs ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Entry.h"
#include "Module.h"

#include "llvm/ADT/SetVector.h"

using namespace llvm;
using namespace zep;

/// Gives the client a build log, if it asked for one, and returns \p Outcome.
/// The log includes the cause of any failure.
static Error publishLog(std::string Log, Error Outcome,
                        ze_module_build_log_handle_t *Out) {
  if (!Out)
    return Outcome;
  if (Outcome)
    if (std::string Cause = toStringWithoutConsuming(Outcome);
        !StringRef(Log).contains(Cause))
      Log += Cause + '\n';
  cantFail((new BuildLog(std::move(Log)))->publish(Out));
  return Outcome;
}

ze_result_t zeModuleCreate(ze_context_handle_t Owner, ze_device_handle_t Dev,
                           const ze_module_desc_t *Desc,
                           ze_module_handle_t *Out,
                           ze_module_build_log_handle_t *OutLog) {
  return enter(__func__, {Owner, Dev, Desc, Out}, [&] {
    *Out = nullptr;
    std::string Log;
    Expected<Ref<Module>> New =
        Module::create(unwrap(Owner), unwrap(Dev), *Desc, Log);
    return publishLog(std::move(Log),
                      New ? (*New)->publish(Out) : New.takeError(), OutLog);
  });
}

ze_result_t zeModuleDestroy(ze_module_handle_t Handle) {
  return enter(__func__, {Handle}, [&] { return unwrap(Handle).destroy(); });
}

ze_result_t zeModuleDynamicLink(uint32_t Count, ze_module_handle_t *Handles,
                                ze_module_build_log_handle_t *OutLog) {
  return enter(__func__, {Handles}, [&] {
    if (Error Err = checkHandles(Count, Handles))
      return Err;
    SetVector<Module *> Modules;
    for (ze_module_handle_t Handle : ArrayRef(Handles, Count))
      Modules.insert(&unwrap(Handle));
    std::string Log;
    Error Outcome = Module::link(Modules.getArrayRef(), Log);
    return publishLog(std::move(Log), std::move(Outcome), OutLog);
  });
}

ze_result_t zeModuleBuildLogDestroy(ze_module_build_log_handle_t Handle) {
  return enter(__func__, {Handle}, [&] { return unwrap(Handle).destroy(); });
}

ze_result_t zeModuleBuildLogGetString(ze_module_build_log_handle_t Handle,
                                      size_t *Size, char *Text) {
  return enter(__func__, {Handle, Size},
               [&] { return returnText(unwrap(Handle).Text, Size, Text); });
}

ze_result_t zeModuleGetNativeBinary(ze_module_handle_t Handle, size_t *Size,
                                    uint8_t *Out) {
  return enter(__func__, {Handle, Size}, [&]() -> Error {
    std::vector<uint8_t> File = unwrap(Handle).nativeBinary();
    size_t Room = std::exchange(*Size, File.size());
    if (!Out)
      return Error::success();
    if (Room < File.size())
      return makeError(ZE_RESULT_ERROR_INVALID_SIZE,
                       "the binary has " + Twine(File.size()) +
                           " bytes, and the buffer " + Twine(Room));
    llvm::copy(File, Out);
    return Error::success();
  });
}

ze_result_t zeModuleGetGlobalPointer(ze_module_handle_t Handle,
                                     const char *Name, size_t *Size,
                                     void **Address) {
  return enter(__func__, {Handle, Name},
               [&] { return unwrap(Handle).findGlobal(Name, Size, Address); });
}

ze_result_t zeModuleGetFunctionPointer(ze_module_handle_t Handle,
                                       const char *Name, void **Out) {
  return enter(__func__, {Handle, Name, Out}, [&] {
    return unwrap(Handle).findFunction(Name).moveInto(*Out);
  });
}

ze_result_t zeModuleGetKernelNames(ze_module_handle_t Handle, uint32_t *Count,
                                   const char **Names) {
  return enter(__func__, {Handle, Count}, [&] {
    const auto &Kernels = unwrap(Handle).ownInfo().Kernels;
    return listItems(Count, Names, Kernels.size(), [&](auto &Out, size_t I) {
      Out = Kernels[I].Name.c_str();
    });
  });
}

ze_result_t zeModuleGetProperties(ze_module_handle_t Handle,
                                  ze_module_properties_t *Out) {
  return enter(__func__, {Handle, Out}, [&] {
    bool Imports = !unwrap(Handle).ownInfo().Imports.empty();
    return answer(*Out,
                  {.flags = Imports ? ZE_MODULE_PROPERTY_FLAG_IMPORTS : 0U});
  });
}
