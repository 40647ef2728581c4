//===- GuardedMemory.h - Memory in strict mode ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// New memory holds junk, and has guard bytes. Freed memory is poisoned and kept
// from reuse for a while. Where device memory is the process's own, its pages
// are inaccessible unless a running command may use them. Thread-safe.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_VALIDATION_GUARDEDMEMORY_H
#define ZEP_VALIDATION_GUARDEDMEMORY_H

#include "Command.h"
#include "Memory.h"

namespace zep::strict {

/// In place of the back end's calls. Pads the request in \p New.
Expected<void *> allocate(Allocation &New);
Error release(const Allocation &Old);

/// Allocations that are freed, and not yet given back to the back end.
const AddressMap &quarantine();

/// Live allocations above their device's maxMemAllocSize.
const AddressMap &oversized();

/// Keeps the host from \p Pages, which may be empty. Kernels can always reach
/// \p Variables.
Error guard(Device &Home, llvm::MutableArrayRef<uint8_t> Pages,
            bool Variables = true);
void unguard(llvm::MutableArrayRef<uint8_t> Pages);

/// As zeContextMakeMemoryResident and zeContextEvictMemory.
void setResident(const Device &On, Command::Access Range, bool Resident);

/// Whether hardware would make \p Memory resident for \p Launch, whose pointer
/// arguments are \p Pointers.
bool isResident(const Allocation &Memory, const op::Launch &Launch,
                llvm::ArrayRef<Command::Access> Pointers);

/// Warns if the host touches the shared allocations that \p Work names, until
/// any command runs. None may be running.
void holdSharedMemory(const Command &Work);

/// Lets \p Work at its memory. Each call, even one that fails, is paired with
/// closeMemory; pages close when no command is left that needs any.
Error openMemory(Device &Dev, const Command &Work);
void closeMemory();

/// Keeps all of \p Block's pages open during \p Work.
Error withAccess(const Allocation &Block, llvm::function_ref<Error()> Work);

} // namespace zep::strict

#endif
