//===- CommandQueue.cpp - Runs regular lists ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CommandQueue.h"

#include "Arguments.h"
#include "CommandList.h"
#include "Hooks.h"

using namespace llvm;
using namespace zep;

static Error checkExecutable(const Submitter &Queue, const CommandList &List) {
  if (List.isImmediate())
    return makeError(ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE,
                     "an immediate list cannot be executed");
  if (!List.Closed)
    return violation("L5", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "the list is not closed");
  if (&List.Owner != &Queue.Owner)
    return violation("M10", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "the list and the queue are of different contexts");
  if (&List.Dev != &Queue.Dev || &List.Group != &Queue.Group)
    return violation("L4", ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE,
                     "the list is for another device or queue group");
  // An object or an allocation may have been destroyed since it was recorded.
  if (Hooks *Active = hooks())
    for (const StoredCommand &Recorded : List.Recorded)
      if (Error Err = Active->checkCommand(List, Recorded))
        return Err;
  return Error::success();
}

Error zep::executeLists(Submitter &Queue,
                        ArrayRef<ze_command_list_handle_t> Lists,
                        const Command &First, const Command &Last) {
  if (Lists.empty())
    return makeError(ZE_RESULT_ERROR_INVALID_SIZE, "there are no lists");
  for (ze_command_list_handle_t List : Lists)
    if (Error Err = checkExecutable(Queue, unwrap(List)))
      return Err;
  if (!First.Waits.empty())
    if (Error Err = Queue.submit(First))
      return Err;
  for (ze_command_list_handle_t Handle : Lists) {
    CommandList &List = unwrap(Handle);
    if (List.Recorded.empty())
      continue;
    if (Error Err = Queue.submit({op::Barrier()}))
      return Err;
    ArrayRef<StoredCommand> Commands = List.Recorded;
    if (Queue.engine().acceptsBatches())
      Commands = List.Batches.select(List.Dev, Commands);
    for (Command Next : Commands) {
      Next.List = &List;
      if (Error Err = Queue.submit(Next))
        return Err;
    }
  }
  if (Last.Signal || Last.InOrder)
    if (Error Err = Queue.submit(Last))
      return Err;
  return Queue.waitIfSynchronous();
}
