//===- MappingTable.h - Which host storage is on a device -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_MAPPING_MAPPINGTABLE_H
#define OFFLOAD_LIBOMPTARGET_MAPPING_MAPPINGTABLE_H

#include "Attachment.h"
#include "CallSite.h"
#include "OffloadDevice.h"
#include "RangeSet.h"

#include "llvm/Support/Allocator.h"
#include "llvm/Support/RecyclingAllocator.h"

#include <condition_variable>
#include <map>
#include <memory_resource>
#include <set>

namespace omptarget {

class TransferPlan;

/// Device memory for one large mapping, or for the small ones that a construct
/// makes. It belongs to the table, and goes when its last user does.
struct Block {
  Buffer Memory;
  /// For small ones, and so within Settings::MaxPackSize.
  bool IsPack;
  size_t Users = 0;
};

/// A range of host memory, and its counterpart.
struct Mapping : Range {
  enum KindTy : uint8_t {
    Counted,
    /// These two have an infinite reference count, and own no storage.
    Declared,
    Associated
  };

  char *translate(const char *Host) const { return Device + (Host - Begin); }
  bool isReferenced() const {
    return Kind != Counted || Dynamic.Count || Held.Count;
  }
  bool isPacked() const { return Storage && Storage->IsPack; }
  std::string describe() const;

  /// Where `Begin` is on the device.
  char *Device = nullptr;
  /// The start of the array or struct that this is a part of.
  char *Base = nullptr;
  const char *Name = nullptr;
  KindTy Kind = Counted;
  bool HasAttachedPointers = false;
  bool HasWaitingPointers = false;
  /// Another image has its own copy of the same variable.
  bool WarnedOfDuplicate = false;
  Block *Storage = nullptr;

  // A construct counts once, however many of its items are in this storage.
  struct References {
    uint64_t Count = 0;
    uint64_t ChangedBy = 0;
  };
  References Dynamic;
  /// Those of `ompx_hold`, which `delete` leaves alone.
  References Held;
  /// The construct that made it, until another refers to it.
  uint64_t ExclusiveTo = 0;
  /// A hint for TransferPlan: its last copy of this storage.
  size_t LastCopy = 0;
};

/// The mappings of one device, which never overlap. Whoever uses the table or
/// one of its mappings holds the mutex.
class MappingTable {
public:
  /// The first mapping that overlaps \p Host, which is not empty.
  Mapping *find(Range Host);
  /// The mapping that \p Pointer points into, or else one of a part of the
  /// array or struct that it points to.
  Mapping *match(char *Pointer);
  Mapping &insert(Range Host);
  void erase(Mapping &Removed);
  Block &addBlock(Buffer Memory, bool IsPack);
  /// Gives the last user the memory, to free without the mutex.
  Buffer leaveBlock(Block &Used);
  /// Those that the program has made, not its images.
  bool hasOwnMappings() const;
  void print(int Device) const;

  /// A number that no other construct has.
  uint64_t beginConstruct() { return ++Constructs; }

  /// Notes that the pointer at \p Address, which is not mapped, was the base of
  /// a list item in \p Target. The note lasts as long as that mapping.
  void addWaitingPointer(char *Address, Mapping &Target);
  bool hasWaitingPointers() const { return !Waiting.empty(); }
  bool isWaitingPointer(char *Address) const {
    return Waiting.contains(Address);
  }
  /// Visits those in \p Host that still have the value that they had then.
  void forEachWaitingPointer(
      Range Host, llvm::function_ref<void(char *, Mapping &Target)> Visit);

  /// Drops the `Searches` that a new mapping of \p Host may outdate.
  void forgetSearches(Range Host) {
    std::erase_if(Searches, [&](const auto &Entry) {
      return Entry.second.Pointers.overlaps(Host) ||
             Entry.second.Values.overlaps(Host);
    });
  }
  bool knowsDevicePointers() const {
    return !Diverged.empty() || !Searches.empty();
  }
  /// Drops what is known of the device's pointers in \p Host.
  void forgetDivergence(Range Host) {
    Diverged.erase(Diverged.lower_bound(Host.Begin),
                   Diverged.lower_bound(Host.End));
    std::erase_if(Searches, [&](const auto &Entry) {
      return Entry.second.Pointers.overlaps(Host);
    });
  }

  std::mutex Mutex;
  /// By the pointers' host addresses.
  std::map<char *, Attachment> Attached;
  /// The pointers that regions follow, but to which the program has given
  /// another value on the device than on the host; with the host's value.
  std::map<char *, char *> Diverged;
  /// Many pointers that a region has had attached. The next launch need not
  /// search them again, until the storage that is noted here changes.
  struct Search {
    /// Where the pointers lie, and where they point to.
    RangeSet Pointers, Values;
  };
  /// By the edge of a pointer graph, and the address that it has led to.
  std::map<std::pair<const void *, char *>, Search> Searches;
  /// The edges of pointer graphs that have caused a warning.
  std::set<const void *> Warned;

private:
  friend class TransferPlan;

  /// The standard's pool takes 300 instructions to lend a node and get it back.
  class NodePool final : public std::pmr::memory_resource {
    struct Node {
      void *Links[4], *Key;
      Mapping Value;
    };
    void *do_allocate(size_t Size, size_t) override;
    void do_deallocate(void *Removed, size_t, size_t) override;
    bool do_is_equal(const memory_resource &Other) const noexcept override {
      return this == &Other;
    }

    llvm::RecyclingAllocator<llvm::BumpPtrAllocator, Node> Recycled;
  };

  NodePool Nodes;
  /// By their ends, so that one search finds the candidate for an address.
  std::pmr::map<char *, Mapping> Mappings{&Nodes};
  /// Where the last search ended, which is where the next insertion tends to
  /// be.
  decltype(Mappings)::iterator Hint = Mappings.end();
  uint64_t Constructs = 0;

  struct WaitingPointer {
    char *Value;
    Mapping *Target;
  };
  std::map<char *, WaitingPointer> Waiting;
  std::set<std::pair<Mapping *, char *>> WaitingByTarget;

  SmallVector<TransferPlan *> ActivePlans;
  std::condition_variable PlanFinished;
  std::atomic<bool> HasHadWaiters = false;
};

} // namespace omptarget

#endif
