//===- Environment.cpp - Settings as people type them ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "support/Environment.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CheckedArithmetic.h"

#include <cstdlib>

using namespace llvm;

namespace offload::env {

StringRef read(const char *Name) { return StringRef(std::getenv(Name)).trim(); }

Error refuse(const char *Name, const Twine &Wanted) {
  return createStringError(Twine(Name) + "='" + read(Name) +
                           "' is not valid; expected " + Wanted);
}

Expected<unsigned> readChoice(const char *Name, ArrayRef<StringRef> Choices,
                              unsigned Default) {
  StringRef Value = read(Name);
  if (Value.empty())
    return Default;
  for (unsigned I = 0; I < Choices.size(); ++I)
    if (Value.equals_insensitive(Choices[I]))
      return I;
  return refuse(Name, "one of " + join(Choices, ", "));
}

Expected<bool> readBool(const char *Name, bool Default) {
  Expected<unsigned> Index = readChoice(
      Name, {"0", "1", "false", "true", "off", "on", "no", "yes"}, Default);
  if (!Index)
    return Index.takeError();
  return *Index % 2 == 1;
}

std::optional<uint64_t> parseSize(StringRef Text, uint64_t Unit) {
  uint64_t Count = 0;
  Text = Text.trim();
  if (Text.consumeInteger(10, Count))
    return std::nullopt;
  Text = Text.ltrim();
  if (!Text.empty()) {
    size_t Power = StringRef("bkmgt").find(toLower(Text.front()));
    StringRef Rest = Text.drop_front();
    bool Spelled = Power != 0 && (Rest.equals_insensitive("b") ||
                                  Rest.equals_insensitive("ib"));
    if (Power == StringRef::npos || !(Rest.empty() || Spelled))
      return std::nullopt;
    Unit = uint64_t(1) << (10 * Power);
  }
  return checkedMulUnsigned(Count, Unit);
}

Expected<uint64_t> readSize(const char *Name, uint64_t Default, uint64_t Unit) {
  StringRef Value = read(Name);
  if (Value.empty())
    return Default;
  if (std::optional<uint64_t> Size = parseSize(Value, Unit))
    return *Size;
  return refuse(Name, "a size such as 64K or 16MiB");
}

} // namespace offload::env
