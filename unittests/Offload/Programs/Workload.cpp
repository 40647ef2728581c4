//===- Workload.cpp - Every call of the API, ready for any to fail --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// usage: workload <folder of images> [--simulated]
//
// Prints each error that a call returns, and then behaves as a careful program
// would: it releases all that it has and starts again. It exits with 1 only if
// the runtime is at fault: a result is wrong though no call failed, a lost
// device goes unreported, or the second attempt fails too.
// A simulated device takes commands but runs none, so its results are not read.
//
//===----------------------------------------------------------------------===//

#include "Partner.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <future>
#include <level_zero/ze_api.h>

using namespace offload::test;

namespace {

using Ints = std::vector<int>;

/// Unwinds an attempt.
struct Stopped {};

std::string Folder;
bool Simulated = false, Lost = false;

bool isLoss(ol_result_t Result) {
  return Result && std::string(Result->Details).starts_with("device lost");
}

bool note(ol_result_t Result) {
  if (Result)
    printf("error: %s\n", Result->Details);
  Lost |= isLoss(Result);
  return Result;
}

void must(ol_result_t Result) {
  if (note(Result))
    throw Stopped();
}

void expect(bool Right, const char *What) {
  if (!Right && !Simulated)
    quit(std::string("wrong result: ") + What);
}

/// Asks for a value and its size.
template <typename Handle, typename Key>
uint64_t ask(ol_result_t (*GetSize)(Handle, Key, size_t *),
             ol_result_t (*Get)(Handle, Key, size_t, void *),
             std::type_identity_t<Handle> Of, Key Which) {
  uint64_t Value = 0;
  size_t Size = 0;
  must(GetSize(Of, Which, &Size));
  must(Get(Of, Which, std::min(Size, sizeof(Value)), &Value));
  return Value;
}

class Attempt {
public:
  explicit Attempt(const std::vector<ol_device_handle_t> &Devices)
      : Device(Devices.front()), Other(Devices[1]), Host(Devices.back()) {}

  /// Whether no call failed.
  bool run();

private:
  static constexpr size_t Small = 64, Large = 600000;

  int *allocate(ol_device_handle_t On, ol_alloc_type_t Kind, size_t Count);
  ol_queue_handle_t makeQueue(ol_device_handle_t On);
  ol_event_handle_t makeEvent(ol_queue_handle_t On);
  ol_program_handle_t load(const char *Name);
  ol_result_t launch(ol_queue_handle_t On, int *Target) {
    return olLaunchKernel(On, Device, Kernel, &Target, sizeof(Target),
                          &OneItem);
  }
  int read(const int *Ptr, ol_device_handle_t From);
  bool has(olx_feature_t Feature);

  void describe();
  void partition();
  void import();
  void share();
  void build();
  void link();
  void transfer();
  void compute();
  void paint();
  void cooperate();
  void order();
  void measure();
  void exchange();
  void replay();
  void annotate();
  void expectLoss();

