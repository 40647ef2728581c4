//===- Cxx.cpp - What C++ code leaves to its libraries --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Errors.h"
#include "Heap.h"
#include "State.h"

using namespace omprt;

namespace std {

enum class align_val_t : size_t {};
struct nothrow_t {};
extern const nothrow_t nothrow;
const nothrow_t nothrow;

} // namespace std

#define ALLOCATION_FUNCTIONS(New, Delete)                                      \
  void *operator New(size_t Size) { return heap::allocate("new", Size); }      \
  void *operator New(size_t Size, std::align_val_t Alignment) {                \
    return heap::allocate("new", Size, size_t(Alignment));                     \
  }                                                                            \
  void *operator New(size_t Size, const std::nothrow_t &) noexcept {           \
    return heap::allocateOrWarn(Size);                                         \
  }                                                                            \
  void *operator New(size_t Size, std::align_val_t Alignment,                  \
                     const std::nothrow_t &) noexcept {                        \
    return heap::allocateOrWarn(Size, size_t(Alignment));                      \
  }                                                                            \
  void operator Delete(void *Memory) noexcept { heap::release(Memory); }       \
  void operator Delete(void *Memory, size_t) noexcept {                        \
    heap::release(Memory);                                                     \
  }                                                                            \
  void operator Delete(void *Memory, std::align_val_t) noexcept {              \
    heap::release(Memory);                                                     \
  }                                                                            \
  void operator Delete(void *Memory, size_t, std::align_val_t) noexcept {      \
    heap::release(Memory);                                                     \
  }
ALLOCATION_FUNCTIONS(new, delete)
ALLOCATION_FUNCTIONS(new[], delete[])

namespace {

/// The guard of a static local variable. clang's code tests the first byte
/// before it calls the runtime.
struct Guard {
  uint32_t Done;
  uint32_t Claimed;
};

} // namespace

extern "C" {

ENTRY int __cxa_guard_acquire(Guard *G) {
  if (OnDevice::replace(G->Claimed, 0, 1))
    return 1;
  while (!OnDevice::load<Acquire>(G->Done))
    yield();
  return 0;
}

void __cxa_guard_release(Guard *G) { OnDevice::store<Release>(G->Done, 1); }

/// Static local variables are not destroyed: their memory goes with the image.
int __cxa_atexit(void (*)(void *), void *, void *) { return 0; }
int atexit(void (*)()) { return 0; }
char __dso_handle;

[[noreturn]] void __cxa_pure_virtual() {
  fail("a pure virtual function was called");
}
[[noreturn]] void __cxa_deleted_virtual() {
  fail("a deleted virtual function was called");
}

} // extern "C"
