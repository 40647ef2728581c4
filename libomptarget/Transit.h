//===- Transit.h - The copies of one construct ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A construct changes the table and plans its copies in one step, under the
// table's mutex, and copies afterwards. To other constructs both seem atomic:
// they wait while storage that they use is in transit.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIBOMPTARGET_TRANSIT_H
#define OFFLOAD_LIBOMPTARGET_TRANSIT_H

#include "MapList.h"
#include "Stream.h"

#include "llvm/Support/Allocator.h"

namespace omptarget {

/// Belongs to the construct's thread.
class Transit {
public:
  enum Direction : bool { In, Out };

  Transit(MappingTable &Table, Stream &Commands, int DeviceNum)
      : Table(Table), Commands(Commands), DeviceNum(DeviceNum) {}
  Transit(const Transit &) = delete;
  ~Transit();

  /// Locks the table once no other transit has \p Items, or with \p WillFree
  /// any other part of their mappings.
  std::unique_lock<std::mutex> lockTable(ArrayRef<MapItem> Items,
                                         bool WillFree);

  // These need the table's mutex.

  /// Plans a copy. Attached pointers keep their values on both sides.
  void add(Direction Way, Mapping &Whole, Range Part, const char *Name);
  /// Ends the planning. Others wait from now on if \p Exclusive.
  void seal(bool Exclusive);
  /// Frees \p Storage after the copies.
  void keep(Buffer Storage) { Kept.push_back(std::move(Storage)); }

  Error start();
  /// Whether others are likely to gain if finish() comes before a kernel.
  bool isAwaited() const { return Listed && Table.HasHadWaiters; }
  /// Waits for the whole stream.
  Error finish();

private:
  struct Copy {
    Range Host;
    char *Device;
    const char *Name;
    Direction Way;
    /// Only until seal().
    Mapping *Whole;
    /// What others may not use meanwhile.
    Range Claimed = {};
    /// If there are any, the copy goes through `Staging`.
    ArrayRef<std::pair<char *, char *>> Pointers = {};
    char *Staging = nullptr;
  };

  bool claims(Range Host) const;
  bool isBlocked(ArrayRef<MapItem> Items, bool WillFree);
  Error start(Copy &One);
  void unstage(const Copy &One);
  void release();

  MappingTable &Table;
  Stream &Commands;
  int DeviceNum;
  SmallVector<Copy, 32> Copies;
  SmallVector<Buffer, 32> Kept;
  llvm::BumpPtrAllocator Arena;
  /// Around all claims.
  Range Hull = {};
  bool Listed = false;
};

} // namespace omptarget

#endif
