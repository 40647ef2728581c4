//===- Errors.cpp - Ends a kernel, and tells the host why -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Errors.h"

#include "DeviceABI.h"

using namespace omprt;
using ompabi::DeviceReport;

extern "C" {
[[gnu::visibility("protected")]] uint64_t __omp_rtl_report;
}

namespace {

/// Elects the thread that writes the message. Each failing thread adds 2, and
/// the first one also adds 1 once its message is complete. The counter is not
/// in the report, because host memory may lack atomics.
uint32_t Failures;

DeviceReport &report() {
  return *reinterpret_cast<DeviceReport *>(__omp_rtl_report);
}

/// Writes the report's message, and cuts off what does not fit.
class Writer {
public:
  INLINE void put(char C) {
    if (Length + 1 < sizeof(DeviceReport::Message))
      static_cast<volatile char *>(report().Message)[Length++] = C;
  }
  INLINE void putText(const char *Text) {
    while (*Text)
      put(*Text++);
  }
  INLINE void putNumber(uint64_t Number) {
    uint64_t Unit = 1;
    while (Number / Unit >= 10)
      Unit *= 10;
    for (; Unit; Unit /= 10)
      put(char('0' + Number / Unit % 10));
  }

private:
  uint32_t Length = 0;
};

} // namespace

[[gnu::noinline]] void omprt::failWith(const char *Format, uint64_t A,
                                       uint64_t B, uint64_t C, uint64_t D,
                                       const char *Prefix) {
  if (OnDevice::add(Failures, 2) == 0) {
    Writer Out;
    Out.putText(Prefix);
    for (; *Format; ++Format) {
      if (*Format != '%') {
        Out.put(*Format);
        continue;
      }
      Format += Format[1] == 'z' ? 2 : 1;
      if (*Format == 's')
        Out.putText(reinterpret_cast<const char *>(A));
      else
        Out.putNumber(A);
      A = B;
      B = C;
      C = D;
    }
    WithHost::store<Release>(report().Failed, 1);
    WithHost::fence<Sequential>();
    OnDevice::add(Failures, 1);
  }
  // A trap may stop all threads, so wait for the message first. The wait is
  // bounded, because the writing thread may be unable to run meanwhile.
  for (uint32_t Try = 0; Try < 1 << 16; ++Try)
    if (OnDevice::add(Failures, 2) & 1)
      break;
  __builtin_trap();
}

void omprt::reportHeapExhausted() {
  WithHost::store(report().HeapExhausted, 1);
}

void omprt::reportThreadsWanted(uint32_t Threads) {
  WithHost::store(report().ThreadsWanted, Threads);
}

extern "C" {

[[noreturn]] void __assert_fail(const char *Condition, const char *File,
                                unsigned Line, const char *Function) {
  fail("%s:%u: %s: Assertion `%s' failed", File, Line, Function, Condition);
}

[[noreturn]] void abort() { fail("abort was called"); }

[[noreturn]] void __omp_trap() { fail("__builtin_trap was called"); }

[[noreturn]] void exit(int) { fail("exit was called, which a device cannot"); }

[[noreturn]] void __omp_bad_indirect_call(bool IsVirtual) {
  if (IsVirtual)
    fail("a virtual call on an object whose class is not on the device. If the "
         "host made the object, map it with its most derived type, in the same "
         "program or shared library, and define "
         "all virtual functions of that class under 'declare target'");
  fail("a call through a pointer that is no device function of that type; a "
       "host function needs 'declare target indirect'");
}

void __kmpc_error(void *, int32_t Severity, const char *Message) {
  constexpr int32_t Warning = 1;
  if (!Message)
    Message = "no message";
  if (Severity != Warning)
    fail("error directive: %s", Message);
  printf("OpenMP warning: %s\n", Message);
}

} // extern "C"
