//===- GuardedAllocator.h - Allocations that reveal mistakes ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// New memory holds junk, and is followed by guard bytes. Freed memory is
// poisoned, and stays in a quarantine for a while, so that a use after the free
// is recognised. All functions are thread-safe.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_VALIDATION_GUARDEDALLOCATOR_H
#define ZEP_VALIDATION_GUARDEDALLOCATOR_H

#include "AddressMap.h"

namespace zep::strict {

/// Allocates with the back end, and pads the request in \p New.
Expected<void *> allocateGuarded(Allocation &New);
/// Frees a result of allocateGuarded. Fails if its guard bytes were written.
Error releaseGuarded(const Allocation &Old);

/// Fills the start of \p Memory, which the host can access, with junk.
void fillWithJunk(llvm::MutableArrayRef<uint8_t> Memory);

/// Returns the allocations that are freed, but not yet given back to the back
/// end.
const AddressMap &quarantine();

/// Returns the live allocations above their device's maxMemAllocSize.
const AddressMap &oversized();

} // namespace zep::strict

#endif
