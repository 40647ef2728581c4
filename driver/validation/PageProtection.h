//===- PageProtection.h - Keeps memory from who may not use it --*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Where device memory is the process's own, strict mode keeps its pages
// inaccessible unless a running command may use them. A handler of SIGSEGV
// names the rule that a forbidden access breaks. All functions are thread-safe.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_VALIDATION_PAGEPROTECTION_H
#define ZEP_VALIDATION_PAGEPROTECTION_H

#include "Command.h"

namespace zep::strict {

/// Makes \p Pages of \p Dev inaccessible, except to the commands that may use
/// them. Every kernel may use pages that \p AreVariables of a module.
Error protectPages(Device &Dev, llvm::MutableArrayRef<uint8_t> Pages,
                   bool AreVariables);
/// Keeps the protected pages at \p Start closed even to commands.
void markPagesFreed(uint8_t *Start);
/// Makes \p Pages accessible, if they were protected, and forgets that they
/// were resident.
void unprotectPages(llvm::MutableArrayRef<uint8_t> Pages);

/// Lets watchSharedMemory close the whole \p Pages of a shared allocation.
void addSharedPages(llvm::MutableArrayRef<uint8_t> Pages);
void removeSharedPages(uint8_t *Start);
/// Has a warning printed if the host touches a shared allocation that \p Work
/// names before any command runs. No command may be running now.
void watchSharedMemory(const Command &Work);

/// Records that the client has made \p Range resident on \p On, or has evicted
/// it.
void setResident(const Device &On, Command::Access Range, bool Resident);
void evictEverywhere(Command::Access Range);
/// Whether a GPU's driver would make \p Memory resident for \p Launch, whose
/// pointer arguments are \p Pointers.
bool isResident(const Allocation &Memory, const op::Launch &Launch,
                llvm::ArrayRef<Command::Access> Pointers);

/// Opens the pages that \p Work may use. closeMemory must follow, even if this
/// fails. Pages are closed again once no command needs any of them.
Error openMemory(Device &Dev, const Command &Work);
void closeMemory();

/// Keeps all pages of \p Block open while \p Work runs.
Error withAccess(const Allocation &Block, llvm::function_ref<Error()> Work);
/// Reads protected memory of \p Block, from \p Offset on, for strict mode
/// itself.
Error readProtected(const Allocation &Block, size_t Offset,
                    llvm::MutableArrayRef<uint8_t> Out);

} // namespace zep::strict

#endif
