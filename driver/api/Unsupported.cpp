//===- Unsupported.cpp - Entry points that only refuse --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Entry.h"

using namespace zep;

static ze_result_t refuse(const char *Call) {
  return fail(Call, makeError(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
                              "this driver does not implement the call"));
}

// They read no argument, and the caller cleans those up. So each is defined
// without any, under the symbol of the real declaration.
#define ZEP_UNSUPPORTED(Table, Slot, Minor, Name)                              \
  ze_result_t Name##Refusal() asm(#Name);                                      \
  ze_result_t Name##Refusal() { return refuse(#Name); }
#include "Functions.def"
