//===- SpyLoader.cpp - A loader that a test fills in ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each function is indirect, so every dlsym asks the test what it should be.
//
//===----------------------------------------------------------------------===//

extern "C" {

void *(*SpyResolve)(const char *Name);

#define ZE_FUNCTION(Name, Need)                                                \
  void *resolve##Name() { return SpyResolve(#Name); }                          \
  [[gnu::ifunc("resolve" #Name)]] void Name();
ZE_FUNCTION(zelCheckIsLoaderInTearDown, Optional)
#include "L0Functions.def"
}
