//===- Upstream.td - The ol* functions of LLVM 22 ----------*- tablegen -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Table.td explains the entries. An entry that disagrees with OffloadAPI.h does
// not compile, and test/liboffload/abi.test finds one that is missing.
//
//===----------------------------------------------------------------------===//

// A query is a pair of functions: one gives the answer, and one its size.
multiclass Query<Parameter subject, string key_type> {
  defvar Key = Value<key_type, "PropName">;
  def "" : Upstream<[subject, Key, NonZeroSize<"PropSize">,
                     OutInfo<"PropValue", key = "PropName">]>;
  def Size : Upstream<[subject, Key, Out<"size_t *", "PropSizeRet">]>;
}

def OptionalQueue : Handle<Queue, "Queue",
                           if_null = "the call returns when the work is done">;

def olInit : Upstream<[], Initializes>;
def olShutDown : Upstream<[], ShutsDown>;

//===-- Platforms and devices ---------------------------------------------===//

def olIterateDevices : Upstream<[Pointer<"ol_device_iterate_cb_t", "Callback">,
                                 UserData]>;
defm olGetPlatformInfo : Query<Handle<Platform, "Platform">,
                               "ol_platform_info_t">;
defm olGetDeviceInfo : Query<Handle<Device, "Device">, "ol_device_info_t">;

//===-- Memory ------------------------------------------------------------===//

def olMemAlloc : Upstream<[Handle<Device, "Device">,
                           Value<"ol_alloc_type_t", "Type">,
                           NonZeroSize<"Size">,
                           Out<"void **", "AllocationOut">],
                          Allocates<"AllocationOut", "Size", "Type">>;
def olMemFree : Upstream<[Pointer<"void *", "Address">], Frees<"Address">>;
defm olGetMemInfo : Query<Pointer<"const void *", "Ptr">, "ol_mem_info_t">;
def olMemcpy : Upstream<[OptionalQueue,
                         Pointer<"void *", "DstPtr">,
                         Handle<Device, "DstDevice">,
                         Pointer<"const void *", "SrcPtr">,
                         Handle<Device, "SrcDevice">,
                         Value<"size_t", "Size">]>;
def olMemFill : Upstream<[OptionalQueue,
                          Pointer<"void *", "Ptr">,
                          Value<"size_t", "PatternSize">,
                          Pointer<"const void *", "PatternPtr">,
                          Value<"size_t", "FillSize">]>;
def olMemRegister : Upstream<[Handle<Device, "Device">,
                              Pointer<"void *", "Ptr">,
                              NonZeroSize<"Size">,
                              Value<"ol_memory_register_flags_t", "Flags">,
                              Out<"void **", "PinnedPtr">]>;
def olMemUnregister : Upstream<[Handle<Device, "Device">,
                                Pointer<"void *", "Ptr">], Releases>;

//===-- Queues and events -------------------------------------------------===//

def olCreateQueue : Upstream<[Handle<Device, "Device">,
                              OutHandle<Queue, "Queue">]>;
def olDestroyQueue : Upstream<[Handle<Queue, "Queue">], Destroys<"Queue">>;
def olSyncQueue : Upstream<[Handle<Queue, "Queue">]>;
defm olGetQueueInfo : Query<Handle<Queue, "Queue">, "ol_queue_info_t">;
def olLaunchHostFunction : Upstream<[
    Handle<Queue, "Queue">,
    Pointer<"ol_host_function_cb_t", "Callback">,
    UserData]>;

def olWaitEvents : Upstream<[Handle<Queue, "Queue">,
                             Pointer<"ol_event_handle_t *", "Events">,
                             Value<"size_t", "NumEvents">]>;
def olCreateEvent : Upstream<[Handle<Queue, "Queue">,
                              OutHandle<Event, "Event">]>;
def olDestroyEvent : Upstream<[Handle<Event, "Event">], Destroys<"Event">>;
def olSyncEvent : Upstream<[Handle<Event, "Event">]>;
defm olGetEventInfo : Query<Handle<Event, "Event">, "ol_event_info_t">;

//===-- Programs and kernels ----------------------------------------------===//

def olCreateProgram : Upstream<[Handle<Device, "Device">,
                                Pointer<"const void *", "ProgData">,
                                Value<"size_t", "ProgDataSize">,
                                OutHandle<Program, "Program">], Builds>;
def olIsValidBinary : Upstream<[Handle<Device, "Device">,
                                Pointer<"const void *", "ProgData">,
                                Value<"size_t", "ProgDataSize">,
                                Out<"bool *", "Valid">]>;
def olDestroyProgram : Upstream<[Handle<Program, "Program">],
                                Destroys<"Program">>;

def olGetSymbol : Upstream<[Handle<Program, "Program">,
                            Text<"Name">,
                            Value<"ol_symbol_kind_t", "Kind">,
                            OutHandle<Symbol, "Symbol">]>;
defm olGetSymbolInfo : Query<Handle<Symbol, "Symbol">, "ol_symbol_info_t">;

def LaunchSizeArgs : PrintedStruct<"const ol_kernel_launch_size_args_t *",
                                   "LaunchSizeArgs">;

// ArgumentsData is no Array, as LLVM has another error code for a null one.
def olLaunchKernel : Upstream<[OptionalQueue,
                               Handle<Device, "Device">,
                               Handle<Symbol, "Kernel">,
                               Value<"const void *", "ArgumentsData">,
                               Value<"size_t", "ArgumentsSize">,
                               LaunchSizeArgs]>;
def olCalculateOptimalOccupancy : Upstream<[Handle<Device, "Device">,
                                            Handle<Symbol, "Kernel">,
                                            Value<"size_t", "SharedMemory">,
                                            Out<"size_t *", "GroupSize">]>;
