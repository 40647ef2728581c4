//===- OpenCLBuiltins.h - Built-ins that clang 22 gets wrong ----*- C -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// For kernels in OpenCL C and C++ for OpenCL. offload_add_spirv gives it to
// clang with -include. LLVM's SPIR-V back end translates these built-in
// functions wrongly, and no driver can tell from the SPIR-V what was meant.
//
// clang declares a built-in only if its name is unknown, so each name here
// needs all of its overloads.
//
//===----------------------------------------------------------------------===//

#if !defined(OFFLOAD_OPENCLBUILTINS_H) && defined(_OPENCL_BASE_H_)
#define OFFLOAD_OPENCLBUILTINS_H

#pragma clang system_header
// clang-format off

#if !defined(__OPENCL_CPP_VERSION__) && __OPENCL_C_VERSION__ < 120
#pragma OPENCL EXTENSION cl_clang_storage_class_specifiers : enable
#endif

// In C++ clang declares its own overloads too, which are not static.
#ifdef __OPENCL_CPP_VERSION__
#define OLX_DEFINE inline __attribute__((overloadable, always_inline))
#else
#define OLX_DEFINE static inline __attribute__((overloadable, always_inline))
#endif

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define OLX_IF_HALF(...) __VA_ARGS__
#else
#define OLX_IF_HALF(...)
#endif
#ifdef cl_khr_fp64
#define OLX_IF_DOUBLE(...) __VA_ARGS__
#else
#define OLX_IF_DOUBLE(...)
#endif
#ifdef __opencl_c_generic_address_space
#define OLX_IF_GENERIC(...) __VA_ARGS__
#else
#define OLX_IF_GENERIC(...)
#endif

//===-- Conversions -------------------------------------------------------===//
//
// The back end saturates as if the source's signedness were the opposite of the
// result's. It also writes invalid instructions for a conversion that keeps the
// width, and for a rounding mode between integers.

#define OLX_EACH_INTEGER(F, ...)                                               \
  F(char, __VA_ARGS__) F(uchar, __VA_ARGS__) F(short, __VA_ARGS__)             \
  F(ushort, __VA_ARGS__) F(int, __VA_ARGS__) F(uint, __VA_ARGS__)              \
  F(long, __VA_ARGS__) F(ulong, __VA_ARGS__)
#define OLX_EACH_FLOAT(F, ...)                                                 \
  F(float, __VA_ARGS__) OLX_IF_DOUBLE(F(double, __VA_ARGS__))                  \
  OLX_IF_HALF(F(half, __VA_ARGS__))
#define OLX_EACH_MODE(F, ...)                                                  \
  F(_rte, __VA_ARGS__) F(_rtz, __VA_ARGS__) F(_rtp, __VA_ARGS__)               \
  F(_rtn, __VA_ARGS__)
#define OLX_EACH_VECTOR(F, ...)                                                \
  F(2, __VA_ARGS__) F(3, __VA_ARGS__) F(4, __VA_ARGS__) F(8, __VA_ARGS__)      \
  F(16, __VA_ARGS__)

#define OLX_MOST(T) (~0UL >> (64 - 8 * sizeof(T) + ((T) - 1 < 0)))
#define OLX_LEAST(T) ((T) - 1 < 0 ? -(long)OLX_MOST(T) - 1 : 0)
#define OLX_CAST(X, To) (To)(X)

/// Leaves an overload to the back end.
#define OLX_KEEP(From, To, N, Name)                                            \
  __attribute__((overloadable, const)) To##N Name(From##N);

