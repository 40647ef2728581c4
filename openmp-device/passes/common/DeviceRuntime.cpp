//===- DeviceRuntime.cpp - What passes know of the runtime ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DeviceRuntime.h"

using namespace llvm;

namespace offload::link {

CallInst *callRuntime(IRBuilderBase &B, const Twine &Name,
                      ArrayRef<Value *> Arguments) {
  Function *Callee = B.GetInsertBlock()->getModule()->getFunction(Name.str());
  if (!Callee)
    reportFatalUsageError("the device runtime lacks " + Name +
                          "; it does not belong to this link step");
  CallInst *Call = B.CreateCall(Callee, Arguments);
  Call->setCallingConv(Callee->getCallingConv());
  return Call;
}

} // namespace offload::link