  ol_device_handle_t Device, Other, Host;
  ol_queue_handle_t Queue = nullptr, Idle = nullptr;
  ol_event_handle_t Event = nullptr;
  ol_program_handle_t Program = nullptr;
  ol_symbol_handle_t Kernel = nullptr;
  int *Data = nullptr;
  /// Host memory that queued work may use outlives all waits.
  Ints In = Ints(Large, 7), Out = Ints(Large), Pinnable = Ints(3000, 1);
  std::vector<ol_queue_handle_t> Queues;
  std::vector<std::function<ol_result_t()>> Releases;
};

int *Attempt::allocate(ol_device_handle_t On, ol_alloc_type_t Kind,
                       size_t Count) {
  void *Ptr = nullptr;
  must(Count % 2 ? olxMemAllocAligned(On, Kind, 4 * Count, 256, &Ptr)
                 : olMemAlloc(On, Kind, 4 * Count, &Ptr));
  Releases.emplace_back([=] { return olMemFree(Ptr); });
  return static_cast<int *>(Ptr);
}

ol_queue_handle_t Attempt::makeQueue(ol_device_handle_t On) {
  ol_queue_handle_t Made = nullptr;
  must(olCreateQueue(On, &Made));
  Releases.emplace_back([=] { return olDestroyQueue(Made); });
  return Queues.emplace_back(Made);
}

ol_event_handle_t Attempt::makeEvent(ol_queue_handle_t On) {
  ol_event_handle_t Made = nullptr;
  must(olCreateEvent(On, &Made));
  Releases.emplace_back([=] { return olDestroyEvent(Made); });
  return Made;
}

ol_program_handle_t Attempt::load(const char *Name) {
  std::string Image = readFile(Folder + "/" + Name);
  ol_program_handle_t Made = nullptr;
  bool Valid = false;
  must(olIsValidBinary(Device, Image.data(), Image.size(), &Valid));
  expect(Valid, "olIsValidBinary");
  const olx_program_options_t Options{sizeof(Options)};
  must(Kernel ? olxCreateProgram(Device, Image.data(), Image.size(), &Options,
                                 &Made)
              : olCreateProgram(Device, Image.data(), Image.size(), &Made));
  Releases.emplace_back([=] { return olDestroyProgram(Made); });
  return Made;
}

int Attempt::read(const int *Ptr, ol_device_handle_t From) {
  int Value = -1;
  must(olMemcpy(nullptr, &Value, Host, Ptr, From, 4));
  return Value;
}

bool Attempt::has(olx_feature_t Feature) {
  bool Has = false;
  must(olxGetDeviceFeature(Device, Feature, &Has));
  return Has;
}

void Attempt::describe() {
  auto *Platform = ol_platform_handle_t(ask(
      olGetDeviceInfoSize, olGetDeviceInfo, Device, OL_DEVICE_INFO_PLATFORM));
  expect(ask(olGetPlatformInfoSize, olGetPlatformInfo, Platform,
             OL_PLATFORM_INFO_BACKEND) == OL_PLATFORM_BACKEND_LEVEL_ZERO,
         "the back end");
  must(olxIterateInfoTree(Device, [](auto...) { return true; }, nullptr));
  must(olxGetHostDevice(&Host));
  olx_native_device_t Native{sizeof(Native)};
  void *Function = nullptr;
  must(olxGetNativeDevice(Device, &Native));
  must(olxGetNativeFunction(Device, "zeMemFree", &Function));
}

void Attempt::partition() {
  olx_device_properties_t Facts{sizeof(Facts)};
  must(olxGetDeviceProperties(Device, &Facts));
  expect(Facts.NumEUs > 0, "the device's properties");
  uint64_t Free = 0;
  must(olxGetFreeMemory(has(OLX_FEATURE_FREE_MEMORY) ? Device : Host, &Free));
  expect(Free > 0, "free memory");

  ol_device_handle_t Peer = Device;
  must(olxIterateSubDevices(
      Device,
      [](ol_device_handle_t Tile, void *Last) {
        return bool(*static_cast<ol_device_handle_t *>(Last) = Tile);
      },
      &Peer));
  olx_peer_access_t Access = OLX_PEER_ACCESS_NONE;
  must(olxGetPeerAccess(Device, Peer, &Access));
  expect(Access != OLX_PEER_ACCESS_NONE, "peer access");
  must(olxEnablePeerAccess(Peer, Device));
}

/// Calls the driver as an application would. Its failure is reported alike.
#define NATIVE(Name, ...)                                                      \
  do {                                                                         \
    void *Function = nullptr;                                                  \
    must(olxGetNativeFunction(Device, #Name, &Function));                      \
    mustNative(#Name,                                                          \
               reinterpret_cast<decltype(&(Name))>(Function)(__VA_ARGS__));    \
  } while (false)

void mustNative(const char *Name, ze_result_t Result) {
  if (!Result)
    return;
  printf("error: %s returned ZE_RESULT_ERROR_%s\n", Name,
         Result == ZE_RESULT_ERROR_DEVICE_LOST ? "DEVICE_LOST"
         : Result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY
             ? "OUT_OF_DEVICE_MEMORY"
         : Result == ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY ? "OUT_OF_HOST_MEMORY"
                                                        : "UNKNOWN");
  throw Stopped();
}

void Attempt::import() try {
  olx_native_device_t Native{sizeof(Native)};
  must(olxGetNativeDevice(Device, &Native));
  const ze_context_desc_t Desc{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  ze_context_handle_t Context = nullptr;
  NATIVE(zeContextCreate, ze_driver_handle_t(Native.Driver), &Desc, &Context);
  Native.Context = Context;
  ol_device_handle_t Imported = nullptr;
  if (note(olxImportDevice(&Native, OLX_OWNERSHIP_TRANSFER, &Imported))) {
    NATIVE(zeContextDestroy, Context);
    throw Stopped();
  }
  Releases.emplace_back([=] { return olxReleaseDevice(Imported); });

  const ze_device_mem_alloc_desc_t Plain{
      ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
  void *Ptr = nullptr;
  NATIVE(zeMemAllocDevice, Context, &Plain, 4, 4,
         ze_device_handle_t(Native.Device), &Ptr);
  if (note(olxImportMemory(Imported, Ptr, OLX_OWNERSHIP_TRANSFER))) {
    NATIVE(zeMemFree, Context, Ptr);
    throw Stopped();
  }
  Releases.emplace_back([=] { return olMemFree(Ptr); });
  must(olMemFill(nullptr, Ptr, 4, In.data(), 4));
  expect(read(static_cast<int *>(Ptr), Imported) == 7, "imported memory");
} catch (Stopped) {
  // A loss is one context's. The listed device sees it at the next attempt.
  Lost = false;
  throw;
}

void Attempt::share() {
  olx_ipc_handle_t Handle;
  void *Ours = nullptr;
  must(olxGetIpcHandle(Data, &Handle));
  must(olxOpenIpcHandle(Device, &Handle, &Ours));
  must(olxCloseIpcHandle(Ours));
  // Intel's simulator opens no handle, not even in the process that made it.
  if (Simulated)
    return;

  Partner Second(Folder, Device);
  int Value = 5;
  must(olMemFill(nullptr, Ours, 4, In.data(), 4));
  must(Second.exchange(Handle, Value));
  expect(Value == 7 && read(Data, Device) == 5, "memory that we share");

  Handle = Second.share(64, 3);
  void *Theirs = nullptr;
  must(olxOpenIpcHandle(Device, &Handle, &Theirs));
  ol_result_t Copied = olMemcpy(nullptr, &Value, Host, Theirs, Device, 4);
  must(olxCloseIpcHandle(Theirs));
  must(Copied);
  expect(Value == 3, "another process's memory");
}

void Attempt::build() {
  ol_program_handle_t Library = load("Library.spv");
  Program = load("Importer.spv");
  must(olGetSymbol(Program, "useLibrary", OL_SYMBOL_KIND_KERNEL, &Kernel));
  olx_kernel_info_t Info{sizeof(Info)};
  size_t GroupSize = 0;
  void *Function = nullptr;
  must(olxGetKernelInfo(Kernel, &Info));
  must(olCalculateOptimalOccupancy(Device, Kernel, 0, &GroupSize));
  must(olxGetFunctionPointer(Library, "shifted", &Function));
  expect(Info.NumParameters == 1 && GroupSize > 0 && Function, "the kernel");

  ol_symbol_handle_t Global = nullptr;
  must(olGetSymbol(load("Lifecycle.spv"), "Constructed",
                   OL_SYMBOL_KIND_GLOBAL_VARIABLE, &Global));
  uint64_t Address = ask(olGetSymbolInfoSize, olGetSymbolInfo, Global,
                         OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS);
  expect(read(reinterpret_cast<int *>(Address), Device) == 12, "constructors");
}

void Attempt::link() {
  std::string First = readFile(Folder + "/Importer.spv");
  std::string Second = readFile(Folder + "/Library.spv");
  const olx_link_input_t Inputs[] = {
      {sizeof(olx_link_input_t), First.data(), First.size()},
      {sizeof(olx_link_input_t), Second.data(), Second.size()}};
  ol_program_handle_t Linked = nullptr, Borrowed = nullptr;
  must(olxLinkProgram(Device, 2, Inputs, nullptr, &Linked));
  Releases.emplace_back([=] { return olDestroyProgram(Linked); });
  const void *Binary = nullptr;
  void *Module = nullptr;
  size_t Size = 0;
  must(olxGetProgramBinary(Linked, &Binary, &Size));
  must(olxGetNativeProgram(Linked, &Module));
  must(olxImportProgram(Device, Module, OLX_OWNERSHIP_BORROW, &Borrowed));
  Releases.emplace_back([=] { return olDestroyProgram(Borrowed); });
  std::string Names;
  must(olxIterateKernelNames(
      Borrowed,
      [](const char *Name, void *All) {
        *static_cast<std::string *>(All) += Name;
        return true;
      },
      &Names));
  expect(Size > 0 && Names == "useLibrary", "a linked program");
}

void Attempt::transfer() {
  for (size_t Count : {Small, Large}) {
    int *Here = allocate(Device, OL_ALLOC_TYPE_DEVICE, Count);
    int *There = allocate(Other, OL_ALLOC_TYPE_DEVICE, Count);
    expect(ask(olGetMemInfoSize, olGetMemInfo, Here, OL_MEM_INFO_SIZE) ==
               4 * Count,
           "an allocation's size");
    // A pattern that the driver takes, and one that it does not.
    const int Patterns[] = {1, 2, 3};
    must(olMemcpy(Queue, Here, Device, In.data(), Host, 4 * Count));
    must(olMemFill(Queue, Here, 4, Patterns, 8));
    must(olMemFill(Queue, Here + 2, 12, Patterns, 24));
    olx_rect_t From{sizeof(From), Here + 3, Device, 12};
    olx_rect_t To{sizeof(To), Here + 9, Device, 8};
    must(olxMemcpyRect(Queue, &To, &From, 4, 2, 1));
    must(olMemcpy(Queue, There, Other, Here, Device, 4 * Count));
    must(olMemcpy(Queue, Out.data(), Host, There, Other, 4 * Count));
    must(olSyncQueue(Queue));
    const Ints Start = {1, 1, 1, 2, 3, 1, 2, 3, 7, 2, 7, 2};
    expect(std::equal(Start.begin(), Start.end(), Out.begin()) &&
               std::equal(&Out[12], Out.data() + Count, In.begin()),
           "copies and fills");
    std::fill_n(Out.begin(), Count, 0);
  }
}

// The kernel adds 40.
void Attempt::compute() {
  for (ol_alloc_type_t Kind : {OL_ALLOC_TYPE_HOST, OL_ALLOC_TYPE_MANAGED}) {
    int *Target = allocate(Device, Kind, 1);
    const void *Argument = &Target;
    const size_t Size = sizeof(Target);
    must(olMemFill(nullptr, Target, 4, In.data(), 4));
    must(launch(nullptr, Target));
    must(olxLaunchKernel(Queue, Device, Kernel, 1, &Argument, &Size, &OneItem,
                         nullptr));
    must(olSyncQueue(Queue));
    expect(*Target == 87, "launches");
  }
  if (!has(OLX_FEATURE_HOST_REGISTRATION))
    return;
  void *Pinned = nullptr;
  must(olMemRegister(Device, Pinnable.data(), 4 * Pinnable.size(), 0, &Pinned));
  Releases.emplace_back([=, this] { return olMemUnregister(Device, Pinned); });
  must(launch(Queue, Pinnable.data()));
  must(olSyncQueue(Queue));
  expect(Pinnable[0] == 41, "registered memory");
}

void Attempt::paint() {
  olx_image_limits_t Limits{sizeof(Limits)};
  must(olxGetImageLimits(Device, &Limits));
  const olx_image_desc_t Desc{
      sizeof(Desc), 2, {2, 2}, OLX_CHANNEL_ORDER_R, OLX_CHANNEL_TYPE_SINT32};
  const olx_sampler_desc_t How{sizeof(How), OLX_ADDRESSING_EDGE};
  olx_image_handle_t Image = nullptr, Twin = nullptr;
  olx_sampler_handle_t Sampler = nullptr;
  void *Native = nullptr;
  must(olxCreateImage(Device, &Desc, &Image));
  Releases.emplace_back([=] { return olxDestroyImage(Image); });
  must(olxGetNativeImage(Image, &Native));
  must(olxImportImage(Device, &Desc, Native, OLX_OWNERSHIP_BORROW, &Twin));
  Releases.emplace_back([=] { return olxDestroyImage(Twin); });
  must(olxCreateSampler(Device, &How, &Sampler));
  Releases.emplace_back([=] { return olxDestroySampler(Sampler); });

  const olx_image_region_t All{{}, {2, 2, 1}}, Corner{{1, 1, 0}, {1, 1, 1}};
  const olx_rect_t From{sizeof(From), In.data(), Host, 12};
  const olx_rect_t To{sizeof(To), Out.data(), Host, 12};
  const int Pixel = 5;
  must(olxWriteImage(Queue, Image, &All, &From));
  must(olxFillImage(Queue, Twin, &Corner, &Pixel));
  must(olxCopyImage(Queue, Image, &All.Origin, Image, &Corner));
  must(olxReadImage(Queue, Image, &All, &To));

  ol_symbol_handle_t Peek = nullptr;
  must(olGetSymbol(load("Pixels.spv"), "peek", OL_SYMBOL_KIND_KERNEL, &Peek));
  const void *Arguments[] = {&Image, &Sampler, &Data};
  const size_t Sizes[] = {8, 8, 8};
  const olx_argument_kind_t Kinds[] = {OLX_ARGUMENT_IMAGE, OLX_ARGUMENT_SAMPLER,
                                       OLX_ARGUMENT_PLAIN};
  const olx_launch_options_t Options{sizeof(Options), Kinds};
  must(olxLaunchKernel(Queue, Device, Peek, 3, Arguments, Sizes, &OneItem,
                       &Options));
  must(olSyncQueue(Queue));
  expect(Limits.MaxSize2D > 2 && read(Data, Device) == 5 &&
             Ints(Out.begin(), Out.begin() + 5) == Ints{5, 7, 0, 7, 5},
         "an image");
}

void Attempt::cooperate() {
  if (!has(OLX_FEATURE_COOPERATIVE_LAUNCH))
    return;
  uint32_t Most = 0;
  const void *Argument = &Data;
  const size_t Size = sizeof(Data);
  const olx_launch_options_t Options{sizeof(Options), nullptr, {}, true};
  must(olxGetMaxCooperativeGroups(Kernel, &OneItem.GroupSize, 0, &Most));
  must(olMemFill(Queue, Data, 4, In.data(), 4));
  must(olxLaunchKernel(Queue, Device, Kernel, 1, &Argument, &Size, &OneItem,
                       &Options));
  must(olSyncQueue(Queue));
  expect(Most > 1 && read(Data, Device) == 47, "a cooperative launch");
}

void Attempt::order() {
  ol_queue_handle_t Second = makeQueue(Device), Foreign = makeQueue(Other);
  must(olMemFill(Queue, Data, 4, In.data(), 4));
  must(launch(Queue, Data));
  Event = makeEvent(Queue);
  must(olWaitEvents(Second, &Event, 1));
  must(launch(Second, Data));

  // What follows the host function reaches the driver after its call returned.
  {
    std::promise<void> Go;
    // A queue that has failed skips its host functions, so they own nothing.
    static std::deque<std::future<void>> Waits;
    must(olLaunchHostFunction(
        Second,
        [](void *Wait) { static_cast<std::future<void> *>(Wait)->wait(); },
        &Waits.emplace_back(Go.get_future())));
    must(launch(Second, Data));
    ol_event_handle_t Later = makeEvent(Second);
    must(olWaitEvents(Foreign, &Later, 1));
    must(olMemcpy(Foreign, Out.data(), Host, Data, Device, 4));
    // It is still in use.
    must(olMemFill(Second, allocate(Device, OL_ALLOC_TYPE_DEVICE, Large), 1,
                   "x", 100));
    auto Free = std::move(Releases.back());
    Releases.pop_back();
    must(Free());
  }
  must(olSyncEvent(makeEvent(Foreign)));
  expect(Out[0] == 127, "work on three queues");
  must(olSyncQueue(Second));
  expect(
      ask(olGetEventInfoSize, olGetEventInfo, Event, OL_EVENT_INFO_IS_COMPLETE),
      "an event's state");

  void *List = nullptr;
  must(olxGetNativeQueue(Second, &List));
  must(launch(Second, Data));
  if (!ask(olGetQueueInfoSize, olGetQueueInfo, Second, OL_QUEUE_INFO_EMPTY))
    must(olSyncQueue(Second));
  expect(read(Data, Device) == 167, "a shared queue");
}

void Attempt::replay() {
  olx_recording_handle_t Recording = nullptr;
  must(olxBeginRecording(Queue));
  ol_result_t First = launch(Queue, Data), Second = launch(Queue, Data);
  must(olxEndRecording(Queue, &Recording));
  Releases.emplace_back([=] { return olxDestroyRecording(Recording); });
  for (ol_result_t Result : {First, Second})
    must(Result);
  for (int Round = 0; Round < 3; ++Round)
    must(olxReplay(Queue, Recording));
  must(olSyncQueue(Queue));
  expect(read(Data, Device) == 407, "replays");
}

void Attempt::measure() {
  // A simulated device has no timer.
  ol_device_handle_t On = has(OLX_FEATURE_TIMING) ? Device : Host;
  ol_queue_handle_t Timed = makeQueue(On);
  int *Grid = allocate(On, OL_ALLOC_TYPE_MANAGED, 4);
  uint64_t OnDevice = 0, OnHost = 0;
  must(olxGetDeviceTime(On, &OnDevice, &OnHost));
  must(olxSetQueueTiming(Timed, true));
  ol_event_handle_t User = nullptr, Done = nullptr;
  must(olxCreateUserEvent(&User));
  Releases.emplace_back([=] { return olDestroyEvent(User); });
  must(olxCompleteUserEvent(User));

  olx_rect_t Column{sizeof(Column), Grid, On, 8};
  must(olxMemAdvise(Timed, Grid, 16, OLX_ADVICE_SET_PREFERRED_LOCATION));
  must(olxMemPrefetch(Timed, Grid, 16));
  must(olxMemFillRect(Timed, &Column, 4, In.data(), 4, 2, 1));
  must(olxEnqueueBarrier(Timed, &User, 1, &Done));
  Releases.emplace_back([=] { return olDestroyEvent(Done); });
  static std::deque<std::promise<ol_result_t>> Outcomes;
  std::future Outcome = Outcomes.emplace_back().get_future();
  must(olxSetEventCallback(
      Done,
      [](ol_result_t Status, void *To) {
        static_cast<std::promise<ol_result_t> *>(To)->set_value(Status);
      },
      &Outcomes.back()));
  must(Outcome.get());
  olx_event_times_t Times{sizeof(Times)};
  must(olxGetEventTimes(Done, &Times));
  expect(Grid[2] == 7 && Times.End > Times.Start, "timed commands");

  must(olxMemPrefetch(Queue, allocate(Device, OL_ALLOC_TYPE_MANAGED, 2), 8));
  ol_dimensions_t Group{}, Range{64, 1, 1};
  must(olxSuggestGroupSize(Kernel, &Range, &Group));
  expect(Group.x > 0 && Group.y == 1, "a group size");
}

void Attempt::exchange() {
  void *List = nullptr, *Signal = nullptr, *Handle = nullptr;
  ol_queue_handle_t Lender = makeQueue(Device), Borrower = nullptr;
  ol_event_handle_t Imported = nullptr;
  ol_symbol_handle_t Same = nullptr;
  must(olxGetNativeKernel(Kernel, &Handle));
  must(olxImportKernel(Program, Handle, OLX_OWNERSHIP_BORROW, &Same));
  must(launch(Queue, Data));
  must(olxGetNativeEvent(makeEvent(Queue), &Signal));
  must(olxImportEvent(Device, Signal, OLX_OWNERSHIP_BORROW, &Imported));
  Releases.emplace_back([=] { return olDestroyEvent(Imported); });
  must(olxGetNativeQueue(Lender, &List));
  must(olxImportQueue(Device, List, OLX_OWNERSHIP_BORROW, &Borrower));
  Releases.emplace_back([=] { return olDestroyQueue(Borrower); });
  Queues.push_back(Borrower);
  must(olWaitEvents(Borrower, &Imported, 1));
  must(launch(Borrower, Data));
  must(olSyncQueue(Borrower));
  must(olSyncQueue(Queue));
  expect(Same == Kernel && read(Data, Device) == 487, "imported handles");
}

void Attempt::annotate() {
  bool On = false;
  must(olxGetTracing(&On));
  must(olxPushRange("last", nullptr));
  must(olxNoteData(Device, OLX_DATA_COPIED_IN, "In", In.data(), 4));
  must(olxIgnoreLeak(Data));
  must(olxPopRange());
  // A trace is to show the shutdown too.
  if (!On)
    must(olxFinishTrace());
}

/// Even what the runtime could answer without the driver.
void Attempt::expectLoss() {
  auto Expect = [](ol_result_t Result, const char *Call) {
    if (!isLoss(Result))
      quit(std::string("the lost device went unreported by ") + Call);
  };
#define EXPECT_LOSS(Call) Expect(Call, #Call)
  void *Ptr = nullptr;
  bool Flag = false;
  ol_queue_handle_t NewQueue = nullptr;
  ol_event_handle_t NewEvent = nullptr;
  ol_program_handle_t NewProgram = nullptr;
  std::string Image = readFile(Folder + "/Library.spv");
  EXPECT_LOSS(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, 4, &Ptr));
  EXPECT_LOSS(olMemRegister(Device, Out.data(), 4, 0, &Ptr));
  EXPECT_LOSS(olCreateQueue(Device, &NewQueue));
  EXPECT_LOSS(olCreateProgram(Device, Image.data(), Image.size(), &NewProgram));
  const olx_image_desc_t Line{sizeof(Line), 1, {1}};
  olx_image_handle_t NewImage = nullptr;
  EXPECT_LOSS(olxCreateImage(Device, &Line, &NewImage));
  if (!Data)
    return;
  for (ol_queue_handle_t On : {Queue, Idle, ol_queue_handle_t()}) {
    EXPECT_LOSS(olMemcpy(On, Data, Device, In.data(), Host, 4));
    EXPECT_LOSS(olMemFill(On, Data, 4, In.data(), 4));
    if (Kernel)
      EXPECT_LOSS(launch(On, Data));
    if (!On)
      continue;
    EXPECT_LOSS(olSyncQueue(On));
    EXPECT_LOSS(olGetQueueInfo(On, OL_QUEUE_INFO_EMPTY, 1, &Flag));
    EXPECT_LOSS(olCreateEvent(On, &NewEvent));
    EXPECT_LOSS(olLaunchHostFunction(On, [](void *) {}, nullptr));
    EXPECT_LOSS(olxGetNativeQueue(On, &Ptr));
    EXPECT_LOSS(olxBeginRecording(On));
    if (Event)
      EXPECT_LOSS(olWaitEvents(On, &Event, 1));
  }
  if (Event) {
    EXPECT_LOSS(olSyncEvent(Event));
    EXPECT_LOSS(olGetEventInfo(Event, OL_EVENT_INFO_IS_COMPLETE, 1, &Flag));
  }
#undef EXPECT_LOSS
}

bool Attempt::run() {
  bool Failed = false;
  try {
    describe();
    Queue = makeQueue(Device);
    Idle = makeQueue(Device);
    Data = allocate(Device, OL_ALLOC_TYPE_DEVICE, 2);
    partition();
    build();
    link();
    transfer();
    compute();
    if (has(OLX_FEATURE_IMAGES))
      paint();
    cooperate();
    order();
    replay();
    measure();
    exchange();
    annotate();
    must(olxTrimMemoryPools(Device));
    import();
    share();
  } catch (Stopped) {
    Failed = true;
  }
  for (ol_queue_handle_t Made : Queues)
    Failed |= note(olSyncQueue(Made));
  if (Lost)
    expectLoss();
  for (; !Releases.empty(); Releases.pop_back())
    Failed |= note(Releases.back()());
  return !Failed;
}

/// A device that cannot be set up is no error of olInit's.
std::vector<ol_device_handle_t> start() {
  check(olInit());
  check(olxIterateMissingDeviceReasons(
      [](const olx_reason_t *Reason, void *) {
        if (Reason->IsFault)
          printf("error: %s\n", Reason->Text);
        Lost |=
            std::string(Reason->Text).find("DEVICE_LOST") != std::string::npos;
        return true;
      },
      nullptr));
  return listDevices();
}

} // namespace

int main(int Argc, char **Argv) {
  if (Argc < 2)
    quit("usage: workload <folder of images> [--simulated]");
  Folder = Argv[1];
  Simulated = Argc > 2;

  std::vector<ol_device_handle_t> Devices = start();
  if (Devices.size() == 1 && !Lost) {
    check(olShutDown());
    Devices = start();
  }
  bool Done = Devices.size() > 1 &&
              (Attempt(Devices).run() || (!Lost && Attempt(Devices).run()));
  if (!Done && !Lost)
    quit("the second attempt failed too");
  check(olShutDown());
  puts(!Done       ? "shut down without the device"
       : Simulated ? "all calls succeeded"
                   : "all results are right");
}
