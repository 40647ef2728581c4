//===- Unsupported.cpp - Entry points that only refuse --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Entry.h"

using namespace zep;

static ze_result_t refuse(const char *Call) {
  return fail(Call, makeError(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
                              "this driver does not implement the call"));
}

// These functions read no argument, and in the C calling convention the caller
// removes the arguments. So each is defined without parameters, under the
// symbol of its real declaration.
#define ZEP_UNSUPPORTED(Table, Slot, Minor, Name)                              \
  ze_result_t Name##Refusal() asm(#Name);                                      \
  ze_result_t Name##Refusal() { return refuse(#Name); }
#include "Functions.def"
