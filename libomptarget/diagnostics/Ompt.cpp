//===- Ompt.cpp - OMPT's device and target callbacks ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Most events have two callbacks: a plain one, and one for the external
// monitoring interface (EMI), which is called at both begin and end. A tool
// that sets both gets only the EMI callback. There is no target_map callback,
// because libomp tells tools that it is never called.
//
//===----------------------------------------------------------------------===//

#include "Ompt.h"

#include "OmptDevice.h"

#include <map>
#include <unistd.h>

extern "C" void ompt_libomp_connect(ompt_start_tool_result_t *);

namespace omptarget::ompt {
namespace {

/// libomp's entry points for us. They are set once, before HasTool.
struct {
  ompt_get_callback_t GetCallback;
  ompt_data_t *(*GetTask)(), *(*GetTargetTask)();
} Libomp;

std::atomic<bool> HasTool = false, IsFinalized = false;
/// The process that initialized the devices. A forked child leaves them alone.
std::atomic<pid_t> DeviceOwner = 0;
std::atomic<ompt_id_t> NextId = 1;
std::atomic<int> HostNumber = 0;

/// Asks libomp each time, because the tool may change its callbacks at any
/// time.
template <typename Fn> Fn getCallback(ompt_callbacks_t Event) {
  ompt_callback_t Found = nullptr;
  if (HasTool && !IsFinalized)
    Libomp.GetCallback(Event, &Found);
  return reinterpret_cast<Fn>(Found);
}
#define CALLBACK(Name)                                                         \
  getCallback<ompt_callback_##Name##_t>(ompt_callback_##Name)

/// The devices that the tool knows. They are never destroyed, because the tool
/// keeps pointers to them.
struct ToolDevices {
  static ToolDevices &get() {
    static ToolDevices &Instance = *new ToolDevices;
    return Instance;
  }

