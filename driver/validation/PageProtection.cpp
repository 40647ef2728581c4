//===- PageProtection.cpp - Keeps memory from who may not use it ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "PageProtection.h"

#include "Arguments.h"
#include "Report.h"

#include "llvm/Support/Errno.h"

#include <csignal>
#include <set>
#include <sys/mman.h>

using namespace llvm;

namespace zep::strict {
namespace {

/// The protected pages of one allocation, or of one module's variables.
struct Region {
  Device *Dev = nullptr;
  size_t Size = 0;
  /// The offsets between which the region is accessible.
  size_t OpenFrom = 0, OpenTo = 0;
  bool Freed = false, AreVariables = false;
};

/// The pages of one shared allocation.
struct SharedRegion {
  size_t Size = 0;
  /// While the pages are closed, the call that appended the command which uses
  /// them.
  const char *WatchedFor = nullptr;
};

/// A mutex that knows whether the calling thread holds it, so that the signal
/// handler does not wait for its own thread.
class CAPABILITY("mutex") PageTableMutex {
public:
  void lock() ACQUIRE() {
    Inner.lock();
    IsHeldByCaller = true;
  }
  void unlock() RELEASE() {
    IsHeldByCaller = false;
    Inner.unlock();
  }

  static inline thread_local bool IsHeldByCaller = false;

private:
  std::mutex Inner;
};

PageTableMutex PagesMutex;

struct PageTable {
  std::map<uint8_t *, Region> Regions;
  /// The starts of the regions that have open pages.
  std::vector<uint8_t *> Opened;
  /// The calls of openMemory that closeMemory has not yet followed.
  size_t Users = 0;
  Device *LastLauncher = nullptr;
  /// For each device, the starts of the ranges that the client made resident.
  std::map<const Device *, std::set<const void *>> Resident;
  std::map<uint8_t *, SharedRegion> SharedRegions;
  /// The starts of the shared regions that are closed.
  std::vector<uint8_t *> Watched;
};

PageTable &pageTable() REQUIRES(PagesMutex) {
  static auto *const Instance = new PageTable;
  return *Instance;
}

/// The handler of SIGSEGV that ours replaced.
struct sigaction NextHandler;

/// Returns the entry of \p Regions that contains \p Address, or null.
template <typename T>
std::pair<uint8_t *const, T> *findRegion(std::map<uint8_t *, T> &Regions,
                                         const void *Address) {
  auto *Byte = static_cast<uint8_t *>(const_cast<void *>(Address));
  auto Next = Regions.upper_bound(Byte);
  if (Next == Regions.begin())
    return nullptr;
  auto &Found = *std::prev(Next);
  return Byte < Found.first + Found.second.Size ? &Found : nullptr;
}

Error protect(uint8_t *Start, size_t Size, int Access) {
  if (mprotect(Start, Size, Access) == 0)
    return Error::success();
  return makeError(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY,
                   "strict mode cannot protect device memory: " +
                       sys::StrError());
}

void stopWatching(uint8_t *Start, SharedRegion &Pages) {
  consumeError(protect(Start, Pages.Size, PROT_READ | PROT_WRITE));
  Pages.WatchedFor = nullptr;
}

/// Reports the rule that an access to \p Address breaks, if the page is one of
/// ours. Returns whether the program can continue.
bool explainFault(const void *Address) {
  if (PageTableMutex::IsHeldByCaller)
    return false;
  offload::ScopedLock Lock(PagesMutex);
  PageTable &Shared = pageTable();
  if (auto *Found = findRegion(Shared.SharedRegions, Address)) {
    if (Found->second.WatchedFor)
      warn("M11",
           "the host touched shared memory at " + formatAddress(Address) +
               " before a wait covered the command",
           Found->second.WatchedFor);
    stopWatching(Found->first, Found->second);
    return true;
  }
  auto *Found = findRegion(Shared.Regions, Address);
  if (!Found)
    return false;
  const Region &Pages = Found->second;
  bool InKernel = Pages.Dev->Hardware.isInKernel();
  const char *Call = InKernel ? "zeCommandListAppendLaunchKernel" : "no call";
  std::string What = (InKernel ? "a kernel touched " : "the host touched ") +
                     formatAddress(Address);
  if (Pages.Freed)
    report("M5", Call, What + ", which has been freed");
  else if (!InKernel)
    report("M2", Call,
           What + ", which is device memory or a module's variable");
  else if (!Shared.LastLauncher->canAccess(*Pages.Dev))
    report("M9", Call, What + ", which is another device's");
  else if (!Pages.Dev->contains(*Shared.LastLauncher))
    report("M1", Call,
           What + ", which is a peer's and needs explicit residency");
  else
    report("M1", Call,
           What +
               ", which needs an indirect-access flag or explicit residency");
  return false;
}

void handleFault(int Signal, siginfo_t *Info, void *Machine) {
  if (explainFault(Info->si_addr))
    return;
  const struct sigaction &Next = NextHandler;
  if (Next.sa_flags & SA_SIGINFO)
    return Next.sa_sigaction(Signal, Info, Machine);
  if (Next.sa_handler != SIG_DFL && Next.sa_handler != SIG_IGN)
    return Next.sa_handler(Signal);
  std::signal(Signal, SIG_DFL);
  std::raise(Signal);
}

void installHandler() {
  static std::once_flag Installed;
  std::call_once(Installed, [] {
    struct sigaction Handler{};
    Handler.sa_sigaction = handleFault;
    Handler.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    sigaction(SIGSEGV, &Handler, &NextHandler);
  });
}

/// Widens the accessible part of a region to include the offsets \p From to
/// \p To.
Error openPages(uint8_t *Start, Region &Pages, size_t From, size_t To)
    REQUIRES(PagesMutex) {
  if (Pages.Freed || (Pages.OpenFrom <= From && To <= Pages.OpenTo))
    return Error::success();
  if (Pages.OpenTo) {
    From = std::min(From, Pages.OpenFrom);
    To = std::max(To, Pages.OpenTo);
  } else {
    pageTable().Opened.push_back(Start);
  }
  Pages.OpenFrom = alignDown(From, pageSize());
  Pages.OpenTo = std::min<size_t>(alignTo(To, pageSize()), Pages.Size);
  return protect(Start + Pages.OpenFrom, Pages.OpenTo - Pages.OpenFrom,
                 PROT_READ | PROT_WRITE);
}

void closePages(uint8_t *Start, Region &Pages) {
  // If this fails, the pages stay open, which only weakens the check.
  consumeError(protect(Start + Pages.OpenFrom, Pages.OpenTo - Pages.OpenFrom,
                       PROT_NONE));
  Pages.OpenFrom = Pages.OpenTo = 0;
}

/// Whether a range is resident for \p Launch. \p Flag is the indirect-access
/// flag for its kind of memory. \p Home is its device, or null unless it is
/// device memory.
bool isRangeResident(const uint8_t *Start, size_t Size, const Device *Home,
                     ze_kernel_indirect_access_flags_t Flag,
                     const op::Launch &Launch,
                     ArrayRef<Command::Access> Pointers) REQUIRES(PagesMutex) {
  const Kernel &Source = *Launch.Source;
  if ((!Home || Home->contains(Source.Dev)) &&
      (Launch.Indirect & Flag || Source.ForcesResidency ||
       (Source.Dev.Part && Source.Dev.Part->PagesOnDemand)))
    return true;
  auto IsInside = [&](const void *Address) {
    return uintptr_t(Address) - uintptr_t(Start) <= Size;
  };
  auto IsExplicit = [&](const auto &Entry) {
    const auto &[On, Starts] = Entry;
    auto First = Starts.lower_bound(Start);
    return On->contains(Source.Dev) && First != Starts.end() &&
           IsInside(*First);
  };
  return any_of(pageTable().Resident, IsExplicit) ||
         any_of(Pointers, [&](auto Range) { return IsInside(Range.Start); });
}

void evict(std::set<const void *> &Starts, Command::Access Range) {
  Starts.erase(Starts.lower_bound(Range.Start),
               Starts.lower_bound(static_cast<const uint8_t *>(Range.Start) +
                                  Range.Size));
}

} // namespace

Error protectPages(Device &Dev, MutableArrayRef<uint8_t> Pages,
                   bool AreVariables) {
  if (Pages.empty())
    return Error::success();
  assert(uintptr_t(Pages.data()) % pageSize() == 0 &&
         "a region starts with a page");
  installHandler();
  offload::ScopedLock Lock(PagesMutex);
  pageTable().Regions[Pages.data()] = {
      .Dev = &Dev, .Size = Pages.size(), .AreVariables = AreVariables};
  return protect(Pages.data(), Pages.size(), PROT_NONE);
}

void markPagesFreed(uint8_t *Start) {
  offload::ScopedLock Lock(PagesMutex);
  assert(pageTable().Regions.contains(Start) && "the pages are protected");
  Region &Pages = pageTable().Regions[Start];
  closePages(Start, Pages);
  Pages.Freed = true;
}

void unprotectPages(MutableArrayRef<uint8_t> Pages) {
  evictEverywhere({Pages.data(), Pages.size()});
  offload::ScopedLock Lock(PagesMutex);
  if (pageTable().Regions.erase(Pages.data()))
    consumeError(protect(Pages.data(), Pages.size(), PROT_READ | PROT_WRITE));
}

void addSharedPages(MutableArrayRef<uint8_t> Pages) {
  offload::ScopedLock Lock(PagesMutex);
  pageTable().SharedRegions[Pages.data()] = {Pages.size()};
}

void removeSharedPages(uint8_t *Start) {
  offload::ScopedLock Lock(PagesMutex);
  auto Entry = pageTable().SharedRegions.extract(Start);
  assert(Entry && "the pages were added");
  stopWatching(Start, Entry.mapped());
}

void evictEverywhere(Command::Access Range) {
  offload::ScopedLock Lock(PagesMutex);
  for (std::set<const void *> &Starts : make_second_range(pageTable().Resident))
    evict(Starts, Range);
}

Error readProtected(const Allocation &Block, size_t Offset,
                    MutableArrayRef<uint8_t> Out) {
  offload::ScopedLock Lock(PagesMutex);
  if (Error Err = openPages(Block.Start, pageTable().Regions[Block.Start],
                            Offset, Offset + Out.size()))
    return Err;
  std::memcpy(Out.data(), Block.Start + Offset, Out.size());
  return Error::success();
}

void setResident(const Device &On, Command::Access Range, bool Resident) {
  offload::ScopedLock Lock(PagesMutex);
  if (Resident)
    pageTable().Resident[&On].insert(Range.Start);
  else
    evict(pageTable().Resident[&On], Range);
}

bool isResident(const Allocation &Memory, const op::Launch &Launch,
                ArrayRef<Command::Access> Pointers) {
  offload::ScopedLock Lock(PagesMutex);
  return Memory.Origin == Allocation::Variable ||
         isRangeResident(Memory.Start, Memory.Size,
                         Memory.Kind == backend::MemoryKind::Device ? Memory.Dev
                                                                    : nullptr,
                         Memory.indirectFlag(), Launch, Pointers);
}

void watchSharedMemory(const Command &Work) {
  offload::ScopedLock Lock(PagesMutex);
  PageTable &Shared = pageTable();
  if (Shared.SharedRegions.empty() || Work.as<op::Hint>())
    return;
  installHandler();
  for (Command::Access Range : Work.accesses())
    if (auto *Found = findRegion(Shared.SharedRegions, Range.Start);
        Found && !Found->second.WatchedFor &&
        !errorToBool(protect(Found->first, Found->second.Size, PROT_NONE))) {
      Found->second.WatchedFor = CurrentCall;
      Shared.Watched.push_back(Found->first);
    }
}

Error openMemory(Device &Dev, const Command &Work) {
  offload::ScopedLock Lock(PagesMutex);
  PageTable &Shared = pageTable();
  ++Shared.Users;
  for (uint8_t *Start : std::exchange(Shared.Watched, {}))
    if (auto *Found = findRegion(Shared.SharedRegions, Start))
      stopWatching(Found->first, Found->second);
  if (const auto *Launch = Work.as<op::Launch>()) {
    Shared.LastLauncher = &Dev;
    SmallVector<Command::Access> Pointers = Work.accesses();
    for (auto &[Start, Pages] : Shared.Regions)
      if (Pages.OpenTo - Pages.OpenFrom < Pages.Size &&
          Dev.canAccess(*Pages.Dev) &&
          (Pages.AreVariables ||
           isRangeResident(Start, Pages.Size - 1, Pages.Dev,
                           ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE, *Launch,
                           Pointers)))
        if (Error Err = openPages(Start, Pages, 0, Pages.Size))
          return Err;
    return Error::success();
  }
  for (Command::Access Range : Work.accesses())
    if (auto *Found = findRegion(pageTable().Regions, Range.Start)) {
      size_t From = static_cast<const uint8_t *>(Range.Start) - Found->first;
      if (Error Err =
              openPages(Found->first, Found->second, From, From + Range.Size))
        return Err;
    }
  return Error::success();
}

void closeMemory() {
  offload::ScopedLock Lock(PagesMutex);
  PageTable &Shared = pageTable();
  assert(Shared.Users && "each closeMemory follows an openMemory");
  if (--Shared.Users)
    return;
  for (uint8_t *Start : Shared.Opened)
    if (auto Found = Shared.Regions.find(Start); Found != Shared.Regions.end())
      closePages(Start, Found->second);
  Shared.Opened.clear();
}

Error withAccess(const Allocation &Block, function_ref<Error()> Work) {
  Error Err = openMemory(*Block.Dev, {op::Fill{Block.Start, Block.PaddedSize}});
  if (!Err)
    Err = Work();
  closeMemory();
  return Err;
}

} // namespace zep::strict
