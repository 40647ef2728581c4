//===- Tasks.cpp - Runs each task at once, from the stack -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Callers.h"
#include "DeviceRuntime.h"
#include "OpenMPPasses.h"
#include "RuntimeHooks.h"

using namespace llvm;

namespace offload::link {
namespace {

/// A task's entry function passes its body a function that finds the private
/// variables. Inlining the body makes the call of that function direct.
void inlineTaskBody(Function &Entry) {
  for (Instruction &I : instructions(Entry))
    if (calleeOf(&I) && any_of(cast<CallInst>(I).args(), [](Value *Argument) {
          return isa<Function>(Argument->stripPointerCasts());
        })) {
      inlineCall(*cast<CallInst>(&I));
      return promoteLocals(Entry);
    }
}

/// Moves the task of \p Allocation to the stack, which is safe because a task
/// finishes before its creator goes on. Replaces the calls that start the task
/// by inlined hooks. Returns the task's entry function.
Function *expandTask(CallInst *Allocation) {
  enum { Flags = 2, TaskSize, SharedSize, EntryPoint };
  auto SizeAt = [&](unsigned Index) {
    return alignTo(
        cast<ConstantInt>(Allocation->getArgOperand(Index))->getZExtValue(), 8);
  };
  IRBuilder<> B(Allocation);
  auto Reserve = [&](uint64_t Size) {
    AllocaInst *Memory = allocateBytes(B, omphooks::TaskHeaderSize + Size);
    Memory->setAlignment(Align(omphooks::TaskHeaderSize));
    return Memory;
  };
  Value *Size = B.getInt64(SizeAt(TaskSize));
  Function *Entry = cast<Function>(
      Allocation->getArgOperand(EntryPoint)->stripPointerCasts());
  CallInst *Task = callHook(B, "new_task",
                            {Reserve(SizeAt(TaskSize) + SizeAt(SharedSize)),
                             Allocation->getArgOperand(Flags), Size});
  Allocation->replaceAllUsesWith(Task);
  Allocation->eraseFromParent();

  for (User *U : to_vector(Task->users())) {
    auto *Call = dyn_cast<CallInst>(U);
    if (!Call)
      continue;
    B.SetInsertPoint(Call);
    CallInst *Hook;
    bool HasStrict = isCallTo(Call, "__kmpc_taskloop_5");
    if (isCallTo(Call, "__kmpc_omp_task") ||
        isCallTo(Call, "__kmpc_omp_task_with_deps")) {
      Hook = callHook(B, "run_task", {Task, Entry});
    } else if (isCallTo(Call, "__kmpc_omp_task_complete_if0")) {
      Hook = callHook(B, "finish_task", {Task, Entry});
    } else if (HasStrict || isCallTo(Call, "__kmpc_taskloop")) {
      enum { Lower = 4, Upper, Clause = 8, ClauseValue, Strict };
      Hook = callHook(
          B, "run_taskloop",
          {Task, Entry, Reserve(cast<ConstantInt>(Size)->getZExtValue()), Size,
           Call->getArgOperand(Lower), Call->getArgOperand(Upper),
           Call->getArgOperand(Clause), Call->getArgOperand(ClauseValue),
           HasStrict ? Call->getArgOperand(Strict) : B.getInt32(0),
           Call->getArgOperand(Call->arg_size() - 1)});
    } else {
      continue;
    }
    if (!Call->use_empty())
      Call->replaceAllUsesWith(Constant::getNullValue(Call->getType()));
    Call->eraseFromParent();
    inlineCall(*Hook);
  }
  return Entry;
}

} // namespace

void expandTasks(Module &M) {
  FunctionSet Entries;
  for (CallInst *Call : callsOf(M, "__kmpc_omp_task_alloc"))
    Entries.insert(expandTask(Call));
  for (Function *Entry : Entries)
    inlineTaskBody(*Entry);
  // No later pass needs the hooks for tasks, which call through pointers.
  for (Function &F : make_early_inc_range(M))
    if (isHook(F) && F.getName().contains("_task") && F.use_empty())
      F.eraseFromParent();
}

} // namespace offload::link
