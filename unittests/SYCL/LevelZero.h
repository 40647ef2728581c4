//===- LevelZero.h - Calls on native handles --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_UNITTESTS_SYCL_LEVELZERO_H
#define OFFLOAD_UNITTESTS_SYCL_LEVELZERO_H

#include <dlfcn.h>
#include <gtest/gtest.h>
#include <level_zero/ze_api.h>

/// From the library that made the handles: the bundled driver, if liboffload
/// has opened that in the loader's place.
inline void *findLevelZeroFunction(const char *Name) {
  void *Library = dlopen("libze_loader.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (!Library)
    Library = dlopen("libze_portable.so.1", RTLD_LAZY | RTLD_NOLOAD);
  void *Function = Library ? dlsym(Library, Name) : nullptr;
  if (!Function)
    throw std::logic_error(std::string(Name) + " is in no loaded library");
  return Function;
}

#define ZE(Name, ...)                                                          \
  EXPECT_EQ(reinterpret_cast<decltype(&(Name))>(findLevelZeroFunction(#Name))( \
                __VA_ARGS__),                                                  \
            ZE_RESULT_SUCCESS)

#endif
