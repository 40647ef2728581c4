//===- L0Queue.h - An immediate command list --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0QUEUE_H
#define OFFLOAD_L0QUEUE_H

#include "L0Event.h"

#include <deque>

namespace offload {

class L0Device;

/// The stream under a Level Zero device's queue: one immediate list on the
/// compute engine. Where the driver cannot keep a list in order, each command
/// signals an event that the next one waits for.
class L0Queue final : public StreamTy {
public:
  static Expected<std::unique_ptr<StreamTy>> create(L0Device &Device);
  ~L0Queue() override;

  Error launch(GenericKernelTy &Kernel, const Launch &What) override;
  Error copy(void *To, const void *From, size_t Size) override;
  Error copyRect(const RectCopy &Rect) override;
  Error fill(void *To, StringRef Pattern, size_t Size) override;
  Expected<std::shared_ptr<SignalTy>> signal() override;
  Error wait(SignalTy &Signal) override;
  Expected<bool> poll(bool Block) override;
  Expected<void *> share() override;

private:
  explicit L0Queue(L0Device &Device);

  template <typename AppendFn> Error append(AppendFn Append);
  Error trimChain();
  /// Keeps what others append to an unordered list apart from our commands.
  Error separate();

  L0Device &Device;
  L0Context &Context;
  bool InOrder = false;
  bool Shared = false;
  /// The events of the commands that may be unfinished, oldest first.
  std::deque<std::shared_ptr<L0Event>> Chain;
  L0Handle<ze_command_list_handle_t> List;
};

} // namespace offload

#endif
