//===- Object.cpp - What a handle points to -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "api/Object.h"

#include "api/Settings.h"
#include "api/strict/Checks.h"

namespace zep {

const char *kindName(ObjectKind Kind) {
#define ZEP_NAME(Class, Word, Prose) Prose,
  static constexpr const char *Names[] = {ZEP_OBJECT_KINDS(ZEP_NAME)};
#undef ZEP_NAME
  return Names[size_t(Kind)];
}

void Object::adopt() {
  Retain();
  Mark = Live;
  if (Parent)
    ++Parent->Children[size_t(Kind)];
}

Error Object::destroy() {
  if (isStrict())
    if (Error Err = strict::checkDestroy(*this))
      return Err;
  close();
  Mark = 0;
  if (Parent)
    --Parent->Children[size_t(Kind)];
  Release();
  return Error::success();
}

} // namespace zep
