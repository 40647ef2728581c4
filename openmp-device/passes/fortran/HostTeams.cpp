//===- HostTeams.cpp - Mends teams that run on the host -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FortranIRPasses.h"
#include "IRUtils.h"

using namespace llvm;

namespace offload::link {

static bool sharesLoopAmongTeams(Function &Region) {
  return any_of(instructions(Region), [](Instruction &I) {
    return calleeOf(&I) &&
           calleeOf(&I)->getName().starts_with("__kmpc_dist_for_static_init");
  });
}

/// If the `if` clause of `distribute parallel do` is false, libomp serializes
/// the parallel region, no longer finds the teams around it, and aborts. So the
/// region is always forked, and the clause only limits it to one thread.
void forkTeamsLoops(Module &M) {
  enum { IdentArg, RegionArg = 2, ConditionArg };
  for (CallInst *Fork : callsOf(M, "__kmpc_fork_call_if")) {
    if (!sharesLoopAmongTeams(*cast<Function>(Fork->getArgOperand(RegionArg))))
      continue;
    IRBuilder<> B(Fork);
    Type *Int = B.getInt32Ty();
    Value *Ident = Fork->getArgOperand(IdentArg);
    Value *Thread = B.CreateCall(
        M.getOrInsertFunction("__kmpc_global_thread_num", Int, B.getPtrTy()),
        Ident);
    // libomp ignores a request for no threads.
    Value *Limit =
        B.CreateZExt(B.CreateIsNull(Fork->getArgOperand(ConditionArg)), Int);
    B.CreateCall(M.getOrInsertFunction("__kmpc_push_num_threads", B.getVoidTy(),
                                       B.getPtrTy(), Int, Int),
                 {Ident, Thread, Limit});
    Fork->setArgOperand(ConditionArg, B.getInt32(1));
  }
}

} // namespace offload::link
