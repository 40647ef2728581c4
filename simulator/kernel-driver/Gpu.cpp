//===- Gpu.cpp - The thread that runs all engines -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "kernel-driver/Gpu.h"
#include "common/Settings.h"
#include "kernel-driver/HostFaults.h"

#include "llvm/Support/Threading.h"

#include <cfenv>
#include <csignal>
#include <sys/prctl.h>
#include <thread>

using namespace std::chrono;

namespace offload::simulator {

nanoseconds getPollInterval(nanoseconds Waited) {
  return std::clamp<nanoseconds>(Waited / 4, 10us, 1ms);
}

Gpu::Gpu() : Tiles(getPart().Tiles) {}

std::unique_lock<std::mutex> Gpu::lock() {
  ++Contenders;
  std::unique_lock Lock(Mutex);
  if (!--Contenders)
    Contenders.notify_one();
  return Lock;
}

uint32_t Gpu::addQueue(unsigned Tile,
                       const std::shared_ptr<AddressSpace> &Space) {
  if (!LastQueue) {
    catchHostFaults();
    // The new thread inherits the mask, and leaves signals to the program's.
    sigset_t All, Old;
    sigfillset(&All);
    sigdelset(&All, SIGSEGV);
    pthread_sigmask(SIG_SETMASK, &All, &Old);
    std::thread(&Gpu::runEngines, this).detach();
    pthread_sigmask(SIG_SETMASK, &Old, nullptr);
  }
  ++LastQueue;
  Queues.try_emplace(LastQueue, LastQueue, Space, Tiles[Tile]);
  return LastQueue;
}

Streamer *Gpu::findQueue(uint32_t Id) {
  auto Found = Queues.find(Id);
  return Found == Queues.end() ? nullptr : &Found->second;
}

void Gpu::runEngines() {
  llvm::set_thread_name("simulated-gpu");
  reportHostFaults();
  // The program's rounding mode and its flushing of denormals are not the
  // GPU's.
  std::fesetenv(FE_DFL_ENV);
  prctl(PR_SET_TIMERSLACK, 1000);

  std::unique_lock Lock(Mutex);
  for (auto LastMove = steady_clock::now();;) {
    bool HasMoved = false, HasWork = false;
    for (Streamer &Queue : llvm::make_second_range(Queues)) {
      HasMoved |= Queue.advance();
      HasWork |= Queue.hasWork();
      if (Queue.isBanned())
        HasFaulted = true;
    }
    if (HasMoved)
      LastMove = steady_clock::now();
    else if (HasWork) // The host releases a semaphore by a plain store.
      Work.wait_for(Lock, getPollInterval(steady_clock::now() - LastMove));
    else
      Work.wait(Lock);

    // A mutex is not fair, and would go straight back to this thread.
    if (unsigned Waiting = Contenders) {
      Lock.unlock();
      Contenders.wait(Waiting);
      Lock.lock();
    }
  }
}

} // namespace offload::simulator
