//===- ThreadSafety.h - Annotations for -Wthread-safety ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// These macros tell clang which lock protects which data, so that it can check
// each access at compile time. They work with the locks of support/Mutex.h,
// support/SpinLock.h and support/Locks.h. The locks of libstdc++ carry no
// annotations, so the analysis does not see std::mutex or std::lock_guard.
//
// See https://clang.llvm.org/docs/ThreadSafetyAnalysis.html.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_SUPPORT_THREADSAFETY_H
#define OFFLOAD_SUPPORT_THREADSAFETY_H

/// Marks a class as a lock. \p Kind is the word that warnings use for it.
#define CAPABILITY(Kind) __attribute__((capability(Kind)))
/// Marks a class whose constructor takes a lock and whose destructor frees it.
#define SCOPED_CAPABILITY __attribute__((scoped_lockable))

/// The member may only be used while \p Lock is held.
#define GUARDED_BY(Lock) __attribute__((guarded_by(Lock)))
/// What the member points to may only be used while \p Lock is held.
#define PT_GUARDED_BY(Lock) __attribute__((pt_guarded_by(Lock)))
/// A thread that holds both takes this lock before the named ones.
#define ACQUIRED_BEFORE(...) __attribute__((acquired_before(__VA_ARGS__)))

/// The caller holds the locks. The function may drop them for a while.
#define REQUIRES(...) __attribute__((requires_capability(__VA_ARGS__)))
/// The caller holds the locks, at least for reading.
#define REQUIRES_SHARED(...)                                                   \
  __attribute__((requires_shared_capability(__VA_ARGS__)))
/// The caller must not hold the locks.
#define EXCLUDES(...) __attribute__((locks_excluded(__VA_ARGS__)))

/// The function returns with the locks held.
#define ACQUIRE(...) __attribute__((acquire_capability(__VA_ARGS__)))
/// The function returns with the locks held for reading.
#define ACQUIRE_SHARED(...)                                                    \
  __attribute__((acquire_shared_capability(__VA_ARGS__)))
/// The function takes the locks if it returns the first argument.
#define TRY_ACQUIRE(...) __attribute__((try_acquire_capability(__VA_ARGS__)))
/// The function frees locks that its caller held.
#define RELEASE(...) __attribute__((release_capability(__VA_ARGS__)))
/// After a call of the function, the analysis takes the locks to be held.
#define ASSERT_CAPABILITY(...) __attribute__((assert_capability(__VA_ARGS__)))

/// The function returns a reference to \p Lock.
#define RETURN_CAPABILITY(Lock) __attribute__((lock_returned(Lock)))

/// Turns the analysis off for one function. A comment should say why.
#define NO_THREAD_SAFETY_ANALYSIS __attribute__((no_thread_safety_analysis))

#endif
