//===- TransferPlan.h - The copies of one construct -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A construct changes the table and plans its copies in one step, under the
// table's mutex. The copies run after it has unlocked the table. To other
// constructs both steps still seem atomic, because the plan claims the ranges
// that it copies, and they wait for a claim on storage that they use.
//
// Small copies go through pinned memory. Those within one pack merge into one.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIBOMPTARGET_MAPPING_TRANSFERPLAN_H
#define OFFLOAD_LIBOMPTARGET_MAPPING_TRANSFERPLAN_H

#include "MapList.h"
#include "Observers.h"
#include "Stream.h"

#include "llvm/Support/Allocator.h"

namespace omptarget {

/// Plans and runs the copies of one entry, exit or update. The steps are
/// awaitOtherPlans(), any number of add(), seal(), start() and finish(). After
/// that the object can make another plan. Not thread-safe.
class TransferPlan {
public:
  enum Direction : bool { In, Out };

  TransferPlan(MappingTable &Table, Stream &Commands, int DeviceNum)
      : Table(Table), Commands(Commands), DeviceNum(DeviceNum) {}
  TransferPlan(const TransferPlan &) = delete;
  [[gnu::always_inline]] ~TransferPlan() {
    Commands.drain();
    release();
  }

  // The table must be locked from awaitOtherPlans() to seal().

  /// Waits until no other plan claims any of \p Items. With \p WillFree, the
  /// rest of their mappings must be unclaimed too. Without it, their mappings
  /// must not be reserved. A wait unlocks the table.
  void awaitOtherPlans(ArrayRef<MapItem> Items, bool WillFree);
  /// Plans a copy of \p Part of \p Whole. The copy keeps the host's and the
  /// device's values of attached pointers apart.
  void add(Direction Way, Mapping &Whole, Range Part, const char *Name);
  /// Whether the copies that are planned so far bring all of \p Host to the
  /// device. The first call after an add() sorts them.
  bool willCopyIn(Range Host);
  /// Notes that the exit from the region will probably copy back \p Whole, a
  /// new mapping. See prefetch().
  void expectBack(const Mapping &Whole);
  /// Ends the planning. If \p Exclusive, claims the ranges that will be copied.
  void seal(bool Exclusive);
  /// Keeps the device memory of \p Removed, which the caller is about to erase
  /// from the table, until the copies are complete.
  void keep(const Mapping &Removed);

  // The table must not be locked for the other steps.

  /// Submits the copies.
  Error start();
  /// Queues a copy of the pack that is expected back, right behind the region's
  /// kernel, so that the exit need not wait a second time. The exit only uses
  /// the data of mappings that no other construct has referred to.
  Error prefetch() { return Back.Pack ? fetchBack() : Error::success(); }
  bool hasClaim() const { return HasClaim; }
  /// Waits for the whole stream, and then gives up the claim and kept memory.
  Error finish();

private:
  struct Copy {
    Range Host;
    char *Device;
    const char *Name;
    Direction Way;
    /// Valid only until seal(), as the mapping may be erased then.
    Mapping *Whole;
    /// The attached pointers in `Host`. If there are any, the copy goes through
    /// `Staging`, where their values are replaced.
    AttachmentList Pointers = {};
    char *Staging = nullptr;
    /// The pack that the mapping is in, or null. Copies in one pack can merge.
    const Block *Pack = nullptr;
    /// Whether a merged copy may include the gap before this one.
    bool MayBridge = false;
    /// Whether prefetch() has brought the data already.
    bool IsFetched = false;
    /// Whether `Device` is in host memory, so that the copy needs no command.
    bool IsOnHost = false;

    CopySegment getSegment() const {
      return {Staging ? Staging : Host.Begin, Device, Host.size()};
    }
  };

  /// The part of a pack that is expected back after the region's kernel.
  struct Prefetch {
    const Block *Pack = nullptr;
    /// The construct that made the pack's mappings.
    uint64_t Construct = 0;
    /// The part's device addresses.
    char *Begin = nullptr, *End = nullptr;
    /// Where the data is in the staging buffer. Null before prefetch().
    const char *Fetched = nullptr;
  };

  bool isBlocked(const MapItem &Item, bool WillFree) REQUIRES(Table.Mutex);
  void recordPointers(Copy &One) REQUIRES(Table.Mutex);
  void stage(Copy &One);
  Error copyForTool(const Copy &One);
  Error startAlone(const Copy &One);
  Error startSmall(llvm::MutableArrayRef<const Copy *> Small);
  Error fetchBack();
  void notifyObservers();
  void release() {
    if (HasClaim || !Kept.empty())
      releaseInTable();
  }
  void releaseInTable() EXCLUDES(Table.Mutex);

  MappingTable &Table;
  Stream &Commands;
  int DeviceNum;
  const Observers Observed = Observers::get();
  SmallVector<Copy, 40> Copies;
  /// The host ranges that other constructs must not use. While `HasClaim` is
  /// set, the table's mutex guards them.
  RangeSet Claimed;
  bool HasClaim = false;
  /// The host ranges of the copies to the device. willCopyIn() makes this.
  std::unique_ptr<RangeSet> CopiedIn;
  /// The blocks of erased mappings, once for each mapping.
  SmallVector<Block *, 40> Kept;
  /// The device addresses of erased mappings, if there is an OMPT tool.
  SmallVector<char *, 0> Deleted;
  Prefetch Back;
  /// Holds the `Pointers` and `Staging` of the copies, if any has them.
  std::unique_ptr<llvm::BumpPtrAllocator> Arena;
};

} // namespace omptarget

#endif
