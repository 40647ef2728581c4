// An OMPT tool that prints each event. Its setting TOOL is "plain", "emi", or
// "records" for the device tracing interface. It aborts on a broken promise.

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): glibc's switch.
#include <assert.h>
#include <dlfcn.h>
#include <omp-tools.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const Operations[] = {
    "", "alloc", "to", "from", "delete", "associate", "disassociate"};
static const char *const Points[] = {"", "begin", "end"};
static const char *const Kinds[] = {"", "target", "enter", "exit", "update"};

static int is(const char *Mode) { return !strcmp(getenv("TOOL"), Mode); }

static void expectProgram(const void *Code) {
  Dl_info File;
  assert(getenv("ANY_CALLER") ||
         (dladdr(Code, &File) && !strstr(File.dli_fname, ".so")));
}

static const char *getPlace(int Device) {
  return Device < 0 ? "-" : Device == omp_get_initial_device() ? "host" : "0";
}

static void onTarget(ompt_target_t Kind, ompt_scope_endpoint_t Point,
                     int Device, ompt_data_t *Task, ompt_id_t Id,
                     const void *Code) {
  expectProgram(Code);
  assert(Task);
  printf("%s %s%s on %d\n", Points[Point], Kinds[Kind % 8],
         Kind > 8 ? " nowait" : "", Device);
}

static void onData(ompt_id_t Target, ompt_id_t Id, ompt_target_data_op_t Kind,
                   void *From, int Source, void *To, int Sink, size_t Bytes,
                   const void *Code) {
  expectProgram(Code);
  assert(Id);
  printf("%s %zu, %s to %s\n", Operations[Kind], Bytes, getPlace(Source),
         getPlace(Sink));
}

static void onSubmit(ompt_id_t Target, ompt_id_t Id, unsigned Teams) {
  assert(Id);
  printf("submit %u teams\n", Teams);
}

static void onTargetEmi(ompt_target_t Kind, ompt_scope_endpoint_t Point,
                        int Device, ompt_data_t *Task, ompt_data_t *TargetTask,
                        ompt_data_t *Data, const void *Code) {
  assert(Data->value == (Point == ompt_scope_begin ? 0 : 7));
  Data->value = 7;
  onTarget(Kind, Point, Device, Task, 7, Code);
}

static void onDataEmi(ompt_scope_endpoint_t Point, ompt_data_t *TargetTask,
                      ompt_data_t *Data, ompt_id_t *Id,
                      ompt_target_data_op_t Kind, void *From, int Source,
                      void *To, int Sink, size_t Bytes, const void *Code) {
  if (Point == ompt_scope_begin) {
    *Id = Bytes + 1;
    return;
  }
  assert(*Id == Bytes + 1 && (To || Kind >= ompt_target_data_delete));
  onData(Data->value, *Id, Kind, From, Source, To, Sink, Bytes, Code);
}

static void onSubmitEmi(ompt_scope_endpoint_t Point, ompt_data_t *Data,
                        ompt_id_t *Id, unsigned Teams) {
  assert(Data->value == 7);
  if (Point == ompt_scope_begin)
    *Id = 9;
  else
    onSubmit(7, *Id == 9, Teams);
}

static ompt_device_t *Traced;
static ompt_function_lookup_t FindInDevice;
#define DEVICE_CALL(Name) ((Name##_t)FindInDevice(#Name))
static double Started;

static void onRequest(int Device, ompt_buffer_t **Buffer, size_t *Bytes) {
  *Buffer = malloc(*Bytes = 3 * sizeof(ompt_record_ompt_t) + 5);
}

static void expectSpan(ompt_device_time_t Start, ompt_device_time_t End) {
  assert(Start <= End);
  assert(Started <= DEVICE_CALL(ompt_translate_time)(Traced, Start));
  assert(End <= DEVICE_CALL(ompt_get_device_time)(Traced));
}

static void onComplete(int Device, ompt_buffer_t *Buffer, size_t Bytes,
                       ompt_buffer_cursor_t At, int Owned) {
  do {
    ompt_record_ompt_t *Next = DEVICE_CALL(ompt_get_record_ompt)(Buffer, At);
    if (Next->type == ompt_callback_target) {
      ompt_record_target_t Own = Next->record.target;
      onTarget(Own.kind, Own.endpoint, Own.device_num, &(ompt_data_t){0},
               Own.target_id, Own.codeptr_ra);
    } else if (Next->type == ompt_callback_target_data_op) {
      ompt_record_target_data_op_t Own = Next->record.target_data_op;
      expectSpan(Next->time, Own.end_time);
      onData(Next->target_id, Own.host_op_id, Own.optype, Own.src_addr,
             Own.src_device_num, Own.dest_addr, Own.dest_device_num, Own.bytes,
             Own.codeptr_ra);
    } else {
      ompt_record_target_kernel_t Own = Next->record.target_kernel;
      expectSpan(Next->time, Own.end_time);
      assert(Next->target_id && Own.granted_num_teams);
      onSubmit(Next->target_id, Own.host_op_id, Own.requested_num_teams);
    }
  } while (
      DEVICE_CALL(ompt_advance_buffer_cursor)(Traced, Buffer, Bytes, At, &At));
  if (Owned)
    free(Buffer);
}

static void onInitialize(int Number, const char *Type, ompt_device_t *Device,
                         ompt_function_lookup_t Find, const char *Notes) {
  printf("initialize %d\n", Number);
  if (!is("records"))
    return;
  Traced = Device;
  FindInDevice = Find;
  Started = omp_get_wtime();
  assert(DEVICE_CALL(ompt_set_trace_ompt)(Device, 1, 0) == ompt_set_always);
  assert(DEVICE_CALL(ompt_set_trace_ompt)(Device, 1, ompt_callback_flush) ==
         ompt_set_never);
  assert(DEVICE_CALL(ompt_start_trace)(Device, onRequest, onComplete));
}

static void onFinalize(int Number) { printf("finalize %d\n", Number); }

static uint64_t Loaded;
static void onLoad(int Number, const char *File, int64_t Offset, void *Address,
                   size_t Bytes, void *Host, void *Device, uint64_t Module) {
  assert(Bytes && Host);
  Loaded = Module;
  printf("load %d\n", Number);
}

static void onUnload(int Number, uint64_t Module) {
  assert(Module == Loaded);
  if (!is("records"))
    printf("unload %d\n", Number);
}

static int initialize(ompt_function_lookup_t Find, int Host, ompt_data_t *Own) {
  ompt_set_callback_t Set = (ompt_set_callback_t)Find("ompt_set_callback");
#define SET(Event, Function)                                                   \
  Set(ompt_callback_##Event, (ompt_callback_t)(Function))
  SET(device_initialize, onInitialize);
  SET(device_finalize, onFinalize);
  SET(device_load, onLoad);
  SET(device_unload, onUnload);
  assert(SET(target_map, abort) == ompt_set_never);
  if (is("plain")) {
    SET(target, onTarget);
    SET(target_data_op, onData);
    SET(target_submit, onSubmit);
  } else if (is("emi")) {
    SET(target_emi, onTargetEmi);
    SET(target_data_op_emi, onDataEmi);
    SET(target_submit_emi, onSubmitEmi);
  }
  return 1;
}

static void finalize(ompt_data_t *Own) { puts("the tool ends"); }

ompt_start_tool_result_t *ompt_start_tool(unsigned Version, const char *Name) {
  static ompt_start_tool_result_t Result = {initialize, finalize};
  return &Result;
}
