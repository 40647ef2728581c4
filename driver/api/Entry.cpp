//===- Entry.cpp - What every entry point shares --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Entry.h"

#include "DriverSettings.h"
#include "Scheduler.h"

#include "llvm/ADT/StringExtras.h"

#include <cstdio>

using namespace llvm;

namespace zep {

// Plain bytes, because a thread's destructors run before atexit handlers do.
static thread_local char LastError[2048];

const char *lastError() { return LastError; }

void report(const char *Rule, const char *Call, const Twine &Text) {
  std::fprintf(stderr, "ze_portable: strict: rule %s: %s: %s\n", Rule, Call,
               (Text + strict::describeSchedule()).str().c_str());
}

std::string describe(const void *Address) {
  return "0x" + utohexstr(uintptr_t(Address), /*LowerCase=*/true);
}

Error Required::refusal() const {
  if (Kind == ObjectKind::None)
    return makeError(ZE_RESULT_ERROR_INVALID_NULL_POINTER,
                     "a required pointer is null");
  if (!Value)
    return makeError(ZE_RESULT_ERROR_INVALID_NULL_HANDLE,
                     Twine("the ") + kindName(Kind) + " handle is null");
  return makeError(ZE_RESULT_ERROR_INVALID_ARGUMENT,
                   describe(Value) + " is not a live " + kindName(Kind));
}

Error checkFlags(uint32_t Flags, uint32_t Known) {
  if (!(Flags & ~Known))
    return Error::success();
  return makeError(ZE_RESULT_ERROR_INVALID_ENUMERATION,
                   "unknown flags 0x" + utohexstr(Flags & ~Known));
}

ze_result_t fail(const char *Call, Error Err) {
  ze_result_t Code = ZE_RESULT_ERROR_UNKNOWN;
  std::string Text;
  handleAllErrors(
      std::move(Err),
      [&](const RuleError &Broken) {
        Code = Broken.Code;
        Text = Broken.Text;
        if (isStrict()) {
          report(Broken.Rule, Call, Text);
          Text += std::string(" (rule ") + Broken.Rule + ")";
        }
      },
      [&](const ResultError &Failed) {
        Code = Failed.Code;
        Text = Failed.Text;
      },
      [&](const ErrorInfoBase &Other) { Text = Other.message(); });
  copyText(Call + (": " + Text), LastError, sizeof(LastError));
  return Code;
}

void copyText(StringRef Text, char *To, size_t Room) {
  *llvm::copy(Text.take_front(Room - 1), To) = '\0';
}

Error returnText(StringRef Text, size_t *Size, char *To) {
  if (To && *Size)
    copyText(Text, To, *Size);
  if (!To || !*Size || *Size > Text.size())
    *Size = Text.size() + 1;
  return Error::success();
}

} // namespace zep
