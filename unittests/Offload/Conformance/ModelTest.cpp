//===- ModelTest.cpp - Random programs against a model --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Threads share queues and buffers. The model of a buffer is a vector, changed
// at the moment of each call. A thread that takes a buffer to another queue
// orders the two, in one of the ways that the API has; so every program has one
// right result, whichever way its threads interleave.
//
//===----------------------------------------------------------------------===//

#include "Conformance.h"

#include <algorithm>
#include <deque>
#include <numeric>
#include <random>
#include <thread>

namespace offload::test {
namespace {

DEVICE_SUITE(ModelTest, OLX_FEATURE_SPIRV_IMAGES);

/// Destroyed, with whatever it has queued, when its last user lets go.
struct SharedQueue {
  explicit SharedQueue(ol_device_handle_t Device) : Device(Device) {
    EXPECT_OK(olCreateQueue(Device, &Handle));
  }
  SharedQueue(const SharedQueue &) = delete;
  ~SharedQueue() { EXPECT_OK(olDestroyQueue(Handle)); }

  ol_device_handle_t Device;
  ol_queue_handle_t Handle = nullptr;
};
using QueueRef = std::shared_ptr<SharedQueue>;

struct ModelBuffer {
  std::mutex Mutex;
  ol_device_handle_t Device = nullptr;
  ol_alloc_type_t Kind = OL_ALLOC_TYPE_DEVICE;
  uint32_t *Ptr = nullptr;
  std::vector<uint32_t> Model;
  /// Null if all work on it is complete.
  QueueRef LastUse;
};

struct ModelWorld {
  ol_device_handle_t Device, Host;
  ol_symbol_handle_t Add;
  /// To pick from. The device under test is there more than once.
  std::vector<ol_device_handle_t> Devices;
  ModelBuffer Buffers[6];
  std::mutex QueuesMutex;
  QueueRef Queues[4];
};

/// One thread's part of a program.
class Player {
public:
  Player(ModelWorld &World, unsigned Seed) : World(World), Random(Seed) {}

  void step();
  /// Reads every buffer back, and checks all that was read.
  void finish();

private:
  using Words = std::vector<uint32_t>;
  struct Range {
    size_t First, Count;
  };
  struct Readback {
    Words Got, Wanted;
    ol_event_handle_t Done;
    unsigned Step;
  };

  size_t below(size_t Limit) { return Random() % Limit; }
  ol_device_handle_t pickDevice() {
    return World.Devices[below(World.Devices.size())];
  }
  Range pickRange(size_t Size);
  QueueRef pickQueue();
  /// Puts what comes next on \p On, or on no queue, after all work on \p
  /// Buffer.
  ol_queue_handle_t use(ModelBuffer &Buffer, const QueueRef &On);

  void reallocate(ModelBuffer &Buffer);
  void fill(ModelBuffer &Buffer, Range Part);
  void upload(ModelBuffer &Buffer, Range Part);
  void download(ModelBuffer &Buffer, Range Part);
  void copy(ModelBuffer &To, ModelBuffer &From);
  void add(ModelBuffer &Buffer, Range Part);
  void checkOldest();

