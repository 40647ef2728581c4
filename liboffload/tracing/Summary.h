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

/// The sums of one row of the summary.
struct Totals {
  void add(uint64_t Nanoseconds);
  void add(const Totals &More);

  uint64_t Count = 0, Bytes = 0;
  /// How many of the items have a time, and the sum, minimum and maximum of
  /// those times in nanoseconds.
  uint64_t Timed = 0, Time = 0, Least = UINT64_MAX, Most = 0;
  /// The copies that moved the same bytes as the copy before.
  uint64_t Repeats = 0, RepeatedBytes = 0;
};

/// The sums of the copies in one direction, or of the fills.
struct Transfers {
  void addTimed(const FinishedCommand &Done);
  /// Returns how long at least one copy was running. Copies on different queues
  /// can overlap, so this is not the sum of their durations.
  uint64_t getTime() const;

  uint64_t Count = 0, Bytes = 0, TimedBytes = 0, EarlierTime = 0;
  llvm::AddressRanges RecentTimes;
};

/// Totals by name and source. Once the table is full, new names share one row.
class TotalsTable {
public:
  Totals &at(StringRef Name, StringRef Source = "");
  /// Returns the \p Most rows with the largest \p Key, and then one row for all
  /// others.
  std::vector<std::pair<std::string, Totals>> rank(uint64_t Totals::*Key,
                                                   size_t Most) const;

private:
  llvm::StringMap<Totals> Rows;
};

/// Adds up the records of a run, and prints the result. Its memory grows with
/// the number of live objects, not with the length of the run. Not thread-safe.
class Summary {
public:
  void addCall(const Record &At, const CallRecord &Call, const Range &In);
  void addCommand(const FinishedCommand &Done, const Label &Name,
                  const Label &Source);
  void addRange(const Range &Ended, uint64_t End);
  void addData(const Record &At, const DataRecord &Data, LabelRef Name,
               const Range &In);
  void ignore(const void *Object);

  /// Counts the handles that are alive, which a shutdown is about to destroy.
  void countHandles(const RuntimeQueries &Runtime);
  /// Adds the counted handles, and the memory that is live now, to the leaks.
  void collectLeaks();
  std::string print(StringRef Title, bool WithLeaks) const;

private:
  /// The allocations or mappings at one address. Records of different threads
  /// arrive in any order, so a free may precede its allocation, or follow the
  /// next allocation at that address. Count can therefore be negative or
  /// above 1.
  struct LiveMemory {
    int64_t Count = 0;
    uint64_t Time = 0;
    size_t Bytes = 0;
    bool IsIgnored = false;
    ol_alloc_type_t Type = OL_ALLOC_TYPE_DEVICE;
    /// The name of a mapped variable. Null for an allocation.
    LabelRef Variable;
    Range In;
  };
  /// A mapping's device and host address, or null and an allocation's address.
  using Place = std::pair<const void *, const void *>;

  void addLive(Place Where, LiveMemory New);
  void removeLive(Place Where);

  llvm::DenseMap<const char *, Totals> Calls;
  TotalsTable Kernels, Ranges, CopiedIn, CopiedOut, LeakedMemory;
  Transfers Copies[unsigned(CommandKind::Fill) + 1];
  Totals Builds, Allocations;
  uint64_t CachedBuilds = 0, PoolHits = 0, Untimed = 0;

  llvm::DenseMap<Place, LiveMemory> Alive;
  /// The fingerprint of each variable after its last copy.
  llvm::DenseMap<Place, uint64_t> Fingerprints;
  llvm::DenseSet<const void *> IgnoredHandles;
  std::map<StringRef, uint64_t> LiveHandles, LeakedHandles;
};

} // namespace offload::tracing

#endif
