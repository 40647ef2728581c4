//===- L0Api.cpp - Level Zero, found at run time --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Api.h"

#include "llvm/ADT/StringExtras.h"

#include <dlfcn.h>
#include <level_zero/loader/ze_loader.h>

using namespace llvm;

namespace offload {
namespace {

enum Need { Required, Optional };

struct ResultInfo {
  ze_result_t Result;
  const char *Name;
  ol_errc_t Code;
};

#define RESULT(Name, Code)                                                     \
  {ZE_RESULT_ERROR_##Name, "ZE_RESULT_ERROR_" #Name, OL_ERRC_##Code}
constexpr ResultInfo Results[] = {
    RESULT(DEVICE_LOST, BACKEND_FAILURE),
    RESULT(DEVICE_REQUIRES_RESET, BACKEND_FAILURE),
    RESULT(DEVICE_IN_LOW_POWER_STATE, BACKEND_FAILURE),
    RESULT(OUT_OF_HOST_MEMORY, OUT_OF_RESOURCES),
    RESULT(OUT_OF_DEVICE_MEMORY, OUT_OF_RESOURCES),
    RESULT(MODULE_BUILD_FAILURE, COMPILE_FAILURE),
    RESULT(MODULE_LINK_FAILURE, LINK_FAILURE),
    RESULT(INSUFFICIENT_PERMISSIONS, BACKEND_FAILURE),
    RESULT(NOT_AVAILABLE, BACKEND_FAILURE),
    RESULT(DEPENDENCY_UNAVAILABLE, BACKEND_FAILURE),
    RESULT(UNINITIALIZED, BACKEND_FAILURE),
    RESULT(UNSUPPORTED_VERSION, UNSUPPORTED),
    RESULT(UNSUPPORTED_FEATURE, UNSUPPORTED),
    RESULT(UNSUPPORTED_SIZE, INVALID_SIZE),
    RESULT(UNSUPPORTED_ALIGNMENT, UNSUPPORTED),
    RESULT(UNSUPPORTED_ENUMERATION, UNSUPPORTED),
    RESULT(UNSUPPORTED_IMAGE_FORMAT, UNSUPPORTED),
    RESULT(INVALID_ARGUMENT, INVALID_ARGUMENT),
    RESULT(INVALID_NULL_HANDLE, BACKEND_FAILURE),
    RESULT(INVALID_NULL_POINTER, BACKEND_FAILURE),
    RESULT(INVALID_SIZE, INVALID_SIZE),
    RESULT(INVALID_SYNCHRONIZATION_OBJECT, BACKEND_FAILURE),
    RESULT(INVALID_ENUMERATION, BACKEND_FAILURE),
    RESULT(INVALID_NATIVE_BINARY, INVALID_BINARY),
    RESULT(INVALID_GLOBAL_NAME, NOT_FOUND),
    RESULT(INVALID_KERNEL_NAME, NOT_FOUND),
    RESULT(INVALID_FUNCTION_NAME, NOT_FOUND),
    RESULT(INVALID_GROUP_SIZE_DIMENSION, INVALID_SIZE),
    RESULT(INVALID_GLOBAL_WIDTH_DIMENSION, INVALID_SIZE),
    RESULT(INVALID_KERNEL_ARGUMENT_INDEX, INVALID_ARGUMENT),
    RESULT(INVALID_KERNEL_ARGUMENT_SIZE, INVALID_SIZE),
    RESULT(INVALID_KERNEL_ATTRIBUTE_VALUE, INVALID_VALUE),
    RESULT(INVALID_MODULE_UNLINKED, LINK_FAILURE),
    RESULT(INVALID_COMMAND_LIST_TYPE, BACKEND_FAILURE),
    RESULT(HANDLE_OBJECT_IN_USE, BACKEND_FAILURE),
    RESULT(OVERLAPPING_REGIONS, INVALID_ARGUMENT),
    RESULT(UNKNOWN, BACKEND_FAILURE),
};
#undef RESULT

} // namespace

Expected<L0Api> L0Api::open(const std::string &Path) {
  void *Library = dlopen(Path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!Library)
    return makeError(OL_ERRC_NOT_FOUND, dlerror());

  L0Api Api{Library};
  SmallVector<StringRef> Missing;
  auto Resolve = [&](const char *Name, Need How) {
    void *Function = Api.find(Name);
    if (!Function && How == Required)
      Missing.push_back(Name);
    return Function;
  };
#define ZE_FUNCTION(Name, How)                                                 \
  Api.Name = reinterpret_cast<decltype(Api.Name)>(Resolve(#Name, How));
#include "L0Functions.def"
  if (!Missing.empty())
    return makeError(OL_ERRC_UNSUPPORTED,
                     Path + " lacks " + join(Missing, ", "));
  return Api;
}

void *L0Api::find(const char *Name) const { return dlsym(Library, Name); }

ze_driver_handle_t L0Api::unwrap(ze_driver_handle_t Driver) const {
  auto *Translate = reinterpret_cast<decltype(&zelLoaderTranslateHandle)>(
      find("zelLoaderTranslateHandle"));
  void *Own = nullptr;
  if (!Translate ||
      Translate(ZEL_HANDLE_DRIVER, Driver, &Own) != ZE_RESULT_SUCCESS)
    return Driver;
  return static_cast<ze_driver_handle_t>(Own);
}

bool L0Api::isLoaderBefore(int Minor) const {
  auto *GetVersions = reinterpret_cast<decltype(&zelLoaderGetVersions)>(
      find("zelLoaderGetVersions"));
  size_t Count = 0;
  if (!GetVersions || GetVersions(&Count, nullptr) != ZE_RESULT_SUCCESS)
    return false;
  std::vector<zel_component_version_t> Parts(Count);
  return GetVersions(&Count, Parts.data()) == ZE_RESULT_SUCCESS &&
         any_of(Parts, [&](const zel_component_version_t &Part) {
           const zel_version_t &Version = Part.component_lib_version;
           return StringRef(Part.component_name) == "loader" &&
                  Version.major == 1 && Version.minor < Minor;
         });
}

Error makeL0Error(StringRef Call, ze_result_t Result, StringRef Detail) {
  const ResultInfo *Known = find_if(
      Results, [&](const ResultInfo &Row) { return Row.Result == Result; });
  Failure What{OL_ERRC_BACKEND_FAILURE, "0x" + utohexstr(Result),
               Result == ZE_RESULT_ERROR_DEVICE_LOST ||
                   Result == ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET};
  if (Known != std::end(Results)) {
    What.Code = Known->Code;
    What.Text = Known->Name;
  }
  What.Text =
      (Call + " returned " + What.Text + (Detail.empty() ? "" : ": ") + Detail)
          .str();
  return What.toError();
}

} // namespace offload
