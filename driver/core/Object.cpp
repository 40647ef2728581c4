//===- Object.cpp - What a handle points to -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Object.h"

#include "Checks.h"
#include "DriverSettings.h"

namespace zep {

const char *kindName(ObjectKind Kind) {
#define ZEP_NAME(Class, Word, Prose) Prose,
  static constexpr const char *Names[] = {ZEP_OBJECT_KINDS(ZEP_NAME)};
#undef ZEP_NAME
  return Names[size_t(Kind)];
}

std::string Census::spell() const {
  std::string Text;
  auto Add = [&](uint32_t Count, const char *What) {
    if (Count)
      Text += (Text.empty() ? "" : ", ") + std::to_string(Count) + " " + What +
              (Count > 1 ? "s" : "");
  };
  for (auto Kind = size_t(ObjectKind::Context); Kind < Objects.size(); ++Kind)
    Add(Objects[Kind], kindName(ObjectKind(Kind)));
  Add(Allocations, "allocation");
  return Text;
}

void Object::adopt() {
  Retain();
  Mark = Live;
  ++LiveHandles[Kind];
  if (Parent)
    ++Parent->Children[Kind];
}

Error Object::destroy() {
  if (isStrict())
    if (Error Err = strict::checkDestroy(*this))
      return Err;
  close();
  Mark = 0;
  --LiveHandles[Kind];
  if (Parent)
    --Parent->Children[Kind];
  Release();
  return Error::success();
}

} // namespace zep
