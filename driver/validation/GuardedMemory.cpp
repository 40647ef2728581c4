//===- GuardedMemory.cpp - Memory in strict mode --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "GuardedMemory.h"

#include "Entry.h"
#include "Kernel.h"

#include "llvm/Support/Errno.h"

#include <csignal>
#include <deque>
#include <set>
#include <sys/mman.h>

using namespace llvm;

namespace zep::strict {
namespace {

constexpr uint8_t Junk = 0xa5, Poison = 0xdd;
/// Only this much at each end of a block is written, as more would make the
/// system back all of a huge one.
constexpr size_t ScribbledEnd = 8 << 20;
/// They also keep a pointer to the end out of the next allocation.
constexpr size_t GuardBytes = 64;
constexpr size_t QuarantineBytes = 64 << 20, QuarantineBlocks = 1024;

struct Region {
  Device *Home = nullptr;
  size_t Size = 0;
  /// The offsets between which it is accessible.
  size_t OpenFrom = 0, OpenTo = 0;
  bool Freed = false, Variables = false;
};

struct SharedRegion {
  size_t Size = 0;
  const char *HeldBy = nullptr; ///< The call that appended its user.
};

struct State {
  std::mutex Mutex;
  std::map<uint8_t *, Region> Regions;
  std::vector<uint8_t *> Opened;
  size_t Users = 0;
  Device *LastLauncher = nullptr;
  /// The starts of ranges, by the device that they are resident on.
  std::map<const Device *, std::set<const void *>> Resident;
  std::map<uint8_t *, SharedRegion> SharedRegions;
  std::vector<uint8_t *> Held;

  std::mutex QuarantineMutex;
  std::deque<Allocation> Freed;
  size_t FreedBytes = 0;
  AddressMap Quarantine, Oversized;

