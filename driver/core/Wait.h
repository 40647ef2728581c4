//===- Wait.h - Timeouts, and failures that waits report --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_WAIT_H
#define ZEP_CORE_WAIT_H

#include "Backend.h"
#include "Injection.h"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

namespace zep {

/// The end of a Level Zero timeout.
class Deadline {
public:
  explicit Deadline(uint64_t Nanoseconds = UINT64_MAX) {
    // A query reads no clock. A longer time than the last would overflow it,
    // and is as good as for ever.
    if (Nanoseconds == 0)
      End = Past;
    else if (Nanoseconds < uint64_t(1) << 62)
      End = Clock::now() + std::chrono::nanoseconds(Nanoseconds);
  }

  bool isNever() const { return !End; }
  bool isQuery() const { return End == Past; }

  /// Sleeps until \p Done, and returns whether that came in time.
  template <typename Predicate>
  bool sleep(std::condition_variable &Changed,
             std::unique_lock<std::mutex> &Lock, Predicate Done) const {
    if (Done())
      return true;
    if (End && Clock::now() >= *End)
      return false;
    // Nothing announces a lost device to those who wait for the host's signal.
    if (mayInjectLoss())
      while (!Changed.wait_for(Lock, std::chrono::milliseconds(10), Done))
        if (hasInjectedLoss() || (End && Clock::now() >= *End))
          return false;
    if (End)
      return Changed.wait_until(Lock, *End, Done);
    Changed.wait(Lock, Done);
    return true;
  }

  /// Waits for a back end's object.
  template <typename T>
  Expected<bool> await(T &Subject, Error (T::*Block)(),
                       Expected<bool> (T::*BlockUntil)(backend::TimePoint),
                       Expected<bool> (T::*Poll)()) const {
    if (!End) {
      if (Error Err = (Subject.*Block)())
        return Err;
      return true;
    }
    return isQuery() ? (Subject.*Poll)() : (Subject.*BlockUntil)(*End);
  }

private:
  using Clock = std::chrono::steady_clock;
  static constexpr Clock::time_point Past{};
  std::optional<Clock::time_point> End;
};

/// The first error of work whose caller has already returned, kept for every
/// wait that covers the work.
class Failure {
public:
  void keep(Error Err) {
    llvm::handleAllErrors(
        std::move(Err),
        [&](const ResultError &Failed) { keep(Failed.Code, Failed.Text); },
        [&](const llvm::ErrorInfoBase &Other) {
          keep(ZE_RESULT_ERROR_UNKNOWN, Other.message());
        });
  }

  explicit operator bool() const { return Code != ZE_RESULT_SUCCESS; }
  Error error() const {
    return *this ? makeError(Code, Text) : Error::success();
  }

private:
  void keep(ze_result_t NewCode, const std::string &NewText) {
    if (*this)
      return;
    Code = NewCode;
    Text = NewText;
  }

  ze_result_t Code = ZE_RESULT_SUCCESS;
  std::string Text;
};

} // namespace zep

#endif
