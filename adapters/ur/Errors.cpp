//===- Errors.cpp - Failures, their codes and their texts -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Entry.h"

#include <cstdio>

namespace adapter {
namespace {

// These have no destructors, since the SYCL runtime still calls the adapter
// from its own static destructors.
thread_local char LastText[2048];
thread_local ur_result_t LastCode;

BlockingMutex LoggerMutex;
struct Logger {
  ur_logger_callback_t Callback = nullptr;
  void *Data = nullptr;
  ur_logger_level_t Level = UR_LOGGER_LEVEL_QUIET;
};
Logger TheLogger GUARDED_BY(LoggerMutex);

void log(ur_logger_level_t Level, const char *Text) {
  ScopedLock Lock(LoggerMutex);
  Logger Current = TheLogger;
  Lock.unlock();
  if (Current.Callback && Level >= Current.Level)
    Current.Callback(Level, Text, Current.Data);
}

/// The SYCL runtime leaves our text out of its exceptions, but prints warnings,
/// so most errors are logged as warnings. These codes are not, because the SYCL
/// runtime expects them or explains them itself.
bool isRoutine(ur_result_t Code) {
  switch (Code) {
  case UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION:
  case UR_RESULT_ERROR_INVALID_BINARY:
  case UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE:
  case UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE:
  case UR_RESULT_ERROR_PROGRAM_LINK_FAILURE:
    return true;
  default:
    return false;
  }
}

ur_result_t getCode(const ol_error_struct_t &Failed) {
  switch (Failed.Code) {
  case OL_ERRC_INVALID_BINARY:
    return UR_RESULT_ERROR_INVALID_BINARY;
  case OL_ERRC_INVALID_NULL_POINTER:
    return UR_RESULT_ERROR_INVALID_NULL_POINTER;
  case OL_ERRC_INVALID_ARGUMENT:
  case OL_ERRC_INVALID_VALUE:
  case OL_ERRC_NOT_FOUND:
    return UR_RESULT_ERROR_INVALID_ARGUMENT;
  case OL_ERRC_OUT_OF_RESOURCES:
    return UR_RESULT_ERROR_OUT_OF_RESOURCES;
  case OL_ERRC_INVALID_SIZE:
    return UR_RESULT_ERROR_INVALID_SIZE;
  case OL_ERRC_INVALID_ENUMERATION:
    return UR_RESULT_ERROR_INVALID_ENUMERATION;
  case OL_ERRC_UNIMPLEMENTED:
  case OL_ERRC_UNSUPPORTED:
    return UR_RESULT_ERROR_UNSUPPORTED_FEATURE;
  case OL_ERRC_UNINITIALIZED:
    return UR_RESULT_ERROR_UNINITIALIZED;
  case OL_ERRC_INVALID_DEVICE:
    return UR_RESULT_ERROR_INVALID_DEVICE;
  case OL_ERRC_INVALID_QUEUE:
    return UR_RESULT_ERROR_INVALID_QUEUE;
  case OL_ERRC_INVALID_EVENT:
    return UR_RESULT_ERROR_INVALID_EVENT;
  default:
    // ADAPTER_SPECIFIC would be wrong here: the SYCL runtime replaces that code
    // by the result of urAdapterGetLastError, which is success.
    return StringRef(Failed.Details).contains("device lost")
               ? UR_RESULT_ERROR_DEVICE_LOST
               : UR_RESULT_ERROR_UNKNOWN;
  }
}

Error getLastError(Adapter &, const char *&Text, int32_t &Code) {
  Text = LastText;
  Code = LastCode;
  return Error::success();
}

Error setLogger(Adapter &, ur_logger_callback_t Callback, void *Data,
                ur_logger_level_t Level) {
  ScopedLock Lock(LoggerMutex);
  TheLogger = {Callback, Data, Level};
  return Error::success();
}

Error setLoggerLevel(Adapter &, ur_logger_level_t Level) {
  ScopedLock Lock(LoggerMutex);
  TheLogger.Level = Level;
  return Error::success();
}

} // namespace

Error makeUnknownKeyError(unsigned Key) {
  return makeError(UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION,
                   "there is no answer to query " + Twine(Key));
}

Error translate(const ol_error_struct_t &Failed) {
  return makeError(getCode(Failed), Failed.Details);
}

Error check(ol_result_t Result, ur_result_t Code) {
  if (!Result)
    return Error::success();
  ur_result_t Closest = getCode(*Result);
  bool Keep = Closest == UR_RESULT_ERROR_DEVICE_LOST ||
              Closest == UR_RESULT_ERROR_OUT_OF_RESOURCES;
  return makeError(Keep ? Closest : Code, Result->Details);
}

ur_result_t report(StringRef Function, ur_result_t Code, StringRef Text) {
  std::snprintf(LastText, sizeof(LastText), "%.*s: %.*s", int(Function.size()),
                Function.data(), int(Text.size()), Text.data());
  log(isRoutine(Code) ? UR_LOGGER_LEVEL_INFO : UR_LOGGER_LEVEL_WARN, LastText);
  return LastCode = Code;
}

ur_result_t report(StringRef Function, Error Err) {
  if (!Err)
    return UR_RESULT_SUCCESS;
  auto [Code, Text] = offload::CodedFailure<ur_result_t>::take(
      std::move(Err), UR_RESULT_ERROR_UNKNOWN);
  return report(Function, Code, Text);
}

void warn(const Twine &Text) { log(UR_LOGGER_LEVEL_WARN, Text.str().c_str()); }

UR_ENTRY(urAdapterGetLastError, getLastError)
UR_ENTRY(urAdapterSetLoggerCallback, setLogger)
UR_ENTRY(urAdapterSetLoggerCallbackLevel, setLoggerLevel)

} // namespace adapter
