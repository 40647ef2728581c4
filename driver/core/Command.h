//===- Command.h - One entry of a command list ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_COMMAND_H
#define ZEP_CORE_COMMAND_H

#include "Event.h"

#include <variant>

namespace zep {

struct Allocation;
class Batch;

namespace op {
/// Only waits and signals.
struct Nothing {};
/// Comes after all earlier commands, also in a list that is not in order.
struct Barrier {};
struct Reset {
  Event *Subject;
};
struct Copy {
  void *To;
  const void *From;
  size_t Size;
  const Context *SourceOwner; ///< Null for the list's own.
};
struct CopyRect {
  backend::RectCopy Rect;
  bool ToImage = false;
};
/// The pattern is in Command::Bytes.
struct Fill {
  void *To;
  size_t Size;
};
/// The arguments are in Command::Bytes.
struct Launch {
  backend::Launch with(llvm::ArrayRef<uint8_t> Arguments) const;

  Kernel *Source;
  backend::Dim3 GroupCount, GroupSize, GlobalOffset;
  uint32_t DynamicLocalSize;
  ze_kernel_indirect_access_flags_t Indirect;
  bool IsCooperative = false;
};
/// A prefetch or advice, for shared memory.
struct Hint {
  backend::Hint What;
  const void *Start;
  size_t Size;
  Device *Subject;
};
/// Writes the times of Subject or, without one, the device's clock.
struct WriteTime {
  void *To;
  Event *Subject;
};
struct RunBatch {
  Batch *Work;
};
} // namespace op

/// Refuses a copy whose boxes overlap.
Error checkApart(const backend::RectCopy &Rect);

/// Refers to its caller's memory, so that making one allocates nothing.
struct Command {
  using Operation =
      std::variant<op::Nothing, op::Barrier, op::Reset, op::Copy, op::CopyRect,
                   op::Fill, op::Launch, op::Hint, op::WriteTime, op::RunBatch>;

  template <typename T> const T *as() const { return std::get_if<T>(&Op); }

  /// Whether it has anything for a stream to do.
  bool hasWork() const {
    return !as<op::Nothing>() && !as<op::Barrier>() && !as<op::Reset>();
  }

  /// Submits the operation, without its waits and its signal.
  Error run(Device &Dev, backend::Stream &Stream) const;

  Error checkCounterEvents() const;

  /// Memory that the command names. A kernel's argument has no size; of a
  /// command that writes, the first is what it writes.
  struct Access {
    const void *Start;
    size_t Size;
  };
  llvm::SmallVector<Access> accesses() const;

  Operation Op;
  llvm::ArrayRef<uint8_t> Bytes;
  llvm::ArrayRef<ze_event_handle_t> Waits;
  Event *Signal = nullptr;
  /// Whether it must finish before the next one starts.
  bool InOrder = false;
  /// The regular list that it comes from, if any.
  Object *List = nullptr;
  /// The images and samplers that it uses, and any number of nulls.
  llvm::ArrayRef<Ref<Object>> Resources;
};

/// A command that keeps alive all that it refers to, except device memory.
class StoredCommand : public Command {
public:
  explicit StoredCommand(const Command &Original);
  StoredCommand(const StoredCommand &Other);
  StoredCommand(StoredCommand &&) = default;

  bool mayUse(const Allocation &Memory) const;
  llvm::ArrayRef<Ref<Object>> objects() const { return Objects; }

private:
  std::vector<uint8_t> OwnBytes;
  std::vector<ze_event_handle_t> OwnWaits;
  std::vector<Ref<Object>> OwnResources, Objects;
  uint64_t FirstLaterAllocation;
};

} // namespace zep

#endif
