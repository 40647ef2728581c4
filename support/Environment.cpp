//===- Environment.cpp - Values as people type them -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "support/Environment.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/CheckedArithmetic.h"

#include <cstdlib>

using namespace llvm;

namespace offload::env {

StringRef read(const char *Name) { return StringRef(std::getenv(Name)).trim(); }

void set(const char *Name, const Twine &Value) {
  setenv(Name, Value.str().c_str(), /*replace=*/1);
}

Error refuse(const char *Name, const Twine &Wanted) {
  return createStringError(Twine(Name) + "='" + read(Name) +
                           "' is not valid; expected " + Wanted);
}

std::optional<bool> parseSwitch(StringRef Text) {
  return StringSwitch<std::optional<bool>>(Text.trim())
      .CasesLower({"1", "true", "on", "yes"}, true)
      .CasesLower({"0", "false", "off", "no"}, false)
      .Default(std::nullopt);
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

std::string formatSize(uint64_t Bytes) {
  unsigned Power = Bytes ? std::min(countr_zero(Bytes) / 10, 4) : 0;
  std::string Count = utostr(Bytes >> (10 * Power));
  return Power ? Count + "KMGT"[Power - 1] : Count;
}

} // namespace offload::env