  struct sigaction NextHandler{};
};

State &state() {
  static auto *const Instance = new State;
  return *Instance;
}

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

void letGo(uint8_t *Start, SharedRegion &Pages) {
  consumeError(protect(Start, Pages.Size, PROT_READ | PROT_WRITE));
  Pages.HeldBy = nullptr;
}

/// Names the rule behind a fault in guarded pages, and returns whether the
/// program can go on.
bool explainFault(const void *Address) {
  State &Shared = state();
  // The wait has an end, since the fault may be the lock's holder's.
  std::unique_lock Lock(Shared.Mutex, std::defer_lock);
  for (int Tries = 0; !Lock.try_lock(); ++Tries) {
    if (Tries == 2000)
      return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  if (auto *Found = findRegion(Shared.SharedRegions, Address)) {
    if (Found->second.HeldBy)
      warn("M11",
           "the host touched shared memory at " + describe(Address) +
               " before a wait covered the command",
           Found->second.HeldBy);
    letGo(Found->first, Found->second);
    return true;
  }
  auto *Found = findRegion(Shared.Regions, Address);
  if (!Found)
    return false;
  const Region &Pages = Found->second;
  bool InKernel = Pages.Home->Hardware.isInKernel();
  const char *Call = InKernel ? "zeCommandListAppendLaunchKernel" : "no call";
  std::string What = (InKernel ? "a kernel touched " : "the host touched ") +
                     describe(Address);
  if (Pages.Freed)
    report("M5", Call, What + ", which has been freed");
  else if (!InKernel)
    report("M2", Call,
           What + ", which is device memory or a module's variable");
  else if (!Shared.LastLauncher->canAccess(*Pages.Home))
    report("M9", Call, What + ", which is another device's");
  else if (!Pages.Home->contains(*Shared.LastLauncher))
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
  const struct sigaction &Next = state().NextHandler;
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
    sigaction(SIGSEGV, &Handler, &state().NextHandler);
  });
}

Error open(uint8_t *Start, Region &Pages, size_t From, size_t To) {
  if (Pages.Freed || (Pages.OpenFrom <= From && To <= Pages.OpenTo))
    return Error::success();
  if (Pages.OpenTo) {
    From = std::min(From, Pages.OpenFrom);
    To = std::max(To, Pages.OpenTo);
  } else {
    state().Opened.push_back(Start);
  }
  Pages.OpenFrom = alignDown(From, pageSize());
  Pages.OpenTo = std::min<size_t>(alignTo(To, pageSize()), Pages.Size);
  return protect(Start + Pages.OpenFrom, Pages.OpenTo - Pages.OpenFrom,
                 PROT_READ | PROT_WRITE);
}

void close(uint8_t *Start, Region &Pages) {
  // Pages that stay open only weaken the check.
  consumeError(protect(Start + Pages.OpenFrom, Pages.OpenTo - Pages.OpenFrom,
                       PROT_NONE));
  Pages.OpenFrom = Pages.OpenTo = 0;
}

bool isGuarded(const Allocation &Block) {
  return Block.Kind == backend::MemoryKind::Device &&
         Block.Home->Facts.UsesHostMemory;
}

bool canBeHeld(const Allocation &Block) {
  return Block.Kind == backend::MemoryKind::Shared &&
         Block.Home->Facts.UsesHostMemory;
}

Error guardPages(Device &Home, MutableArrayRef<uint8_t> Pages, bool Variables) {
  installHandler();
  std::lock_guard Lock(state().Mutex);
  state().Regions[Pages.data()] = {
      .Home = &Home, .Size = Pages.size(), .Variables = Variables};
  return protect(Pages.data(), Pages.size(), PROT_NONE);
}

/// The caller has the lock. \p Home is null unless it is device memory.
bool isResident(const uint8_t *Start, size_t Size, const Device *Home,
                ze_kernel_indirect_access_flags_t Flag,
                const op::Launch &Launch, ArrayRef<Command::Access> Pointers) {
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
  return any_of(state().Resident, IsExplicit) ||
         any_of(Pointers, [&](auto Range) { return IsInside(Range.Start); });
}

void evict(std::set<const void *> &Starts, Command::Access Range) {
  Starts.erase(Starts.lower_bound(Range.Start),
               Starts.lower_bound(static_cast<const uint8_t *>(Range.Start) +
                                  Range.Size));
}

void evictEverywhere(Command::Access Range) {
  for (std::set<const void *> &Starts : make_second_range(state().Resident))
    evict(Starts, Range);
}

Error checkGuardBytes(const Allocation &Block) {
  std::array<uint8_t, GuardBytes> Seen;
  Seen.fill(Junk);
  const uint8_t *End = Block.Start + Block.Size;
  // What cannot be read, as on a lost device, is taken to be whole.
  if (isGuarded(Block)) {
    std::lock_guard Lock(state().Mutex);
    if (!errorToBool(open(Block.Start, state().Regions[Block.Start], Block.Size,
                          Block.Size + GuardBytes)))
      std::memcpy(Seen.data(), End, GuardBytes);
  } else if (Block.Kind != backend::MemoryKind::Device) {
    std::memcpy(Seen.data(), End, GuardBytes);
  } else {
    consumeError(Block.Home->runNow([&](backend::Stream &Stream) {
      return Stream.copy(Seen.data(), End, GuardBytes);
    }));
  }
  if (count(Seen, Junk) == GuardBytes)
    return Error::success();
  return violation("M12", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                   "memory past the " + Twine(Block.Size) + " bytes at " +
                       describe(Block.Start) + " was written");
}

Error scribble(const Allocation &Block, uint8_t Value) {
  size_t Whole = Block.Size + GuardBytes, Size = std::min(Whole, ScribbledEnd);
  SmallVector<uint8_t *, 2> Ends{Block.Start};
  if (Size < Whole)
    Ends.push_back(Block.Start + Whole - Size);
  for (uint8_t *Start : Ends) {
    if (Block.Kind != backend::MemoryKind::Device || isGuarded(Block))
      std::memset(Start, Value, Size);
    else if (Error Err = Block.Home->runNow([&](backend::Stream &Stream) {
               return Stream.fill(Start, Value, Size);
             }))
      return Err;
  }
  return Error::success();
}

Error giveBack(const Allocation &Old) {
  if (isGuarded(Old))
    unguard({Old.Start, Old.PaddedSize});
  return Old.Home->Hardware.release(Old.Kind, Old.Start, Old.PaddedSize,
                                    Old.Alignment);
}

Error trimQuarantine(size_t Bytes) {
  State &Shared = state();
  std::lock_guard Lock(Shared.QuarantineMutex);
  while (Shared.FreedBytes > Bytes || Shared.Freed.size() > QuarantineBlocks) {
    Allocation Oldest = Shared.Freed.front();
    Shared.Freed.pop_front();
    Shared.FreedBytes -= Oldest.PaddedSize;
    Shared.Quarantine.erase(Oldest.Start);
    if (Error Err = giveBack(Oldest))
      return Err;
  }
  return Error::success();
}

Error quarantineBlock(const Allocation &Old) {
  State &Shared = state();
  if (Old.PaddedSize > QuarantineBytes)
    return giveBack(Old);
  if (isGuarded(Old)) {
    std::lock_guard Lock(Shared.Mutex);
    Region &Pages = Shared.Regions[Old.Start];
    close(Old.Start, Pages);
    Pages.Freed = true;
  } else {
    // This fails only on a lost device, whose memory can still be freed.
    consumeError(scribble(Old, Poison));
  }
  {
    std::lock_guard Lock(Shared.QuarantineMutex);
    Shared.Freed.push_back(Old);
    Shared.FreedBytes += Old.PaddedSize;
    Shared.Quarantine.insert(Old);
  }
  return trimQuarantine(QuarantineBytes);
}

} // namespace

