//===- Results.cpp - Errors as the API returns them -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Results.h"

#include "support/Mutex.h"

#include <map>

namespace offload {
namespace {

constexpr size_t MaxDetails = 64 << 10, MaxKeptBytes = 4 << 20;

/// Reusable storage for the latest errors of one code, once MaxKeptBytes are
/// used.
struct Ring {
  struct Entry {
    ol_error_struct_t Error;
    char Text[4096];
  };
  Entry Entries[32];
  size_t Next;
};

BlockingMutex ResultsMutex;
[[clang::no_destroy]] std::map<std::pair<ol_errc_t, std::string>,
                               ol_error_struct_t> Kept GUARDED_BY(ResultsMutex);
size_t KeptBytes GUARDED_BY(ResultsMutex) = 0;
Ring Rings[OL_ERRC_LAST] GUARDED_BY(ResultsMutex);

} // namespace

ol_result_t makeResult(StringRef Call, Error Err) {
  Failure What = Failure::take(std::move(Err));
  assert(What.Code != OL_ERRC_SUCCESS && What.Code < OL_ERRC_LAST &&
         "an error has one of the API's error codes");
  std::pair Key(What.Code, (Twine(What.DeviceLost ? "device lost: " : "") +
                            Call + ": " + What.Text.substr(0, MaxDetails))
                               .str());
  ScopedLock Lock(ResultsMutex);
  if (auto It = Kept.find(Key); It != Kept.end())
    return &It->second;
  if (KeptBytes < MaxKeptBytes) {
    auto It = Kept.try_emplace(std::move(Key)).first;
    KeptBytes += sizeof(*It) + It->first.second.size();
    return &(It->second = {What.Code, It->first.second.c_str()});
  }
  Ring &Recent = Rings[What.Code];
  Ring::Entry &Entry =
      Recent.Entries[Recent.Next++ % std::size(Recent.Entries)];
  snprintf(Entry.Text, sizeof(Entry.Text), "%s", Key.second.c_str());
  return &(Entry.Error = {What.Code, Entry.Text});
}

ol_result_t makeResult(const char *Call, ol_errc_t Code, const char *Text) {
  return makeResult(Call, makeError(Code, Text));
}

Error makeNullPointerError(const Twine &Name) {
  return makeError(OL_ERRC_INVALID_NULL_POINTER, Name + " is null");
}

Error makeHandleError(ol_errc_t StaleCode, const Twine &Name,
                      const void *Handle, const char *Noun) {
  if (!Handle)
    return makeError(OL_ERRC_INVALID_NULL_HANDLE, Name + " is null");
  return makeError(StaleCode, Name + " (" + formatAddress(Handle) +
                                  ") is no live " + Noun +
                                  ": it was destroyed, or never was one");
}

} // namespace offload
