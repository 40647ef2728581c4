// Compiles only if kernel-driver/Xe.h agrees with Linux's header.
#include "kernel-driver/Xe.h"

#include <cstddef>
#include <drm/xe_drm.h>

using namespace offload::simulator::xe;

#define VALUE(Ours, Theirs) static_assert(unsigned(Ours) == unsigned(Theirs))
#define REQUEST(Ours, Theirs) VALUE(Ours, _IOC_NR(DRM_IOCTL_##Theirs))
#define SIZE(Ours, Theirs) VALUE(sizeof(Ours), sizeof(Theirs))
#define MEMBER(Ours, Theirs, Our, Their) VALUE(offsetof(Ours, Our), offsetof(Theirs, Their))

REQUEST(GetVersion, VERSION);
REQUEST(CloseBuffer, GEM_CLOSE);
REQUEST(ExportBuffer, PRIME_HANDLE_TO_FD);
REQUEST(ImportBuffer, PRIME_FD_TO_HANDLE);
REQUEST(QueryDevice, XE_DEVICE_QUERY);
REQUEST(CreateBuffer, XE_GEM_CREATE);
REQUEST(GetMapOffset, XE_GEM_MMAP_OFFSET);
REQUEST(CreateSpace, XE_VM_CREATE);
REQUEST(DestroySpace, XE_VM_DESTROY);
REQUEST(Bind, XE_VM_BIND);
REQUEST(CreateQueue, XE_EXEC_QUEUE_CREATE);
REQUEST(DestroyQueue, XE_EXEC_QUEUE_DESTROY);
REQUEST(GetQueueProperty, XE_EXEC_QUEUE_GET_PROPERTY);
REQUEST(Execute, XE_EXEC);
REQUEST(AwaitFence, XE_WAIT_USER_FENCE);
REQUEST(Advise, XE_MADVISE);
REQUEST(SetQueueProperty, XE_EXEC_QUEUE_SET_PROPERTY);

VALUE(Query::Clock, DRM_XE_DEVICE_QUERY_ENGINE_CYCLES);
VALUE(Query::Microcode, DRM_XE_DEVICE_QUERY_UC_FW_VERSION);
VALUE(Engine::Copy, DRM_XE_ENGINE_CLASS_COPY);
VALUE(Engine::Compute, DRM_XE_ENGINE_CLASS_COMPUTE);
VALUE(Config::HasLowLatency, DRM_XE_QUERY_CONFIG_FLAG_HAS_LOW_LATENCY);
VALUE(Config::HasSystemMemory, DRM_XE_QUERY_CONFIG_FLAG_HAS_CPU_ADDR_MIRROR);
VALUE(Topology::Simd16Units, DRM_XE_TOPO_SIMD16_EU_PER_DSS);
VALUE(Sync::UserFence, DRM_XE_SYNC_TYPE_USER_FENCE);
VALUE(BindOperation::MapHost, DRM_XE_VM_BIND_OP_MAP_USERPTR);
VALUE(BindOperation::Prefetch, DRM_XE_VM_BIND_OP_PREFETCH);
VALUE(BindOperation::ReadOnly, DRM_XE_VM_BIND_FLAG_READONLY);
VALUE(BindOperation::MirrorsHost, DRM_XE_VM_BIND_FLAG_CPU_ADDR_MIRROR);

MEMBER(Version, drm_version, NameLength, name_len);
MEMBER(Version, drm_version, Name, name);

SIZE(Prime, drm_prime_handle);
MEMBER(Prime, drm_prime_handle, Handle, handle);
MEMBER(Prime, drm_prime_handle, Flags, flags);
MEMBER(Prime, drm_prime_handle, File, fd);

MEMBER(Query, drm_xe_device_query, What, query);
MEMBER(Query, drm_xe_device_query, Size, size);
MEMBER(Query, drm_xe_device_query, Data, data);

SIZE(Engine, drm_xe_engine_class_instance);
MEMBER(Engine, drm_xe_engine_class_instance, Class, engine_class);
MEMBER(Engine, drm_xe_engine_class_instance, Instance, engine_instance);
MEMBER(Engine, drm_xe_engine_class_instance, Tile, gt_id);

SIZE(EngineEntry, drm_xe_engine);
MEMBER(EngineEntry, drm_xe_engine, Id, instance);

SIZE(Region, drm_xe_mem_region);
MEMBER(Region, drm_xe_mem_region, IsOnDevice, mem_class);
MEMBER(Region, drm_xe_mem_region, Instance, instance);
MEMBER(Region, drm_xe_mem_region, PageSize, min_page_size);
MEMBER(Region, drm_xe_mem_region, Size, total_size);
MEMBER(Region, drm_xe_mem_region, Used, used);
MEMBER(Region, drm_xe_mem_region, VisibleSize, cpu_visible_size);