Expected<void *> allocate(Allocation &New) {
  New.PaddedSize = New.Size + GuardBytes;
  if (isGuarded(New) || canBeHeld(New)) {
    New.PaddedSize = alignTo(New.PaddedSize, pageSize());
    New.Alignment = std::max(New.Alignment, pageSize());
  }
  auto Attempt = [&] {
    return New.Home->Hardware.allocate(New.Kind, New.PaddedSize, New.Alignment);
  };
  Expected<void *> Start = Attempt();
  if (!Start) {
    consumeError(joinErrors(Start.takeError(), trimQuarantine(0)));
    Start = Attempt();
    if (!Start)
      return Start;
  }
  New.Start = static_cast<uint8_t *>(*Start);
  Error Err = scribble(New, Junk);
  if (!Err && isGuarded(New))
    Err =
        guardPages(*New.Home, {New.Start, New.PaddedSize}, /*Variables=*/false);
  if (Err)
    return joinErrors(giveBack(New), std::move(Err));
  if (canBeHeld(New)) {
    std::lock_guard Lock(state().Mutex);
    state().SharedRegions[New.Start] = {New.PaddedSize};
  }
  if (New.Size > New.Home->MaxAllocation)
    state().Oversized.insert(New);
  return Start;
}

Error release(const Allocation &Old) {
  State &Shared = state();
  Shared.Oversized.erase(Old.Start);
  {
    std::lock_guard Lock(Shared.Mutex);
    evictEverywhere({Old.Start, Old.Size});
    if (canBeHeld(Old))
      letGo(Old.Start, Shared.SharedRegions.extract(Old.Start).mapped());
  }
  Error Overrun = checkGuardBytes(Old);
  return joinErrors(quarantineBlock(Old), std::move(Overrun));
}

const AddressMap &quarantine() { return state().Quarantine; }
const AddressMap &oversized() { return state().Oversized; }

Error guard(Device &Home, MutableArrayRef<uint8_t> Pages, bool Variables) {
  if (Pages.empty())
    return Error::success();
  return guardPages(Home, Pages, Variables);
}

void unguard(MutableArrayRef<uint8_t> Pages) {
  std::lock_guard Lock(state().Mutex);
  evictEverywhere({Pages.data(), Pages.size()});
  if (state().Regions.erase(Pages.data()))
    consumeError(protect(Pages.data(), Pages.size(), PROT_READ | PROT_WRITE));
}

void setResident(const Device &On, Command::Access Range, bool Resident) {
  std::lock_guard Lock(state().Mutex);
  if (Resident)
    state().Resident[&On].insert(Range.Start);
  else
    evict(state().Resident[&On], Range);
}

bool isResident(const Allocation &Memory, const op::Launch &Launch,
                ArrayRef<Command::Access> Pointers) {
  std::lock_guard Lock(state().Mutex);
  return Memory.From == Allocation::Variable ||
         isResident(Memory.Start, Memory.Size,
                    Memory.Kind == backend::MemoryKind::Device ? Memory.Home
                                                               : nullptr,
                    Memory.indirectFlag(), Launch, Pointers);
}

void holdSharedMemory(const Command &Work) {
  State &Shared = state();
  std::lock_guard Lock(Shared.Mutex);
  if (Shared.SharedRegions.empty() || Work.as<op::Hint>())
    return;
  installHandler();
  for (Command::Access Range : Work.accesses())
    if (auto *Found = findRegion(Shared.SharedRegions, Range.Start);
        Found && !Found->second.HeldBy &&
        !errorToBool(protect(Found->first, Found->second.Size, PROT_NONE))) {
      Found->second.HeldBy = CurrentCall;
      Shared.Held.push_back(Found->first);
    }
}

Error openMemory(Device &Dev, const Command &Work) {
  State &Shared = state();
  std::lock_guard Lock(Shared.Mutex);
  ++Shared.Users;
  for (uint8_t *Start : std::exchange(Shared.Held, {}))
    if (auto *Found = findRegion(Shared.SharedRegions, Start))
      letGo(Found->first, Found->second);
  if (const auto *Launch = Work.as<op::Launch>()) {
    Shared.LastLauncher = &Dev;
    SmallVector<Command::Access> Pointers = Work.accesses();
    for (auto &[Start, Pages] : Shared.Regions)
      if (Pages.OpenTo - Pages.OpenFrom < Pages.Size &&
          Dev.canAccess(*Pages.Home) &&
          (Pages.Variables || isResident(Start, Pages.Size - 1, Pages.Home,
                                         ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE,
                                         *Launch, Pointers)))
        if (Error Err = open(Start, Pages, 0, Pages.Size))
          return Err;
    return Error::success();
  }
  for (Command::Access Range : Work.accesses())
    if (auto *Found = findRegion(state().Regions, Range.Start)) {
      size_t From = static_cast<const uint8_t *>(Range.Start) - Found->first;
      if (Error Err =
              open(Found->first, Found->second, From, From + Range.Size))
        return Err;
    }
  return Error::success();
}

void closeMemory() {
  State &Shared = state();
  std::lock_guard Lock(Shared.Mutex);
  if (--Shared.Users)
    return;
  for (uint8_t *Start : Shared.Opened)
    if (auto Found = Shared.Regions.find(Start); Found != Shared.Regions.end())
      close(Start, Found->second);
  Shared.Opened.clear();
}

Error withAccess(const Allocation &Block, function_ref<Error()> Work) {
  Error Err =
      openMemory(*Block.Home, {op::Fill{Block.Start, Block.PaddedSize}});
  if (!Err)
    Err = Work();
  closeMemory();
  return Err;
}

} // namespace zep::strict
