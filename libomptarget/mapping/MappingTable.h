//===- MappingTable.h - Which host storage is on a device -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_MAPPING_MAPPINGTABLE_H
#define OFFLOAD_LIBOMPTARGET_MAPPING_MAPPINGTABLE_H

#include "Attachment.h"
#include "CallSite.h"
#include "Locks.h"
#include "OffloadDevice.h"
#include "RangeSet.h"

#include <map>
#include <set>

namespace omptarget {

/// One allocation of device memory. It holds one large mapping, or is a pack:
/// the small mappings that one construct made, side by side. Its users own it
/// together, under the table's mutex.
struct Block {
  Buffer Memory;
  bool IsPack;
  /// Counts the mappings in the block, including erased ones whose last copy is
  /// still running.
  size_t Users = 0;
  /// Whether the memory is pinned host memory, which the host copies itself.
  bool IsOnHost = false;
  /// Whether that memory suits only the kernel of the region that has made the
  /// block. No other construct may then refer to its mappings.
  bool IsReserved = false;
};

/// A range of host memory that has a counterpart on the device.
struct Mapping : Range {
  /// Only a counted mapping owns its storage, and ends with its last reference.
  enum KindTy : uint8_t {
    /// Made by a map clause.
    Counted,
    /// A `declare target` variable of an image.
    Declared,
    /// Made by omp_target_associate_ptr.
    Associated
  };

  /// Returns the device address for \p Host, which may lie outside the range.
  char *translate(const char *Host) const { return Device + (Host - Begin); }
  bool isReferenced() const {
    return Kind != Counted || Dynamic.Count || Held.Count;
  }
  bool isPacked() const { return Storage && Storage->IsPack; }
  bool isOnHost() const { return Storage && Storage->IsOnHost; }
  bool isReserved() const { return Storage && Storage->IsReserved; }
  std::string describe() const;

  /// The device address of `Begin`.
  char *Device = nullptr;
  /// The start of the array or struct that this range is a part of.
  char *Base = nullptr;
  /// One of Clauses::Names, a symbol's name, or null.
  const char *Name = nullptr;
  KindTy Kind = Counted;
  /// Whether MappingTable::Attached may have pointers that lie in this range.
  bool HasAttachedPointers = false;
  /// Whether waiting pointers may point into this range.
  bool HasWaitingPointers = false;
  /// Whether the user was told that another image has a copy of this variable.
  bool WarnedOfDuplicate = false;
  Block *Storage = nullptr;

  struct References {
    uint64_t Count = 0;
    /// The last construct that changed the count. A construct counts once,
    /// however many of its items lie in the mapping.
    uint64_t ChangedBy = 0;
  };
  References Dynamic;
  /// The references of `ompx_hold`, which `delete` leaves alone.
  References Held;
  /// The construct that made the mapping, or 0 once another has referred to it.
  uint64_t ExclusiveTo = 0;
  /// The index of the last copy that a TransferPlan planned for this mapping.
  /// It is only a hint, because it may come from another plan.
  size_t LastCopy = 0;
};

/// The mappings of one device, which never overlap, and what is known about the
/// pointers in them. `Mutex` also guards each Mapping and Block.
class MappingTable {
public:
  InlineMutex Mutex;
  /// Checks that the mutex is held, where the analysis cannot see that because
  /// the caller names the table differently.
  void assertLocked() ASSERT_CAPABILITY(Mutex) {
    assert(isHeld(Mutex) && "the mapping table must be locked");
  }

  /// Returns the first mapping that overlaps \p Host, or null.
  Mapping *find(Range Host) REQUIRES(Mutex) {
    auto Next = Hint = Mappings.upper_bound(Host.Begin);
    return Next != Mappings.end() && Next->second.Begin < Host.End
               ? &Next->second
               : nullptr;
  }
  /// Returns the mapping that \p Pointer points into. Failing that, returns a
  /// mapping of a part of the array or struct that it points to, or null.
  Mapping *match(char *Pointer) REQUIRES(Mutex);
  /// \p Host must not be empty, and must not overlap any mapping.
  Mapping &insert(Range Host, Mapping::KindTy Kind = Mapping::Counted)
      REQUIRES(Mutex);
  /// Also forgets the pointers in \p Removed, and the waiting pointers into it.
  void erase(Mapping &Removed) REQUIRES(Mutex);
  /// Whether the program has mapped anything besides its images' variables.
  bool hasOwnMappings() const REQUIRES(Mutex) {
    return Mappings.size() > NumDeclared;
  }
  void print(int Device) const REQUIRES(Mutex);

  /// Numbers a new entry to or exit from a construct. Numbers begin at 1.
  uint64_t beginConstruct() REQUIRES(Mutex) { return ++Constructs; }
  uint64_t getCurrentConstruct() const REQUIRES(Mutex) { return Constructs; }

  // A construct claims the host ranges that it copies, until the copies are
  // complete. Other constructs wait before they use a claimed range.