  /// Recursive, because the tool may use a device from its device_initialize
  /// callback, which runs under this lock.
  std::recursive_mutex Mutex;
  std::map<int, TracedDevice> Known;
  SmallVector<TracedDevice *> Initialized;
};

/// Returns the device with that number if the tool traces \p Event on it.
TracedDevice *findTrace(int Number, ompt_callbacks_t Event) {
  ToolDevices &All = ToolDevices::get();
  std::unique_lock Lock(All.Mutex);
  auto Found = All.Known.find(Number);
  TracedDevice *Device = Found == All.Known.end() ? nullptr : &Found->second;
  Lock.unlock();
  return Device && HasTool && Device->wants(Event) ? Device : nullptr;
}

/// A construct or routine that this thread is inside.
struct ActiveCall {
  int Device;
  const void *Caller;
  ActiveCall *Outer;
  /// Empty for a routine.
  std::optional<ompt_target_t> Kind;
  ompt_data_t *Task = nullptr, *TargetTask = nullptr;
  ompt_data_t Data = ompt_data_none;
};
thread_local ActiveCall *Current = nullptr;

ompt_record_ompt_t makeRecord(ompt_callbacks_t Event, ompt_device_time_t Time) {
  return {Event, Time, ompt_id_t(gettid()), Current->Data.value};
}

void notifyTarget(ompt_target_t Kind, ompt_scope_endpoint_t Point) {
  ActiveCall &Own = *Current;
  auto Emi = CALLBACK(target_emi);
  if (!Emi && Point == ompt_scope_begin)
    Own.Data.value = NextId++;
  if (Emi)
    Emi(Kind, Point, Own.Device, Own.Task, Own.TargetTask, &Own.Data,
        Own.Caller);
  else if (auto Plain = CALLBACK(target))
    Plain(Kind, Point, Own.Device, Own.Task, Own.Data.value, Own.Caller);

  if (TracedDevice *Trace = findTrace(Own.Device, ompt_callback_target)) {
    auto Record = makeRecord(ompt_callback_target, TracedDevice::now());
    Record.record.target = {Kind,           Point,
                            Own.Device,     Own.Task ? Own.Task->value : 0,
                            Own.Data.value, Own.Caller};
    Trace->add(Record);
  }
}

} // namespace

bool connect() {
  static ompt_start_tool_result_t Own{
      [](ompt_function_lookup_t LookUp, int, ompt_data_t *) {
        auto Bind = [&]<typename Fn>(Fn &Function, const char *Name) {
          return Function = reinterpret_cast<Fn>(LookUp(Name));
        };
        HasTool = Bind(Libomp.GetCallback, "ompt_get_callback") &&
                  Bind(Libomp.GetTask, "ompt_get_task_data") &&
                  Bind(Libomp.GetTargetTask, "ompt_get_target_task_data");
        return 0;
      },
      [](ompt_data_t *) { HasTool = false; }};
  ompt_libomp_connect(&Own);
  return HasTool;
}

//===-- Devices and images ------------------------------------------------===//

void initializeDevice(int Number, const OffloadDevice &Target) {
  if (!DeviceOwner)
    DeviceOwner = getpid();
  ToolDevices &All = ToolDevices::get();
  std::lock_guard Lock(All.Mutex);
  TracedDevice &Own =
      All.Known.try_emplace(Number, Number, Target).first->second;
  if (IsFinalized || llvm::is_contained(All.Initialized, &Own))
    return;
  All.Initialized.push_back(&Own);
  if (auto Notify = CALLBACK(device_initialize))
    Notify(Number, Target.Name.c_str(), &Own, TracedDevice::lookUp,
           /*documentation=*/nullptr);
}

void finalizeDevices() {
  if (!HasTool || (DeviceOwner && DeviceOwner != getpid()))
    return;
  ToolDevices &All = ToolDevices::get();
  std::unique_lock Lock(All.Mutex);
  SmallVector<TracedDevice *> Devices = std::exchange(All.Initialized, {});
  Lock.unlock();
  for (TracedDevice *Device : Devices) {
    Device->stop();
    if (auto Notify = CALLBACK(device_finalize))
      Notify(Device->Number);
  }
  IsFinalized = true;
}

void setHostNumber(int Number) { HostNumber = Number; }

void expectDevices() { IsFinalized = false; }

uint64_t loadImage(int Device, StringRef Image) {
  if (!HasTool)
    return 0;
  uint64_t Id = NextId++;
  auto *Unknown = reinterpret_cast<void *>(intptr_t(ompt_addr_none));
  if (auto Notify = CALLBACK(device_load))
    Notify(Device, /*filename=*/nullptr, /*offset_in_file=*/-1, Unknown,
           Image.size(), const_cast<char *>(Image.data()), Unknown, Id);
  return Id;
}

void unloadImage(int Device, uint64_t Id) {
  if (auto Notify = CALLBACK(device_unload); Notify && Id)
    Notify(Device, Id);
}

//===-- Constructs and routines -------------------------------------------===//

void beginCall(const CallSite &Where, int Device) {
  Current = new ActiveCall{Device, Where.Caller, Current};
  if (Where.Kind == CallSite::Routine || !HasTool)
    return;
  auto Kind = ompt_target_t(
      Where.Kind + (Where.NoWait ? ompt_target_nowait - ompt_target : 0));
  // This registers the thread with libomp, which may not know it yet.
  __kmpc_global_thread_num(nullptr);
  Current->Task = Libomp.GetTask();
  Current->TargetTask = Libomp.GetTargetTask();
  Current->Kind = Kind;
  notifyTarget(Kind, ompt_scope_begin);
}

void endCall() {
  assert(Current && "no call has begun");
  if (std::optional<ompt_target_t> Kind = Current->Kind)
    notifyTarget(*Kind, ompt_scope_end);
  delete std::exchange(Current, Current->Outer);
}

const void *getCaller() { return Current ? Current->Caller : nullptr; }

bool wantsData() {
  return CALLBACK(target_data_op_emi) || CALLBACK(target_data_op) ||
         (Current && findTrace(Current->Device, ompt_callback_target_data_op));
}

Error operate(DataOperation Kind, Endpoint From, const Endpoint &To,
              size_t Size, llvm::function_ref<Error()> Run) {
  if (!HasTool || !Current)
    return Run ? Run() : Error::success();

  auto Number = [](const Endpoint &Side) {
    return Side.Device == UnnamedDevice ? HostNumber.load() : Side.Device;
  };
  ompt_record_target_data_op_t Op{ompt_id_none,
                                  ompt_target_data_op_t(Kind),
                                  const_cast<void *>(From.Address),
                                  Number(From),
                                  const_cast<void *>(To.Address),
                                  Kind == Delete ? -1 : Number(To),
                                  Size,
                                  ompt_time_none,
                                  Current->Caller};
  auto Emi = CALLBACK(target_data_op_emi);
  auto Notify = [&](ompt_scope_endpoint_t Point) {
    if (Emi)
      Emi(Point, Current->TargetTask, &Current->Data, &Op.host_op_id, Op.optype,
          Op.src_addr, Op.src_device_num, Op.dest_addr, Op.dest_device_num,
          Size, Op.codeptr_ra);
  };
  if (!Emi)
    Op.host_op_id = NextId++;
  if (auto Plain = CALLBACK(target_data_op); Plain && !Emi)
    Plain(Current->Data.value, Op.host_op_id, Op.optype, Op.src_addr,
          Op.src_device_num, Op.dest_addr, Op.dest_device_num, Size,
          Op.codeptr_ra);
  Notify(ompt_scope_begin);
  ompt_device_time_t Start = TracedDevice::now();
  Error Err = Run ? Run() : Error::success();
  Op.end_time = TracedDevice::now();
  Op.dest_addr = const_cast<void *>(To.Address);
  Notify(ompt_scope_end);

  if (TracedDevice *Trace =
          findTrace(To.Device == UnnamedDevice ? From.Device : To.Device,
                    ompt_callback_target_data_op)) {
    auto Record = makeRecord(ompt_callback_target_data_op, Start);
    Record.record.target_data_op = Op;
    Trace->add(Record);
  }
  return Err;
}

Error copy(Stream &Commands, DataOperation Kind, Endpoint From, Endpoint To,
           size_t Size, llvm::function_ref<Error()> Start) {
  return operate(Kind, From, To, Size, [&] {
    Error Err = Start();
    return Err || !wantsData() ? std::move(Err) : Commands.wait();
  });
}

Error submit(Stream &Commands, uint32_t RequestedTeams, uint32_t Teams,
             llvm::function_ref<Error()> Launch) {
  assert(Current && "a kernel is launched inside a construct");
  auto Emi = CALLBACK(target_submit_emi);
  ompt_id_t Id = Emi ? ompt_id_none : NextId++;
  if (Emi)
    Emi(ompt_scope_begin, &Current->Data, &Id, RequestedTeams);
  else if (auto Plain = CALLBACK(target_submit))
    Plain(Current->Data.value, Id, RequestedTeams);

  TracedDevice *Trace = findTrace(Current->Device, ompt_callback_target_submit);
  std::pair<uint64_t, uint64_t> Span;
  Error Err = Trace ? Commands.time(Launch).moveInto(Span) : Launch();
  if (Emi)
    Emi(ompt_scope_end, &Current->Data, &Id, RequestedTeams);
  if (Trace && !Err) {
    auto Record = makeRecord(ompt_callback_target_submit, Span.first);
    Record.record.target_kernel = {Id, RequestedTeams, Teams, Span.second};
    Trace->add(Record);
  }
  return Err;
}

#undef CALLBACK

} // namespace omptarget::ompt
