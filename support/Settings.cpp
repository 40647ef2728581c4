//===- Settings.cpp - Environment variables that users may set ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "support/Settings.h"

#include "llvm/ADT/StringExtras.h"

#include <cstdlib>
#include <utility>

using namespace llvm;

namespace offload::setting {

Expected<unsigned> Variable::chooseFrom(ArrayRef<StringRef> Choices) const {
  StringRef Value = text();
  for (auto [Index, Word] : enumerate(Choices))
    if (Value.equals_insensitive(Word))
      return Index;
  return env::refuse(Name, "one of " + join(Choices, ", "));
}

Expected<bool> Switch::read() const {
  if (std::optional<bool> On = env::parseSwitch(text()))
    return *On;
  return env::refuse(Name, "one of 0, 1, false, true, off, on, no, yes");
}

bool Presence::read() const { return std::getenv(Name) != nullptr; }

Expected<unsigned> Choice::read() const {
  return chooseFrom(to_vector(split(Words, ", ")));
}

Expected<uint64_t> Number::read() const {
  uint64_t Value = 0;
  if (!text().empty() && text().getAsInteger(10, Value))
    return env::refuse(Name, "a whole number");
  if (Value > Max)
    return env::refuse(Name, "at most " + Twine(Max));
  return Value;
}

Expected<uint64_t> Size::read() const {
  if (text().empty())
    return 0;
  std::optional<uint64_t> Bytes = env::parseSize(text(), Unit);
  if (!Bytes)
    return env::refuse(Name, "a size such as 64K or 16MiB");
  if (*Bytes > Max)
    return env::refuse(Name, "at most " + env::formatSize(Max));
  return *Bytes;
}

void Reader::check(Error Err) {
  std::string Message = toString(std::move(Err));
  if (FirstError.empty())
    FirstError = std::move(Message);
}

Error Reader::takeError() {
  if (FirstError.empty())
    return Error::success();
  return createStringError(std::exchange(FirstError, ""));
}

} // namespace offload::setting
