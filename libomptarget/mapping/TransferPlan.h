//===- TransferPlan.h - The copies of one construct -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A construct changes the table and plans its copies in one step, under the
// table's mutex, and copies afterwards. To other constructs both seem atomic:
// they wait while storage that they use is in transit.
//
// Small copies go through pinned memory, and those in one pack as one.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIBOMPTARGET_MAPPING_TRANSFERPLAN_H
#define OFFLOAD_LIBOMPTARGET_MAPPING_TRANSFERPLAN_H

#include "MapList.h"
#include "Observers.h"
#include "Stream.h"

#include "llvm/Support/Allocator.h"

namespace omptarget {

/// Belongs to the construct's thread. After finish() it can plan anew.
class TransferPlan {
public:
  enum Direction : bool { In, Out };

  TransferPlan(MappingTable &Table, Stream &Commands, int DeviceNum)
      : Table(Table), Commands(Commands), DeviceNum(DeviceNum) {}
  TransferPlan(const TransferPlan &) = delete;
  ~TransferPlan();

  /// Locks the table once no other transit has \p Items, or with \p WillFree
  /// any other part of their mappings.
  std::unique_lock<std::mutex> lockTable(ArrayRef<MapItem> Items,
                                         bool WillFree);

  // These need the table's mutex.

  /// Plans a copy. Attached pointers have a value for each side.
  void add(Direction Way, Mapping &Whole, Range Part, const char *Name);
  bool willCopyIn(Range Host) const;
  /// Ends the planning. Others wait from now on if \p Exclusive.
  void seal(bool Exclusive);
  /// Leaves the storage of \p Removed after the copies.
  void keep(const Mapping &Removed);
  /// Notes that the region's end is likely to copy the new \p Whole back.
  void expectBack(const Mapping &Whole);

  Error start();
  /// Has a pack follow the region's kernel back, so that the exit need not wait
  /// a second time. The exit uses what no other construct has touched since.
  Error prefetch();
  /// Whether others are likely to gain if finish() comes before a kernel.
  bool isAwaited(bool NoWait) const {
    return IsActive && (NoWait || Table.HasHadWaiters || omp_in_parallel());
  }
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
    AttachmentList Pointers = {};
    char *Staging = nullptr;
    /// Where it may travel with others.
    const Block *Pack = nullptr;
    /// Whether it may also copy what lies before it in the pack.
    bool MayBridge = false;
    bool IsFetched = false;

    CopySegment getSegment() const {
      return {Staging ? Staging : Host.Begin, Device, Host.size()};
    }
  };

  /// The part of a pack that is expected back.
  struct Return {
    const Block *Pack = nullptr;
    uint64_t Construct = 0;
    char *Begin = nullptr, *End = nullptr;
    /// Null before prefetch().
    const char *Fetched = nullptr;
  };

  bool claims(Range Host) const;
  bool isBlocked(ArrayRef<MapItem> Items, bool WillFree);
  void notePointers(Copy &One);
  void stage(Copy &One);
  Error copyForTool(const Copy &One);
  Error startSmall(llvm::MutableArrayRef<const Copy *> Small);
  void release();

  MappingTable &Table;
  Stream &Commands;
  int DeviceNum;
  SmallVector<Copy, 40> Copies;
  SmallVector<Block *, 40> Kept;
  const Observers Observed = Observers::get();
  /// The device addresses of those, for a tool.
  SmallVector<char *, 0> Deleted;
  Return Back;
  llvm::BumpPtrAllocator Arena;
  /// Around all claims.
  Range Bounds = {};
  bool IsActive = false;
};

} // namespace omptarget

#endif