#define OLX_BETWEEN_INTEGERS(From, To, N, Cast)                                \
  OLX_DEFINE To##N convert_##To##N(From##N __x) { return Cast(__x, To##N); }   \
  OLX_DEFINE To##N convert_##To##N##_sat(From##N __x) {                        \
    if (OLX_LEAST(To) > OLX_LEAST(From))                                       \
      __x = __builtin_elementwise_max(__x, (From##N)(From)OLX_LEAST(To));      \
    if (OLX_MOST(To) < OLX_MOST(From))                                         \
      __x = __builtin_elementwise_min(__x, (From##N)(From)OLX_MOST(To));       \
    return Cast(__x, To##N);                                                   \
  }
#define OLX_IGNORE_MODE(From, To, N, Name, Mode)                               \
  OLX_DEFINE To##N Name##Mode(From##N __x) { return Name(__x); }
#define OLX_ROUND_TO_INTEGER(Mode, To, N, Name)                                \
  OLX_EACH_INTEGER(OLX_IGNORE_MODE, To, N, Name, Mode)                         \
  OLX_EACH_FLOAT(OLX_KEEP, To, N, Name##Mode)
#define OLX_TO_INTEGER(N, To, Cast)                                            \
  OLX_EACH_INTEGER(OLX_BETWEEN_INTEGERS, To, N, Cast)                          \
  OLX_EACH_FLOAT(OLX_KEEP, To, N, convert_##To##N)                             \
  OLX_EACH_FLOAT(OLX_KEEP, To, N, convert_##To##N##_sat)                       \
  OLX_EACH_MODE(OLX_ROUND_TO_INTEGER, To, N, convert_##To##N)                  \
  OLX_EACH_MODE(OLX_ROUND_TO_INTEGER, To, N, convert_##To##N##_sat)
#define OLX_TO_INTEGERS(To)                                                    \
  OLX_TO_INTEGER(, To, OLX_CAST)                                               \
  OLX_EACH_VECTOR(OLX_TO_INTEGER, To, __builtin_convertvector)

#define OLX_ROUND_TO_FLOAT(Mode, To, N)                                        \
  OLX_DEFINE To##N convert_##To##N##Mode(To##N __x) { return __x; }            \
  OLX_EACH_INTEGER(OLX_KEEP, To, N, convert_##To##N##Mode)                     \
  OLX_EACH_FLOAT(OLX_KEEP, To, N, convert_##To##N##Mode)
#define OLX_TO_FLOAT(N, To)                                                    \
  OLX_ROUND_TO_FLOAT(, To, N) OLX_EACH_MODE(OLX_ROUND_TO_FLOAT, To, N)
#define OLX_TO_FLOATS(To) OLX_TO_FLOAT(, To) OLX_EACH_VECTOR(OLX_TO_FLOAT, To)

OLX_TO_INTEGERS(char)
OLX_TO_INTEGERS(uchar)
OLX_TO_INTEGERS(short)
OLX_TO_INTEGERS(ushort)
OLX_TO_INTEGERS(int)
OLX_TO_INTEGERS(uint)
OLX_TO_INTEGERS(long)
OLX_TO_INTEGERS(ulong)
OLX_TO_FLOATS(float)
OLX_IF_DOUBLE(OLX_TO_FLOATS(double))
OLX_IF_HALF(OLX_TO_FLOATS(half))

//===-- Single functions --------------------------------------------------===//

// The back end steps by 3 elements instead of 4.
#define OLX_LOAD_ALIGNED(Space)                                                \
  OLX_DEFINE float3 vloada_half3(size_t __i, const Space half *__p) {          \
    return vload_half3(0, __p + 4 * __i);                                      \
  }
OLX_LOAD_ALIGNED(__global)
OLX_LOAD_ALIGNED(__local)
OLX_LOAD_ALIGNED(__constant)
OLX_LOAD_ALIGNED(__private)
OLX_IF_GENERIC(OLX_LOAD_ALIGNED(__generic))

// The back end gives SPIR-V's number for the type, which counts from 0.
#define get_image_channel_data_type(...)                                       \
  (get_image_channel_data_type(__VA_ARGS__) + CLK_SNORM_INT8)

// The back end gives the integers to OpAny and OpAll, which take truth values.
#define OLX_TEST_SIGNS(N, T)                                                   \
  OLX_DEFINE int any(T##N __x) { return any(__x.lo | __x.hi); }                \
  OLX_DEFINE int all(T##N __x) { return all(__x.lo & __x.hi); }
#define OLX_ANY_AND_ALL(T)                                                     \
  OLX_DEFINE int any(T __x) { return __x < 0; }                                \
  OLX_DEFINE int all(T __x) { return __x < 0; }                                \
  OLX_DEFINE int any(T##2 __x) { return (__x.x | __x.y) < 0; }                 \
  OLX_DEFINE int all(T##2 __x) { return (__x.x & __x.y) < 0; }                 \
  OLX_DEFINE int any(T##3 __x) { return (__x.x | __x.y | __x.z) < 0; }         \
  OLX_DEFINE int all(T##3 __x) { return (__x.x & __x.y & __x.z) < 0; }         \
  OLX_TEST_SIGNS(4, T) OLX_TEST_SIGNS(8, T) OLX_TEST_SIGNS(16, T)
OLX_ANY_AND_ALL(char)
OLX_ANY_AND_ALL(short)
OLX_ANY_AND_ALL(int)
OLX_ANY_AND_ALL(long)

//===-- Atomics -----------------------------------------------------------===//
//
// The back end drops the default order, and narrows the default scope and some
// explicit ones to the work group. It passes a call of __spirv_<Name> on as the
// instruction Op<Name>, so these give it SPIR-V's operands.

#define OLX_SPIRV __attribute__((overloadable))
#define OLX_DEVICE_SCOPE 1
#define OLX_RELAXED 0

#define OLX_DECLARE_UPDATE(Op, T, Space)                                       \
  OLX_SPIRV T __spirv_Atomic##Op(volatile Space T *, int, int, T);
#define OLX_DECLARE_INTEGER(T, Space)                                          \
  OLX_DECLARE_UPDATE(Exchange, T, Space) OLX_DECLARE_UPDATE(IAdd, T, Space)    \
  OLX_DECLARE_UPDATE(ISub, T, Space) OLX_DECLARE_UPDATE(And, T, Space)         \
  OLX_DECLARE_UPDATE(Or, T, Space) OLX_DECLARE_UPDATE(Xor, T, Space)           \
  OLX_DECLARE_UPDATE(SMin, T, Space) OLX_DECLARE_UPDATE(SMax, T, Space)        \
  OLX_DECLARE_UPDATE(UMin, T, Space) OLX_DECLARE_UPDATE(UMax, T, Space)        \
  OLX_SPIRV T __spirv_AtomicCompareExchange(volatile Space T *, int, int, int, \
                                            T, T);

// The atomic functions of OpenCL 1 have relaxed order.
#define OLX_OLD_UPDATE(Name, Op, T, Space)                                     \
  OLX_DEFINE T Name(volatile Space T *__p, T __x) {                            \
    return __spirv_Atomic##Op(__p, OLX_DEVICE_SCOPE, OLX_RELAXED, __x);        \
  }
#define OLX_OLD_ATOMICS(Prefix, T, Sign, Space)                                \
  OLX_OLD_UPDATE(Prefix##_xchg, Exchange, T, Space)                            \
  OLX_OLD_UPDATE(Prefix##_add, IAdd, T, Space)                                 \
  OLX_OLD_UPDATE(Prefix##_sub, ISub, T, Space)                                 \
  OLX_OLD_UPDATE(Prefix##_and, And, T, Space)                                  \
  OLX_OLD_UPDATE(Prefix##_or, Or, T, Space)                                    \
  OLX_OLD_UPDATE(Prefix##_xor, Xor, T, Space)                                  \
  OLX_OLD_UPDATE(Prefix##_min, Sign##Min, T, Space)                            \
  OLX_OLD_UPDATE(Prefix##_max, Sign##Max, T, Space)                            \
  OLX_DEFINE T Prefix##_inc(volatile Space T *__p) {                           \
    return Prefix##_add(__p, (T)1);                                            \
  }                                                                            \
  OLX_DEFINE T Prefix##_dec(volatile Space T *__p) {                           \
    return Prefix##_sub(__p, (T)1);                                            \
  }                                                                            \
  OLX_DEFINE T Prefix##_cmpxchg(volatile Space T *__p, T __old, T __x) {       \
    return __spirv_AtomicCompareExchange(__p, OLX_DEVICE_SCOPE, OLX_RELAXED,   \
                                         OLX_RELAXED, __x, __old);             \
  }
#define OLX_OLD_ATOMICS_IN(Space)                                              \
  OLX_DECLARE_INTEGER(int, Space) OLX_DECLARE_INTEGER(uint, Space)             \
  OLX_DECLARE_INTEGER(long, Space) OLX_DECLARE_INTEGER(ulong, Space)           \
  OLX_DECLARE_UPDATE(Exchange, float, Space)                                   \
  OLX_OLD_ATOMICS(atomic, int, S, Space)                                       \
  OLX_OLD_ATOMICS(atomic, uint, U, Space)                                      \
  OLX_OLD_UPDATE(atomic_xchg, Exchange, float, Space)                          \
  OLX_OLD_ATOMICS(atom, int, S, Space) OLX_OLD_ATOMICS(atom, uint, U, Space)   \
  OLX_OLD_ATOMICS(atom, long, S, Space) OLX_OLD_ATOMICS(atom, ulong, U, Space)
OLX_OLD_ATOMICS_IN(__global)
OLX_OLD_ATOMICS_IN(__local)
OLX_IF_GENERIC(OLX_OLD_ATOMICS_IN(__generic))

#if defined(__OPENCL_CPP_VERSION__) || __OPENCL_C_VERSION__ >= 200

// The defaults. Their usual names, memory_order_seq_cst and memory_scope_device,
// are optional features of OpenCL 3.
#define OLX_STRONGEST (memory_order) __ATOMIC_SEQ_CST
#define OLX_DEVICE (memory_scope) __OPENCL_MEMORY_SCOPE_DEVICE

OLX_DEFINE int __olx_scope(memory_scope __s) {
  return __s == __OPENCL_MEMORY_SCOPE_WORK_ITEM    ? 4
         : __s == __OPENCL_MEMORY_SCOPE_SUB_GROUP  ? 3
         : __s == __OPENCL_MEMORY_SCOPE_WORK_GROUP ? 2
         : __s == __OPENCL_MEMORY_SCOPE_DEVICE     ? OLX_DEVICE_SCOPE
                                                   : 0;
}

/// Returns SPIR-V's semantics for an order. 0x300 makes it apply to both local
/// and global memory.
OLX_DEFINE int __olx_semantics(memory_order __o) {
  return __o == __ATOMIC_RELAXED   ? OLX_RELAXED
         : __o == __ATOMIC_ACQUIRE ? 0x302
         : __o == __ATOMIC_RELEASE ? 0x304
         : __o == __ATOMIC_ACQ_REL ? 0x308
                                   : 0x310;
}

#define OLX_LIST(...) __VA_ARGS__
/// Defines a function's three forms: with order and scope, with only an order,
/// and with neither. The last argument is the result of the first form.
#define OLX_ORDERED(Result, Name, Parameters, Arguments, ...)                  \
  OLX_DEFINE Result Name##_explicit(OLX_LIST Parameters, memory_order __o,     \
                                    memory_scope __s) {                        \
    return __VA_ARGS__;                                                        \
  }                                                                            \
  OLX_DEFINE Result Name##_explicit(OLX_LIST Parameters, memory_order __o) {   \
    return Name##_explicit(OLX_LIST Arguments, __o, OLX_DEVICE);               \
  }                                                                            \
  OLX_DEFINE Result Name(OLX_LIST Parameters) {                                \
    return Name##_explicit(OLX_LIST Arguments, OLX_STRONGEST);                 \
  }
#define OLX_OPERANDS(T, Space)                                                 \
  (volatile Space T *)__p, __olx_scope(__s), __olx_semantics(__o)
#define OLX_UPDATE(Name, Op, T, Space, Operand)                                \
  OLX_ORDERED(T, Name, (volatile Space atomic_##T * __p, T __x), (__p, __x),   \
              __spirv_Atomic##Op(OLX_OPERANDS(T, Space), Operand))

/// \p Bits is the integer type of \p T's size. \p Own is the address space of the
/// expected value. The weak form is the strong one, as SPIR-V 1.4 has no other.
#define OLX_COMPARE(Name, T, Bits, Space, Own)                                 \
  OLX_DEFINE bool Name##_explicit(volatile Space atomic_##T *__p, Own T *__e,  \
                                  T __x, memory_order __o, memory_order __f,   \
                                  memory_scope __s) {                          \
    Bits __wanted = as_##Bits(*__e);                                           \
    Bits __found = __spirv_AtomicCompareExchange(                              \
        OLX_OPERANDS(Bits, Space), __olx_semantics(__f), as_##Bits(__x),       \
        __wanted);                                                             \
    if (__found != __wanted)                                                   \
      *__e = as_##T(__found);                                                  \
    return __found == __wanted;                                                \
  }                                                                            \
  OLX_DEFINE bool Name##_explicit(volatile Space atomic_##T *__p, Own T *__e,  \
                                  T __x, memory_order __o, memory_order __f) { \
    return Name##_explicit(__p, __e, __x, __o, __f, OLX_DEVICE);               \
  }                                                                            \
  OLX_DEFINE bool Name(volatile Space atomic_##T *__p, Own T *__e, T __x) {    \
    return Name##_explicit(__p, __e, __x, OLX_STRONGEST, OLX_STRONGEST);       \
  }
#ifdef __opencl_c_generic_address_space
#define OLX_COMPARES(...) OLX_COMPARE(__VA_ARGS__, __generic)
#else
#define OLX_COMPARES(...)                                                      \
  OLX_COMPARE(__VA_ARGS__, __private) OLX_COMPARE(__VA_ARGS__, __global)       \
  OLX_COMPARE(__VA_ARGS__, __local)
#endif

#define OLX_ACCESSES(T, Bits, Space)                                           \
  OLX_SPIRV T __spirv_AtomicLoad(volatile Space T *, int, int);                \
  OLX_SPIRV void __spirv_AtomicStore(volatile Space T *, int, int, T);         \
  OLX_DECLARE_UPDATE(Exchange, T, Space)                                       \
  OLX_ORDERED(T, atomic_load, (volatile Space atomic_##T * __p), (__p),        \
              __spirv_AtomicLoad(OLX_OPERANDS(T, Space)))                      \
  OLX_ORDERED(void, atomic_store, (volatile Space atomic_##T * __p, T __x),    \
              (__p, __x), __spirv_AtomicStore(OLX_OPERANDS(T, Space), __x))    \
  OLX_UPDATE(atomic_exchange, Exchange, T, Space, __x)                         \
  OLX_COMPARES(atomic_compare_exchange_strong, T, Bits, Space)                 \
  OLX_COMPARES(atomic_compare_exchange_weak, T, Bits, Space)
#define OLX_INTEGER_ATOMICS(T, Sign, Space)                                    \
  OLX_ACCESSES(T, T, Space)                                                    \
  OLX_UPDATE(atomic_fetch_add, IAdd, T, Space, __x)                            \
  OLX_UPDATE(atomic_fetch_sub, ISub, T, Space, __x)                            \
  OLX_UPDATE(atomic_fetch_and, And, T, Space, __x)                             \
  OLX_UPDATE(atomic_fetch_or, Or, T, Space, __x)                               \
  OLX_UPDATE(atomic_fetch_xor, Xor, T, Space, __x)                             \
  OLX_UPDATE(atomic_fetch_min, Sign##Min, T, Space, __x)                       \
  OLX_UPDATE(atomic_fetch_max, Sign##Max, T, Space, __x)
/// Minimum and maximum of floats are loops, since SPIR-V's instructions for them
/// need an extension that clang is not given.
#define OLX_FLOAT_EXTREME(Which, T, Space)                                     \
  OLX_DEFINE T __olx_##Which(volatile Space atomic_##T *__p, T __x,            \
                             memory_order __o, memory_scope __s) {             \
    T __old = atomic_load_explicit(__p, memory_order_relaxed, __s);            \
    while (!atomic_compare_exchange_strong_explicit(                           \
        __p, &__old, f##Which(__old, __x), __o, memory_order_relaxed, __s))    \
      ;                                                                        \
    return __old;                                                              \
  }                                                                            \
  OLX_ORDERED(T, atomic_fetch_##Which,                                         \
              (volatile Space atomic_##T * __p, T __x), (__p, __x),            \
              __olx_##Which(__p, __x, __o, __s))
#define OLX_FLOAT_ATOMICS(T, Bits, Space)                                      \
  OLX_ACCESSES(T, Bits, Space)                                                 \
  OLX_DECLARE_UPDATE(FAddEXT, T, Space)                                        \
  OLX_UPDATE(atomic_fetch_add, FAddEXT, T, Space, __x)                         \
  OLX_UPDATE(atomic_fetch_sub, FAddEXT, T, Space, -__x)                        \
  OLX_FLOAT_EXTREME(min, T, Space) OLX_FLOAT_EXTREME(max, T, Space)
#define OLX_FLAGS(Space)                                                       \
  OLX_ORDERED(bool, atomic_flag_test_and_set,                                  \
              (volatile Space atomic_flag * __p), (__p),                       \
              __spirv_AtomicExchange(OLX_OPERANDS(int, Space), 1) != 0)        \
  OLX_ORDERED(void, atomic_flag_clear, (volatile Space atomic_flag * __p),     \
              (__p), __spirv_AtomicStore(OLX_OPERANDS(int, Space), 0))

#if defined(cl_khr_int64_base_atomics) && defined(cl_khr_int64_extended_atomics)
#define OLX_IF_LONG(...) __VA_ARGS__
#else
#define OLX_IF_LONG(...)
#endif
#define OLX_ATOMICS_IN(Space)                                                  \
  OLX_INTEGER_ATOMICS(int, S, Space) OLX_INTEGER_ATOMICS(uint, U, Space)       \
  OLX_FLOAT_ATOMICS(float, uint, Space) OLX_FLAGS(Space)                       \
  OLX_IF_HALF(OLX_DECLARE_INTEGER(ushort, Space)                               \
              OLX_FLOAT_ATOMICS(half, ushort, Space))                          \
  OLX_IF_LONG(OLX_INTEGER_ATOMICS(long, S, Space)                              \
              OLX_INTEGER_ATOMICS(ulong, U, Space)                             \
              OLX_IF_DOUBLE(OLX_FLOAT_ATOMICS(double, ulong, Space)))
OLX_ATOMICS_IN(__global)
OLX_ATOMICS_IN(__local)
OLX_IF_GENERIC(OLX_ATOMICS_IN(__generic))

#endif

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : disable
#endif

#endif
