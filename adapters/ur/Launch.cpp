//===- Launch.cpp - From an ND-range to groups ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Kernel.h"
#include "Queue.h"

namespace adapter {
namespace {

ol_dimensions_t narrow(Extent Sizes) {
  return {uint32_t(Sizes[0]), uint32_t(Sizes[1]), uint32_t(Sizes[2])};
}

std::string describe(Extent Sizes) {
  return (Twine(Sizes[0]) + " x " + Twine(Sizes[1]) + " x " + Twine(Sizes[2]))
      .str();
}

Error checkRank(uint32_t Rank) {
  if (Rank >= 1 && Rank <= 3)
    return Error::success();
  return makeError(UR_RESULT_ERROR_INVALID_WORK_DIMENSION,
                   "a range has 1 to 3 dimensions, not " + Twine(Rank));
}

Extent pad(const size_t *Given, uint32_t Rank, size_t Rest) {
  if (!Given)
    return {Rest, Rest, Rest};
  return {Given[0], Rank > 1 ? Given[1] : Rest, Rank > 2 ? Given[2] : Rest};
}

[[gnu::always_inline]] Expected<Extent> chooseGroupSize(Kernel::Target &Built,
                                                        Extent Items) {
  if (Built.Info.RequiredGroupSize.x)
    return widen(Built.Info.RequiredGroupSize);
  if (Items == Built.Items)
    return widen(Built.Suggested);
  // A driver takes only 32-bit sizes. A larger size is replaced by one of its
  // divisors, since a group size that divides the divisor also divides the
  // size.
  Extent Divisors = Items;
  for (size_t &Size : Divisors)
    if (Size > UINT32_MAX) {
      size_t Divisor = Built.Info.MaxGroupSize;
      while (Size % Divisor)
        --Divisor;
      Size = Divisor;
    }
  ol_dimensions_t Narrow = narrow(Divisors), Suggested;
  if (Error Err = check(olxSuggestGroupSize(Built.Symbol, &Narrow, &Suggested)))
    return Err;
  Built.Items = Items;
  return widen(Built.Suggested = Suggested);
}

/// liboffload checks this too, but SYCL has an error code of its own for it.
[[gnu::always_inline]] Error checkGroupSize(const Kernel::Target &Built,
                                            const Device &On, Extent Items,
                                            Extent Size) {
  Extent Limit = widen(On.MaxGroupSize);
  Extent Required = widen(Built.Info.RequiredGroupSize);
  auto Refuse = [&](const Twine &Why) {
    return makeError(UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE,
                     "groups of " + describe(Size) + " " + Why);
  };
  for (size_t I = 0; I < 3; ++I) {
    if (Size[I] == 0 || Items[I] % Size[I])
      return Refuse("do not divide " + describe(Items));
    if (Size[I] > Limit[I])
      return Refuse("exceed the device's " + describe(Limit));
  }
  if (Size[0] * Size[1] * Size[2] > Built.Info.MaxGroupSize)
    return Refuse("exceed the kernel's " + Twine(Built.Info.MaxGroupSize));
  if (Required[0] && Size != Required)
    return Refuse("are not the " + describe(Required) + " that it requires");
  return Error::success();
}

Error readProperties(ArrayRef<ur_kernel_launch_property_t> Properties,
                     olx_launch_options_t &Options) {
  for (const ur_kernel_launch_property_t &Each : Properties)
    switch (Each.id) {
    case UR_KERNEL_LAUNCH_PROPERTY_ID_COOPERATIVE:
      Options.IsCooperative = Each.value.cooperative;
      break;
    case UR_KERNEL_LAUNCH_PROPERTY_ID_IGNORE:
    // In SPIR-V, work-group memory is a local argument, which the SYCL runtime
    // also sets.
    case UR_KERNEL_LAUNCH_PROPERTY_ID_WORK_GROUP_MEMORY:
    // This is only a hint.
    case UR_KERNEL_LAUNCH_PROPERTY_ID_OPPORTUNISTIC_QUEUE_SERIALIZE:
      break;
    default:
      return makeError(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                       "Level Zero has no clusters of groups");
    }
  return Error::success();
}

/// Stores in Given.Bytes what a buffer, image or sampler is on the queue's
/// device.
Error resolve(Kernel::Argument &Given, const ContextDevice &On,
              Submission &Command) {
  void *Value = nullptr;
  if (Given.Kind == Kernel::Argument::SamplerHandle) {
    Value = Given.Sampled->Copies[On.Slot].get();
  } else if (std::shared_ptr<Storage> Contents = Given.Contents.lock()) {
    if (Error Err = Contents
                        ->acquire(Command.Offload, On.Slot, Given.Offset,
                                  Given.Size, Given.How, Command.IsBlocked)
                        .moveInto(Value))
      return Err;
    Value = static_cast<char *>(Value) + Given.Offset;
    if (Given.How != Access::Read)
      Command.noteWrite(*Contents, Given.Offset, Given.Size);
  } else {
    return makeError(UR_RESULT_ERROR_INVALID_MEM_OBJECT,
                     "an argument's memory object has been released");
  }
  Given.Bytes = StringRef(reinterpret_cast<char *>(&Value), sizeof(Value));
  return Error::success();
}

Error launchOn(Submission &Command, const ContextDevice &On, Kernel &Self,
               llvm::MutableArrayRef<Kernel::Argument> Arguments,
               ol_symbol_handle_t Symbol,
               const ol_kernel_launch_size_args_t &Shape,
               olx_launch_options_t Options) {
  using Argument = Kernel::Argument;
  SmallVector<const void *, 32> Values;
  SmallVector<size_t, 32> Sizes;
  SmallVector<olx_argument_kind_t, 32> Kinds;

  for (Argument &Given : Arguments) {
    if (Given.Kind == Argument::Unset)
      return makeError(UR_RESULT_ERROR_INVALID_ARGUMENT,
                       "argument " + Twine(Values.size()) + " of '" +
                           Self.Name + "' is not set");
    bool IsLocal = Given.Kind == Argument::Local;
    if (!IsLocal && Given.Kind != Argument::Value)
      if (Error Err = resolve(Given, On, Command))
        return Err;
    if (Given.Kind == Argument::Image ||
        Given.Kind == Argument::SamplerHandle) {
      Kinds.resize(Arguments.size(), OLX_ARGUMENT_PLAIN);
      Kinds[Values.size()] = Given.Kind == Argument::Image
                                 ? OLX_ARGUMENT_IMAGE
                                 : OLX_ARGUMENT_SAMPLER;
      Options.Kinds = Kinds.data();
    }
    Values.push_back(IsLocal ? nullptr : Given.Bytes.data());
    Sizes.push_back(IsLocal ? Given.Size : Given.Bytes.size());
  }
  return check(olxLaunchKernel(Command.Offload, On.Offload, Symbol,
                               Values.size(), Values.data(), Sizes.data(),
                               &Shape, &Options));
}

Error launch(Queue &On, Kernel &Self, uint32_t Rank, const size_t *Offsets,
             const size_t &Global, const size_t *Local,
             ArrayRef<ur_kernel_launch_property_t> Properties,
             CommandEvents Events) {
  if (Error Err = checkRank(Rank))
    return Err;
  if (On.Owner != Self.Source->Owner)
    return makeError(UR_RESULT_ERROR_INVALID_CONTEXT,
                     "the kernel belongs to another context");
  Extent Items = pad(&Global, Rank, 1), Offset = pad(Offsets, Rank, 0);
  if (llvm::is_contained(Items, 0))
    return On.submit(UR_COMMAND_KERNEL_LAUNCH, Events);
  if ((Offset[0] | Offset[1] | Offset[2]) > UINT32_MAX)
    return makeError(UR_RESULT_ERROR_UNSUPPORTED_SIZE,
                     "Level Zero's global offsets have 32 bits");
  olx_launch_options_t Options{.StructSize = sizeof(Options),
                               .GlobalOffset = narrow(Offset)};
  if (Error Err = readProperties(Properties, Options))
    return Err;

  ScopedLock Lock(Self.Mutex);
  Expected<Kernel::Target &> Built = Self.getTarget(On.Dev);
  if (!Built)
    return Built.takeError();
  Extent Size = pad(Local, Rank, 1), Groups;
  if (!Local)
    if (Error Err = chooseGroupSize(*Built, Items).moveInto(Size))
      return Err;
  if (Error Err = checkGroupSize(*Built, On.Dev.Owner, Items, Size))
    return Err;
  Extent Limit = widen(On.Dev.Owner.Properties.MaxGroups);
  for (size_t I = 0; I < 3; ++I) {
    Groups[I] = Items[I] / Size[I];
    if (Groups[I] > Limit[I])
      return makeError(Local ? UR_RESULT_ERROR_INVALID_VALUE
                             : UR_RESULT_ERROR_UNSUPPORTED_SIZE,
                       describe(Items) + " items need more than the device's " +
                           describe(Limit) + " groups");
  }
  ol_kernel_launch_size_args_t Shape{Rank, narrow(Groups), narrow(Size)};
  llvm::MutableArrayRef<Kernel::Argument> Arguments = Self.Arguments;
  return On.submit(UR_COMMAND_KERNEL_LAUNCH, Events, [&](Submission &Command) {
    return launchOn(Command, On.Dev, Self, Arguments, Built->Symbol, Shape,
                    Options);
  });
}

Error suggestGroupSize(Kernel &Self, Queue &On, uint32_t Rank, const size_t *,
                       const size_t &Global, size_t &Out) {
  if (Error Err = checkRank(Rank))
    return Err;
  Expected<Kernel::Target &> Built = Self.lockAndGetTarget(&On.Dev.Owner);
  if (!Built)
    return Built.takeError();
  ScopedLock Lock(Self.Mutex);
  Expected<Extent> Size = chooseGroupSize(*Built, pad(&Global, Rank, 1));
  if (Size)
    std::copy_n(Size->begin(), Rank, &Out);
  return Size.takeError();
}

Error countCooperativeGroups(Kernel &Self, Device &On, uint32_t Rank,
                             const size_t &Local, size_t LocalMemory,
                             uint32_t &Out) {
  if (Error Err = checkRank(Rank))
    return Err;
  Expected<Kernel::Target &> Built = Self.lockAndGetTarget(&On);
  if (!Built)
    return Built.takeError();
  Extent Size = pad(&Local, Rank, 1);
  if (Error Err = checkGroupSize(*Built, On, Size, Size))
    return Err;
  ol_dimensions_t Narrow = narrow(Size);
  return check(
      olxGetMaxCooperativeGroups(Built->Symbol, &Narrow, LocalMemory, &Out));
}

} // namespace

UR_ENTRY(urEnqueueKernelLaunch, launch)
UR_ENTRY(urKernelGetSuggestedLocalWorkSize, suggestGroupSize)
UR_ENTRY(urKernelSuggestMaxCooperativeGroupCount, countCooperativeGroups)

} // namespace adapter
