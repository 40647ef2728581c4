//===- Results.cpp - Errors as the API returns them -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Results.h"

#include <map>
#include <mutex>

namespace offload {
namespace {

constexpr size_t MaxDetails = 64 << 10, MaxKeptBytes = 4 << 20;

/// The last few errors of one code, once no more can be kept for good.
struct Ring {
  struct Entry {
    ol_error_struct_t Error;
    char Text[4096];
  };
  Entry Entries[32];
  size_t Next;
};

std::mutex Mutex;
[[clang::no_destroy]] std::map<std::pair<ol_errc_t, std::string>,
                               ol_error_struct_t> Kept;
size_t KeptBytes = 0;
Ring Rings[OL_ERRC_LAST];

} // namespace

ol_result_t makeResult(StringRef Call, Error Err) {
  Failure What = Failure::take(std::move(Err));
  std::pair Key(What.Code, (Twine(What.DeviceLost ? "device lost: " : "") +
                            Call + ": " + What.Text.substr(0, MaxDetails))
                               .str());
  std::lock_guard Lock(Mutex);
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

} // namespace offload
