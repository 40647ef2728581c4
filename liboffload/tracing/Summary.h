//===- Summary.h - The totals of a run --------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TRACING_SUMMARY_H
#define OFFLOAD_TRACING_SUMMARY_H

#include "Record.h"

#include "llvm/ADT/AddressRanges.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringMap.h"

#include <map>

namespace offload::tracing {

struct Totals {
  void add(uint64_t Nanoseconds);
  void add(const Totals &More);

  uint64_t Count = 0, Bytes = 0;
  /// Of those that have times.
  uint64_t Timed = 0, Time = 0, Least = UINT64_MAX, Most = 0;
  /// Of copies that changed nothing.
  uint64_t Repeats = 0, RepeatedBytes = 0;
};

/// The copies of one direction. Those on different queues may run at once.
struct Transfers {
  void addTimed(const Command &Done);
  /// For which any of them ran.
  uint64_t getTime() const;

  uint64_t Count = 0, Bytes = 0, TimedBytes = 0, EarlierTime = 0;
  llvm::AddressRanges RecentTimes;
};

/// Totals by name and source. Past a number of rows, the rest share one.
class Table {
public:
  Totals &at(StringRef Name, StringRef Source = "");
  /// The largest by \p Key, and then one row for all others.
  std::vector<std::pair<std::string, Totals>> rank(uint64_t Totals::*Key,
                                                   size_t Most) const;

private:
  llvm::StringMap<Totals> Rows;
};

/// It grows with the objects that are alive, not with the length of the run.
/// For one thread at a time.
class Summary {
public:
  void addCall(const Record &At, const CallRecord &Call, const Range &In);
  void addCommand(const Command &Done, const Label &Name, const Label &Source);
  void addRange(const Range &Ended, uint64_t End);
  void addData(const Record &At, const DataRecord &Data, LabelRef Name,
               const Range &In);
  void ignore(const void *Object);

  /// Counts the handles that are alive, which a shutdown is about to destroy.
  void countHandles(const RuntimeQueries &Runtime);
  /// What is alive now, and those handles, are leaks.
  void collectLeaks();
  std::string print(StringRef Title, bool WithLeaks) const;

private:
  /// Records of different threads come in any order, so a free may precede its
  /// allocation, or follow the next one at the same address.
  struct Live {
    int64_t Count = 0;
    uint64_t Time = 0;
    size_t Bytes = 0;
    bool IsIgnored = false;
    ol_alloc_type_t Type = OL_ALLOC_TYPE_DEVICE;
    /// Null but for a mapping.
    LabelRef Variable;
    Range In;
  };
  /// A mapping's device and host address, or null and an allocation's address.
  using Place = std::pair<const void *, const void *>;

  void addLive(Place Where, Live New);
  void removeLive(Place Where);

  llvm::DenseMap<const char *, Totals> Calls;
  Table Kernels, Ranges, CopiedIn, CopiedOut, LeakedMemory;
  Transfers Copies[unsigned(Work::Fill) + 1];
  Totals Builds, Allocations;
  uint64_t CachedBuilds = 0, PoolHits = 0, Untimed = 0;

  llvm::DenseMap<Place, Live> Alive;
  /// What the host had in each variable after its last copy.
  llvm::DenseMap<Place, uint64_t> Fingerprints;
  llvm::DenseSet<const void *> IgnoredHandles;
  std::map<StringRef, uint64_t> LiveHandles, LeakedHandles;
};

} // namespace offload::tracing

#endif
