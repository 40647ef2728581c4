//===- Command.h - One entry of a command list ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_COMMAND_H
#define ZEP_CORE_COMMAND_H

#include "Event.h"
#include "Kernel.h"

#include <variant>

namespace zep {

class Batch;

// The operations that a command can have. Kernel.h defines op::Launch.
namespace op {
/// The command only waits for events and signals one.
struct Nothing {};
/// Starts after all earlier commands have ended, even in a list that is not in
/// order.
struct Barrier {};
struct Reset {
  Event *Subject;
};
struct Copy {
  void *To;
  const void *From;
  size_t Size;
  const Context *SourceOwner; ///< Null if the source is of the list's context.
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
/// A prefetch or advice, for shared memory.
struct Hint {
  backend::Hint What;
  const void *Start;
  size_t Size;
  Device *Subject;
};
/// Writes the times of the event Subject or, if that is null, the global clock.
struct WriteTime {
  void *To;
  Event *Subject;
};
struct RunBatch {
  Batch *Work;
};
} // namespace op

inline Error makeOverlapError() {
  return makeError(ZE_RESULT_ERROR_OVERLAPPING_REGIONS,
                   "the source and the destination overlap");
}

/// One entry of a command list: an operation, with the events that it waits for
/// and signals. A Command only refers to its caller's memory, so making one
/// allocates nothing.
struct Command {
  using Operation =
      std::variant<op::Nothing, op::Barrier, op::Reset, op::Copy, op::CopyRect,
                   op::Fill, op::Launch, op::Hint, op::WriteTime, op::RunBatch>;

  template <typename T> const T *as() const { return std::get_if<T>(&Op); }

  /// Whether the command gives a stream anything to do.
  bool hasWork() const {
    return !as<op::Nothing>() && !as<op::Barrier>() && !as<op::Reset>();
  }

  /// Submits the operation, without its waits and its signal.
  Error run(Device &Dev, backend::Stream &Stream) const;

  /// Refuses to reset a counter-based event, or to signal one out of order.
  Error checkCounterEvents() const;

  /// A range of memory that a command names.
  struct Access {
    bool overlaps(Access Other) const {
      return uintptr_t(Start) < uintptr_t(Other.Start) + Other.Size &&
             uintptr_t(Other.Start) < uintptr_t(Start) + Size;
    }

    const void *Start;
    size_t Size;
  };
  /// Returns the ranges that the command names. A range that it writes comes
  /// first. For a launch, the ranges are the pointer arguments, with size zero.
  llvm::SmallVector<Access> accesses() const;

  Operation Op;
  /// A launch's argument block, or a fill's pattern.
  llvm::ArrayRef<uint8_t> Bytes;
  llvm::ArrayRef<ze_event_handle_t> Waits;
  Event *Signal = nullptr;
  /// Whether the command must end before the next one starts.
  bool InOrder = false;
  /// The regular list that the command comes from, if any.
  Object *List = nullptr;
  /// The images and samplers that the command uses. Entries may be null.
  llvm::ArrayRef<Ref<Object>> Resources;
};

/// A command that owns or keeps alive all that it refers to, except
/// allocations.
class StoredCommand : public Command {
public:
  explicit StoredCommand(const Command &Original);
  StoredCommand(const StoredCommand &Other);
  StoredCommand(StoredCommand &&) = default;

  ///
  /// Returns the objects that the command keeps alive. The events of Waits come
  /// first, in order.
  llvm::ArrayRef<Ref<Object>> objects() const { return Objects; }

  /// A kernel cannot know of an allocation with this Id or a higher one.
  const uint64_t FirstLaterAllocation;

private:
  std::vector<uint8_t> OwnBytes;
  std::vector<ze_event_handle_t> OwnWaits;
  std::vector<Ref<Object>> OwnResources, Objects;
};

/// Consecutive commands without events, which the back end submits as one.
/// Immutable.
class Batch : public Object {
public:
  Batch(llvm::ArrayRef<StoredCommand> Originals,
        std::unique_ptr<backend::Batch> Prepared)
      : Object(ObjectKind::None), Members(Originals.begin(), Originals.end()),
        Prepared(std::move(Prepared)) {}

  const std::vector<StoredCommand> Members;
  const std::unique_ptr<backend::Batch> Prepared;
};

} // namespace zep

#endif
