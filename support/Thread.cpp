//===- Thread.cpp - Threads of the runtime's own --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "support/Thread.h"

#include "support/Environment.h"
#include "support/Mutex.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fstream>
#include <sys/stat.h>
#include <vector>

using namespace llvm;

namespace offload {

/// Whether the user has asked an OpenMP runtime to bind its threads.
static bool isOpenMPBinding() {
  return any_of(ArrayRef{"OMP_PROC_BIND", "OMP_PLACES", "KMP_AFFINITY",
                         "GOMP_CPU_AFFINITY"},
                [](const char *Name) {
                  StringRef Value = env::read(Name);
                  return !Value.empty() && !Value.equals_insensitive("false");
                });
}

/// Adds the CPUs of libgomp's places. That library binds the first thread in
/// its constructor, which may run before ours.
static void addGNUPlaces(CPUSet &CPUs) {
  void *GNU = dlopen("libgomp.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (!GNU)
    return;
  // Asking LLVM's runtime, which may have the same name, would bind the thread.
  auto *CountCPUs =
      reinterpret_cast<int (*)(int)>(dlsym(GNU, "omp_get_place_num_procs"));
  auto *ListCPUs = reinterpret_cast<void (*)(int, int *)>(
      dlsym(GNU, "omp_get_place_proc_ids"));
  if (CountCPUs && ListCPUs && !dlsym(GNU, "__kmpc_fork_call"))
    for (int Place = 0; CountCPUs(Place) > 0; ++Place) {
      std::vector<int> Members(CountCPUs(Place));
      ListCPUs(Place, Members.data());
      for (int CPU : Members)
        CPUs.add(CPU);
    }
  dlclose(GNU);
}

/// Linux does not record the affinity with which a process started, so it is
/// saved when this library is loaded.
static const CPUSet CPUsAtLoad = [] {
  CPUSet CPUs = CPUSet::ofThread();
  if (isOpenMPBinding())
    addGNUPlaces(CPUs);
  return CPUs;
}();

/// Whether \p CPUs looks like one thread's place and not the process's share.
static bool isBinding(const CPUSet &CPUs) {
  // The two hardware threads of one core count as two CPUs.
  auto HasSMT = [] {
    static const bool Active =
        std::ifstream("/sys/devices/system/cpu/smt/active").get() == '1';
    return Active;
  };
  return CPUs.count() <= 1 || (CPUs.count() == 2 && HasSMT()) ||
         isOpenMPBinding();
}

CPUSet CPUSet::ofThread(pid_t Thread) {
  CPUSet CPUs;
  sched_getaffinity(Thread, sizeof(Bits), CPUs.Bits);
  return CPUs;
}

CPUSet CPUSet::ofProcess() {
  CPUSet CPUs = ofThread();
  if (!isBinding(CPUs))
    return CPUs;
  // The other threads know more if a bound thread has loaded this library.
  if (DIR *Threads = opendir("/proc/self/task")) {
    while (const dirent *Entry = readdir(Threads))
      if (pid_t Thread = 0; !StringRef(Entry->d_name).getAsInteger(10, Thread))
        CPUs.add(ofThread(Thread));
    closedir(Threads);
  }
  if (isBinding(CPUs))
    CPUs.add(CPUsAtLoad);
  return CPUs;
}

/// Like CPUSet::ofProcess, for a calling thread that has the CPUs \p Own. A
/// bound thread asks the other threads again only if their number has changed.
static CPUSet recallProcessCPUs(const CPUSet &Own) {
  if (!isBinding(Own))
    return Own;
  // Thread-local storage of this size would keep dlopen from loading us.
  static constinit struct {
    InlineMutex Mutex;
    nlink_t Links GUARDED_BY(Mutex) = 0;
    CPUSet Own GUARDED_BY(Mutex), All GUARDED_BY(Mutex);
  } Last;
  // The folder has a link for each thread. A fork may leave the mutex locked.
  struct stat Threads{};
  if (stat("/proc/self/task", &Threads) != 0 || !Last.Mutex.tryLock())
    return CPUSet::ofProcess();
  ScopedLock Lock(Last.Mutex, std::adopt_lock);
  if (Threads.st_nlink != Last.Links || Own != Last.Own) {
    Last.Links = Threads.st_nlink;
    Last.Own = Own;
    Last.All = CPUSet::ofProcess();
  }
  return Last.All;
}

ThreadStartScope::ThreadStartScope() {
  sigset_t Asynchronous;
  sigfillset(&Asynchronous);
  // A fault whose signal is blocked ends the process without any handler, and
  // drivers, debuggers and crash reporters have handlers for faults.
  for (int Fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS})
    sigdelset(&Asynchronous, Fault);
  pthread_sigmask(SIG_BLOCK, &Asynchronous, &OldSignals);

  CPUSet All = recallProcessCPUs(OldCPUs);
  IsWidened = All.count() > OldCPUs.count();
  if (IsWidened)
    All.applyToThisThread();
}

ThreadStartScope::~ThreadStartScope() {
  if (IsWidened)
    OldCPUs.applyToThisThread();
  pthread_sigmask(SIG_SETMASK, &OldSignals, nullptr);
}

std::thread startThread(std::function<void()> Body) {
  ThreadStartScope Scope;
  return std::thread(std::move(Body));
}

} // namespace offload