SIZE(Tile, drm_xe_gt);
MEMBER(Tile, drm_xe_gt, TileId, tile_id);
MEMBER(Tile, drm_xe_gt, GtId, gt_id);
MEMBER(Tile, drm_xe_gt, ClockHz, reference_clock);
MEMBER(Tile, drm_xe_gt, NearRegions, near_mem_regions);
MEMBER(Tile, drm_xe_gt, FarRegions, far_mem_regions);
MEMBER(Tile, drm_xe_gt, Version, ip_ver_major);

MEMBER(Topology, drm_xe_query_topology_mask, Tile, gt_id);
MEMBER(Topology, drm_xe_query_topology_mask, Type, type);
MEMBER(Topology, drm_xe_query_topology_mask, Bytes, num_bytes);
MEMBER(Topology, drm_xe_query_topology_mask, Mask, mask);

SIZE(Clock, drm_xe_query_engine_cycles);
MEMBER(Clock, drm_xe_query_engine_cycles, HostClock, clockid);
MEMBER(Clock, drm_xe_query_engine_cycles, Bits, width);
MEMBER(Clock, drm_xe_query_engine_cycles, Ticks, engine_cycles);
MEMBER(Clock, drm_xe_query_engine_cycles, HostTime, cpu_timestamp);

MEMBER(NewBuffer, drm_xe_gem_create, Size, size);
MEMBER(NewBuffer, drm_xe_gem_create, Regions, placement);
MEMBER(NewBuffer, drm_xe_gem_create, Handle, handle);

MEMBER(MapOffset, drm_xe_gem_mmap_offset, Handle, handle);
MEMBER(MapOffset, drm_xe_gem_mmap_offset, Flags, flags);
MEMBER(MapOffset, drm_xe_gem_mmap_offset, Offset, offset);

MEMBER(NewSpace, drm_xe_vm_create, Id, vm_id);

SIZE(Sync, drm_xe_sync);
MEMBER(Sync, drm_xe_sync, Type, type);
MEMBER(Sync, drm_xe_sync, Address, addr);
MEMBER(Sync, drm_xe_sync, Value, timeline_value);

SIZE(BindOperation, drm_xe_vm_bind_op);
MEMBER(BindOperation, drm_xe_vm_bind_op, Handle, obj);
MEMBER(BindOperation, drm_xe_vm_bind_op, Offset, userptr);
MEMBER(BindOperation, drm_xe_vm_bind_op, Size, range);
MEMBER(BindOperation, drm_xe_vm_bind_op, Address, addr);
MEMBER(BindOperation, drm_xe_vm_bind_op, What, op);
MEMBER(BindOperation, drm_xe_vm_bind_op, Flags, flags);

MEMBER(Binding, drm_xe_vm_bind, Space, vm_id);
MEMBER(Binding, drm_xe_vm_bind, Count, num_binds);
MEMBER(Binding, drm_xe_vm_bind, One, bind);
MEMBER(Binding, drm_xe_vm_bind, NumSyncs, num_syncs);
MEMBER(Binding, drm_xe_vm_bind, Syncs, syncs);

MEMBER(NewQueue, drm_xe_exec_queue_create, Width, width);
MEMBER(NewQueue, drm_xe_exec_queue_create, Space, vm_id);
MEMBER(NewQueue, drm_xe_exec_queue_create, Id, exec_queue_id);
MEMBER(NewQueue, drm_xe_exec_queue_create, Engines, instances);

MEMBER(QueueProperty, drm_xe_exec_queue_get_property, Queue, exec_queue_id);
MEMBER(QueueProperty, drm_xe_exec_queue_get_property, Property, property);
MEMBER(QueueProperty, drm_xe_exec_queue_get_property, Value, value);

MEMBER(Execution, drm_xe_exec, Queue, exec_queue_id);
MEMBER(Execution, drm_xe_exec, NumSyncs, num_syncs);
MEMBER(Execution, drm_xe_exec, Syncs, syncs);
MEMBER(Execution, drm_xe_exec, Address, address);

MEMBER(FenceWait, drm_xe_wait_user_fence, Address, addr);
MEMBER(FenceWait, drm_xe_wait_user_fence, Comparison, op);
MEMBER(FenceWait, drm_xe_wait_user_fence, Flags, flags);
MEMBER(FenceWait, drm_xe_wait_user_fence, Value, value);
MEMBER(FenceWait, drm_xe_wait_user_fence, Mask, mask);
MEMBER(FenceWait, drm_xe_wait_user_fence, Timeout, timeout);
MEMBER(FenceWait, drm_xe_wait_user_fence, Queue, exec_queue_id);