  ModelWorld &World;
  std::mt19937 Random;
  unsigned Step = 0;
  /// Host memory that queued copies use.
  std::deque<Words> Sources;
  std::vector<ol_event_handle_t> Uploads;
  std::deque<Readback> Readbacks;
};

Player::Range Player::pickRange(size_t Size) {
  if (below(3) == 0)
    return {0, Size};
  size_t First = below(Size);
  return {First, 1 + below(Size - First)};
}

QueueRef Player::pickQueue() {
  if (below(8) == 0)
    return nullptr;
  QueueRef Old;
  std::lock_guard Lock(World.QueuesMutex);
  QueueRef &Slot = World.Queues[below(std::size(World.Queues))];
  if (!Slot || below(16) == 0)
    Old = std::exchange(Slot, std::make_shared<SharedQueue>(pickDevice()));
  return Slot;
}

ol_queue_handle_t Player::use(ModelBuffer &Buffer, const QueueRef &On) {
  size_t How = below(On ? 12 : 3);
  QueueRef Last = std::exchange(Buffer.LastUse, On);
  if (Last && Last != On && How == 0) {
    EXPECT_OK(olSyncQueue(Last->Handle));
  } else if (Last && Last != On) {
    ol_event_handle_t Event = nullptr;
    EXPECT_OK(olCreateEvent(Last->Handle, &Event));
    Last.reset();
    if (How == 1)
      EXPECT_OK(olSyncEvent(Event));
    else if (How == 2)
      while (!Session().isComplete(Event))
        std::this_thread::yield();
    else
      EXPECT_OK(olWaitEvents(On->Handle, &Event, 1));
    EXPECT_OK(olDestroyEvent(Event));
  }
  return On ? On->Handle : nullptr;
}

/// Frees without a wait, so the pools must not hand the memory on too early.
void Player::reallocate(ModelBuffer &Buffer) {
  if (Buffer.Ptr)
    EXPECT_OK(olMemFree(Buffer.Ptr));
  // Few sizes, so that memory is reused, on both sides of the limits of staging
  // and of pools.
  static constexpr size_t Sizes[] = {1, 15, 15, 16, 300, 300, 4096, 4097, 9000};
  size_t Size = below(40) ? Sizes[below(std::size(Sizes))] : (1 << 18) + 1;
  Buffer.Device = pickDevice();
  Buffer.Kind = AllKinds[below(std::size(AllKinds))];
  Buffer.Model.resize(Size);
  Buffer.LastUse.reset();
  ASSERT_OK(olMemAlloc(Buffer.Device, Buffer.Kind, 4 * Size,
                       reinterpret_cast<void **>(&Buffer.Ptr)));
  fill(Buffer, {0, Size});
}

void Player::fill(ModelBuffer &Buffer, Range Part) {
  Words Pattern(1 + below(40));
  while (Part.Count % Pattern.size())
    Pattern.pop_back();
  std::ranges::generate(Pattern, std::ref(Random));
  for (size_t I = 0; I < Part.Count; I += Pattern.size())
    std::ranges::copy(Pattern, &Buffer.Model[Part.First + I]);
  QueueRef On = pickQueue();
  // A queue fills host memory and its own device's.
  if (On && On->Device != Buffer.Device && Buffer.Kind != OL_ALLOC_TYPE_HOST)
    On = std::make_shared<SharedQueue>(Buffer.Device);
  EXPECT_OK(olMemFill(use(Buffer, On), Buffer.Ptr + Part.First,
                      4 * Pattern.size(), Pattern.data(), 4 * Part.Count));
}

void Player::upload(ModelBuffer &Buffer, Range Part) {
  Words &Source = Sources.emplace_back(Part.Count);
  std::iota(Source.begin(), Source.end(), Random());
  std::ranges::copy(Source, &Buffer.Model[Part.First]);
  QueueRef On = pickQueue();
  EXPECT_OK(olMemcpy(use(Buffer, On), Buffer.Ptr + Part.First, Buffer.Device,
                     Source.data(), World.Host, 4 * Part.Count));
  if (On)
    EXPECT_OK(olCreateEvent(On->Handle, &Uploads.emplace_back()));
}

void Player::download(ModelBuffer &Buffer, Range Part) {
  const uint32_t *First = &Buffer.Model[Part.First];
  Readback &Read = Readbacks.emplace_back(
      Words(Part.Count), Words(First, First + Part.Count), nullptr, Step);
  QueueRef On = pickQueue();
  EXPECT_OK(olMemcpy(use(Buffer, On), Read.Got.data(), World.Host,
                     Buffer.Ptr + Part.First, Buffer.Device, 4 * Part.Count));
  if (On)
    EXPECT_OK(olCreateEvent(On->Handle, &Read.Done));
}

void Player::copy(ModelBuffer &To, ModelBuffer &From) {
  auto [First, Count] = pickRange(std::min(To.Model.size(), From.Model.size()));
  size_t Source = below(From.Model.size() - Count + 1);
  std::copy_n(&From.Model[Source], Count, &To.Model[First]);
  QueueRef On = pickQueue();
  use(From, On);
  EXPECT_OK(olMemcpy(use(To, On), To.Ptr + First, To.Device, From.Ptr + Source,
                     From.Device, 4 * Count));
}

/// With a kernel or a host function, whichever can reach the buffer.
void Player::add(ModelBuffer &Buffer, Range Part) {
  struct Task {
    uint32_t *Data;
    uint32_t Amount, Count;
    void run() const {
      for (uint32_t I = 0; I < Count; ++I)
        Data[I] += Amount;
    }
  } Work{Buffer.Ptr + Part.First, uint32_t(Random()), uint32_t(Part.Count)};

  QueueRef On = pickQueue();
  if (On && Buffer.Kind == OL_ALLOC_TYPE_HOST && below(2)) {
    EXPECT_OK(olLaunchHostFunction(
        use(Buffer, On),
        [](void *Raw) {
          std::unique_ptr<Task>(static_cast<Task *>(Raw))->run();
        },
        new Task(Work)));
  } else if (Buffer.Device == World.Device &&
             (!On || On->Device == World.Device)) {
    uint32_t Group = 1 + below(std::min(Work.Count, 64U));
    Work.Count -= Work.Count % Group;
    ol_kernel_launch_size_args_t Sizes = items(Group, Work.Count / Group);
    auto Launch = [&](ol_queue_handle_t Queue) {
      EXPECT_OK(olLaunchKernel(Queue, World.Device, World.Add, &Work,
                               offsetof(Task, Count), &Sizes));
    };
    const uint32_t Times = 1 + below(3);
    if (On && below(4) == 0) {
      SharedQueue Own(World.Device);
      olx_recording_handle_t Recording = nullptr;
      EXPECT_OK(olxBeginRecording(Own.Handle));
      Launch(Own.Handle);
      EXPECT_OK(olxEndRecording(Own.Handle, &Recording));
      for (uint32_t I = 0; I < Times; ++I)
        EXPECT_OK(olxReplay(use(Buffer, On), Recording));
      EXPECT_OK(olxDestroyRecording(Recording));
    } else {
      for (uint32_t I = 0; I < Times; ++I)
        Launch(use(Buffer, On));
    }
    Work.Amount *= Times;
  } else {
    return;
  }
  Work.Data = &Buffer.Model[Part.First];
  Work.run();
}

void Player::checkOldest() {
  const Readback &Read = Readbacks.front();
  if (Read.Done) {
    EXPECT_OK(olSyncEvent(Read.Done));
    EXPECT_OK(olDestroyEvent(Read.Done));
  }
  EXPECT_TRUE(Read.Got == Read.Wanted) << "as read in step " << Read.Step;
  Readbacks.pop_front();
}

void Player::step() {
  ++Step;
  const size_t Count = std::size(World.Buffers), Index = below(Count);
  ModelBuffer &Buffer = World.Buffers[Index];
  ModelBuffer &Other = World.Buffers[(Index + 1 + below(Count - 1)) % Count];
  std::scoped_lock Lock(Buffer.Mutex, Other.Mutex);
  size_t What = below(12);
  if (!Buffer.Ptr || What == 0)
    return reallocate(Buffer);
  Range Part = pickRange(Buffer.Model.size());
  if (What == 1)
    fill(Buffer, Part);
  else if (What == 2)
    upload(Buffer, Part);
  else if (What <= 4 && Other.Ptr)
    copy(Buffer, Other);
  else if (What <= 7)
    download(Buffer, Part);
  else
    add(Buffer, Part);
  if (Readbacks.size() > 8)
    checkOldest();
}

void Player::finish() {
  for (ModelBuffer &Buffer : World.Buffers)
    if (std::lock_guard Lock(Buffer.Mutex); Buffer.Ptr)
      download(Buffer, {0, Buffer.Model.size()});
  while (!Readbacks.empty())
    checkOldest();
  for (ol_event_handle_t Done : Uploads) {
    EXPECT_OK(olSyncEvent(Done));
    EXPECT_OK(olDestroyEvent(Done));
  }
}

TEST_P(ModelTest, ThreadsRunRandomProgramsAsTheModelDoes) {
  unsigned Seed = 1, Seeds = getenv("OFFLOAD_TEST_FULL") ? 100 : 4;
  if (const char *Given = getenv("OFFLOAD_TEST_SEED"))
    Seed = std::stoul(Given), Seeds = 1;
  if (const char *Given = getenv("OFFLOAD_TEST_SEEDS"))
    Seeds = std::stoul(Given);
  std::vector<ol_device_handle_t> Devices = listDevices();
  Devices.insert(Devices.end(), Devices.size(), Device);

  for (; Seeds > 0 && !HasFailure(); --Seeds, ++Seed) {
    ModelWorld World{Device, Host, getKernel("add"), Devices};
    std::deque<Player> Players;
    std::deque<std::jthread> Threads;
    // One thread alone makes the same calls in every run.
    for (unsigned I = 0; I < (Seed % 2 ? 4 : 1); ++I)
      Threads.emplace_back(
          [Seed, &Own = Players.emplace_back(World, Seed * 4 + I)] {
            SCOPED_TRACE("OFFLOAD_TEST_SEED=" + std::to_string(Seed));
            for (int Step = 0; Step < (Seed % 2 ? 150 : 400); ++Step)
              Own.step();
            Own.finish();
          });
    Threads.clear();
    for (ModelBuffer &Buffer : World.Buffers)
      if (Buffer.Ptr)
        EXPECT_OK(olMemFree(Buffer.Ptr));
  }
}

} // namespace
} // namespace offload::test