  /// \p Ranges must stay alive and unchanged until removeClaim().
  void addClaim(RangeSet &Ranges) REQUIRES(Mutex) { Claims.push_back(&Ranges); }
  void removeClaim(RangeSet &Ranges) REQUIRES(Mutex);
  bool hasClaims() const REQUIRES(Mutex) { return !Claims.empty(); }
  bool isClaimed(Range Host) REQUIRES(Mutex);
  /// Counts a new mapping in a reserved block. Like a claim, it makes other
  /// constructs wait, until it is erased.
  void addReservation() REQUIRES(Mutex) { ++NumReserved; }
  bool hasReservations() const REQUIRES(Mutex) { return NumReserved; }
  /// Unlocks the table until some claim or reservation may have been removed.
  void waitForClaims() REQUIRES(Mutex);
  /// Whether any construct has ever had to wait for a claim.
  bool hasHadWaiters() const { return HasHadWaiters; }

  // A waiting pointer is not mapped itself, but was the base of a mapped list
  // item. It is attached to that item if its own storage is mapped later.

  /// The pointer at \p Address waits for as long as \p Target is mapped.
  void addWaitingPointer(char *Address, Mapping &Target) REQUIRES(Mutex);
  bool hasWaitingPointers() const REQUIRES(Mutex) { return !Waiting.empty(); }
  bool isWaitingPointer(char *Address) const REQUIRES(Mutex) {
    return Waiting.contains(Address);
  }
  /// Visits the waiting pointers in \p Host whose values have not changed.
  void
  forEachWaitingPointer(Range Host,
                        llvm::function_ref<void(char *, Mapping &Target)> Visit)
      REQUIRES(Mutex);

  /// Forgets the searches that a new mapping of \p Host may make out of date.
  void forgetSearches(Range Host) REQUIRES(Mutex) {
    if (!Searches.empty())
      std::erase_if(Searches, [&](const auto &Entry) {
        return Entry.second.Pointers.overlaps(Host) ||
               Entry.second.Values.overlaps(Host);
      });
  }
  /// Forgets what is known about the device's values of the pointers in
  /// \p Host, which is about to be overwritten or unmapped.
  void forgetDevicePointers(Range Host) REQUIRES(Mutex) {
    if (!Diverged.empty())
      Diverged.erase(Diverged.lower_bound(Host.Begin),
                     Diverged.lower_bound(Host.End));
    if (!Searches.empty())
      std::erase_if(Searches, [&](const auto &Entry) {
        return Entry.second.Pointers.overlaps(Host);
      });
  }

  /// The attached pointers, by their host addresses.
  std::map<char *, Attachment> Attached GUARDED_BY(Mutex);
  /// The pointers that regions follow, but that the program has set to another
  /// value on the device than on the host. Maps a pointer's host address to its
  /// value on the host.
  std::map<char *, char *> Diverged GUARDED_BY(Mutex);
  /// A search for pointers to attach that has read many of them. The next
  /// launch need not repeat it, unless the storage that is noted here changes.
  struct Search {
    /// Where the pointers lie, and where they point to.
    RangeSet Pointers, Values;
  };
  /// The key is an edge of a pointer graph, and the address that it has led to.
  /// PointerSearch keeps the number of entries small.
  std::map<std::pair<const void *, char *>, Search> Searches GUARDED_BY(Mutex);
  /// The edges of pointer graphs that have caused a warning.
  std::set<const void *> Warned GUARDED_BY(Mutex);

private:
  /// The key is a mapping's end, so that one search finds the only mapping that
  /// can contain an address.
  using MapTy = std::map<char *, Mapping>;
  MapTy Mappings GUARDED_BY(Mutex);
  /// Where the last search ended. The next insertion or erasure tends to be
  /// there too.
  MapTy::iterator Hint GUARDED_BY(Mutex) = Mappings.end();
  /// A few nodes of erased mappings, so that a region that runs again need not
  /// call malloc for each of its maps.
  SmallVector<MapTy::node_type, 0> SpareNodes GUARDED_BY(Mutex);
  size_t NumDeclared GUARDED_BY(Mutex) = 0;
  uint64_t Constructs GUARDED_BY(Mutex) = 0;

  struct WaitingPointer {
    char *Value;
    Mapping *Target;
  };
  std::map<char *, WaitingPointer> Waiting GUARDED_BY(Mutex);
  std::set<std::pair<Mapping *, char *>> WaitingByTarget GUARDED_BY(Mutex);

  /// Has one entry for each thread whose copies are running.
  SmallVector<RangeSet *> Claims GUARDED_BY(Mutex);
  ConditionVariable ClaimRemoved;
  size_t NumReserved GUARDED_BY(Mutex) = 0;
  size_t NumWaiters GUARDED_BY(Mutex) = 0;
  std::atomic<bool> HasHadWaiters = false;
};

} // namespace omptarget

#endif
