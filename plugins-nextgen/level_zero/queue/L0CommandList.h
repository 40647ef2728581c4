//===- L0CommandList.h - Appending to a command list ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0COMMANDLIST_H
#define OFFLOAD_L0COMMANDLIST_H

#include "L0DeviceCore.h"

namespace offload {

/// Appends commands to a command list of the driver. L0Queue derives from it
/// for an immediate list, and L0Batch for a regular one. Not thread-safe.
class L0CommandList : public StreamTy {
public:
  /// Appends one command. Its parameters are the event that the command must
  /// signal and the event that it must wait for. Either may be null.
  using AppendFn =
      llvm::function_ref<Error(ze_event_handle_t, ze_event_handle_t *)>;

  ze_command_list_handle_t get() const { return List; }
  /// Appends one command behind all earlier ones. \p Append is as in AppendFn.
  template <typename Fn> Error append(Fn Append) {
    return NeedsEvents ? appendWithEvents(Append) : Append(nullptr, nullptr);
  }

  Error launch(GenericKernelTy &Kernel, const Launch &What) override;
  Error copy(void *To, const void *From, size_t Size) override {
    return copy(To, From, Size, /*IsIdle=*/false);
  }
  Error copyWhileIdle(void *To, const void *From, size_t Size) override {
    return copy(To, From, Size, /*IsIdle=*/true);
  }
  Error copyRect(const RectCopy &Rect) override;
  Error fill(void *To, StringRef Pattern, size_t Size) override;

protected:
  explicit L0CommandList(L0Context &Context) : Context(Context) {}

  /// Whether \p Result says that a driver does not take a flag of a new list.
  static bool refusesFlag(ze_result_t Result);

  /// Takes the place of a plain append while NeedsEvents is set.
  virtual Error appendWithEvents(AppendFn Append) {
    return Append(nullptr, nullptr);
  }
  /// Returns an event that a copy behind unfinished commands must name as a
  /// dependency, or null.
  virtual Expected<ze_event_handle_t> getCopyGuard() { return nullptr; }

  L0Context &Context;
  L0Handle<ze_command_list_handle_t> List;
  bool NeedsEvents = false;

private:
  Error copy(void *To, const void *From, size_t Size, bool IsIdle);
  /// Copies a box whose slices are a whole number of rows apart.
  Error copyRegion(RectCopy Rect);

  /// See L0Kernel::append().
  unsigned KernelInstance = 0;
};

} // namespace offload

#endif
