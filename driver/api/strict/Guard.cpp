//===- Guard.cpp - Memory in strict mode ----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "api/strict/Guard.h"

#include "api/Entry.h"

#include "llvm/Support/Errno.h"

#include <csignal>
#include <deque>
#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;

namespace zep::strict {
namespace {

constexpr uint8_t Junk = 0xa5, Poison = 0xdd;
/// Only this much at each end of a block is written, as more would make the
/// system back all of a huge one.
constexpr size_t ScribbledEnd = 8 << 20;
constexpr size_t QuarantineBytes = 64 << 20, QuarantineBlocks = 1024;

struct Region {
  Device *Home = nullptr;
  size_t Size = 0;
  /// The offsets between which it is accessible.
  size_t OpenFrom = 0, OpenTo = 0;
  bool Freed = false;
};

struct State {
  std::mutex Mutex;
  std::map<uint8_t *, Region> Regions;
  std::vector<uint8_t *> Opened;
  size_t Users = 0;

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

std::pair<uint8_t *const, Region> *findRegion(const void *Address) {
  auto &Regions = state().Regions;
  auto *Byte = static_cast<uint8_t *>(const_cast<void *>(Address));
  auto Next = Regions.upper_bound(Byte);
  if (Next == Regions.begin())
    return nullptr;
  auto &Found = *std::prev(Next);
  return Byte < Found.first + Found.second.Size ? &Found : nullptr;
}

/// Names the rule behind a fault in guarded pages, and passes every fault on.
void explainFault(int Signal, siginfo_t *Info, void *Machine) {
  State &Shared = state();
  if (std::unique_lock Lock(Shared.Mutex, std::try_to_lock); Lock)
    if (auto *Found = findRegion(Info->si_addr)) {
      StringRef Text =
          Found->second.Freed
              ? "ze_portable: strict: rule M5: freed device memory was used\n"
              : "ze_portable: strict: rule M2: device memory or a module's "
                "variable was touched from outside its device\n";
      std::ignore = write(STDERR_FILENO, Text.data(), Text.size());
    }
  const struct sigaction &Next = Shared.NextHandler;
  if (Next.sa_flags & SA_SIGINFO)
    return Next.sa_sigaction(Signal, Info, Machine);
  if (Next.sa_handler != SIG_DFL && Next.sa_handler != SIG_IGN)
    return Next.sa_handler(Signal);
  std::signal(Signal, SIG_DFL);
  std::raise(Signal);
}

Error protect(uint8_t *Start, size_t Size, int Access) {
  if (mprotect(Start, Size, Access) == 0)
    return Error::success();
  return makeError(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY,
                   "strict mode cannot protect device memory: " +
                       sys::StrError());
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

Error scribble(const Allocation &Block, uint8_t Value) {
  size_t Size = std::min(Block.Size, ScribbledEnd);
  SmallVector<uint8_t *, 2> Ends{Block.Start};
  if (Size < Block.Size)
    Ends.push_back(Block.Start + Block.Size - Size);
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

} // namespace

Expected<void *> allocate(Allocation &New) {
  // The extra byte keeps a pointer to the end out of the next allocation.
  New.PaddedSize = New.Size + 1;
  if (isGuarded(New)) {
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
    Err = guard(*New.Home, {New.Start, New.PaddedSize});
  if (Err)
    return joinErrors(giveBack(New), std::move(Err));
  if (New.Size > New.Home->MaxAllocation)
    state().Oversized.insert(New);
  return Start;
}

Error release(const Allocation &Old) {
  State &Shared = state();
  Shared.Oversized.erase(Old.Start);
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

const AddressMap &quarantine() { return state().Quarantine; }
const AddressMap &oversized() { return state().Oversized; }

Error guard(Device &Home, MutableArrayRef<uint8_t> Pages) {
  if (Pages.empty())
    return Error::success();
  static std::once_flag Installed;
  std::call_once(Installed, [] {
    struct sigaction Handler{};
    Handler.sa_sigaction = explainFault;
    Handler.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    sigaction(SIGSEGV, &Handler, &state().NextHandler);
  });
  std::lock_guard Lock(state().Mutex);
  state().Regions[Pages.data()] = {&Home, Pages.size()};
  return protect(Pages.data(), Pages.size(), PROT_NONE);
}

void unguard(MutableArrayRef<uint8_t> Pages) {
  std::lock_guard Lock(state().Mutex);
  if (state().Regions.erase(Pages.data()))
    consumeError(protect(Pages.data(), Pages.size(), PROT_READ | PROT_WRITE));
}

Error openMemory(Device &Dev, const Command &Work) {
  std::lock_guard Lock(state().Mutex);
  ++state().Users;
  // A kernel may follow pointers to any memory of its device.
  if (Work.as<op::Launch>()) {
    for (auto &[Start, Pages] : state().Regions)
      if (Dev.canAccess(*Pages.Home))
        if (Error Err = open(Start, Pages, 0, Pages.Size))
          return Err;
    return Error::success();
  }
  for (Command::Access Range : Work.accesses())
    if (auto *Found = findRegion(Range.Start)) {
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

} // namespace zep::strict
