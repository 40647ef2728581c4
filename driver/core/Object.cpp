//===- Object.cpp - What a handle points to -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Object.h"

#include "Hooks.h"

namespace zep {

const char *kindName(ObjectKind Kind) {
#define ZEP_NAME(Class, Word, Prose) Prose,
  static constexpr const char *Names[] = {ZEP_OBJECT_KINDS(ZEP_NAME)};
#undef ZEP_NAME
  assert(Kind != ObjectKind::None && "only a kind of handle has a name");
  return Names[size_t(Kind)];
}

std::string HandleCounts::format() const {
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

Object::~Object() {
  assert(!hasHandle() && "a handle keeps its object alive");
  if (Hooks *Active = hooks())
    Active->objectDeleted(this);
}

void Object::createHandle() {
  assert(!hasHandle() && "an object has one handle");
  Retain();
  Mark = Live;
  ++LiveHandles[Kind];
  if (Hooks *Active = hooks())
    Active->handleCreated(*this);
}

Error Object::destroy() {
  if (Hooks *Active = hooks())
    if (Error Err = Active->beforeDestroy(*this))
      return Err;
  close();
  Mark = 0;
  --LiveHandles[Kind];
  Release();
  return Error::success();
}

} // namespace zep
