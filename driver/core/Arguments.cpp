//===- Arguments.cpp - Checks of what a client passes ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Arguments.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace zep {

std::string formatAddress(const void *Address) {
  return "0x" + utohexstr(uintptr_t(Address), /*LowerCase=*/true);
}

Error Required::makeRefusal() const {
  assert(!isValid() && "a valid argument is not refused");
  if (Kind == ObjectKind::None)
    return makeError(ZE_RESULT_ERROR_INVALID_NULL_POINTER,
                     "a required pointer is null");
  if (!Value)
    return makeError(ZE_RESULT_ERROR_INVALID_NULL_HANDLE,
                     Twine("the ") + kindName(Kind) + " handle is null");
  return makeError(ZE_RESULT_ERROR_INVALID_ARGUMENT,
                   formatAddress(Value) + " is not a live " + kindName(Kind));
}

Error checkFlags(uint32_t Flags, uint32_t Known) {
  if (!(Flags & ~Known))
    return Error::success();
  return makeError(ZE_RESULT_ERROR_INVALID_ENUMERATION,
                   "unknown flags 0x" + utohexstr(Flags & ~Known));
}

} // namespace zep
