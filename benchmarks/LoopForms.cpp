//===- LoopForms.cpp - Forms of OpenMP loops, on device and host ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "LoopForms.h"

// clang-format off
#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define LOOP(Directive, ...)                                                   \
  [](double *Out, const double *In, int N) {                                   \
    double Sum = 0;                                                            \
    [[maybe_unused]] int Bins[256] = {};                                       \
    PRAGMA(omp Directive)                                                      \
    __VA_ARGS__                                                                \
    (void)Out;                                                                 \
    return Sum + Bins[7];                                                      \
  }
#define FORM(Name, Device, Host, ...)                                          \
  {"form_" Name, "target " #Device,                                            \
   LOOP(target Device is_device_ptr(Out, In), __VA_ARGS__),                    \
   LOOP(Host, __VA_ARGS__)}
/// For clauses that both sides have.
#define COMBINED(Name, Clauses, ...)                                           \
  FORM(Name, teams distribute parallel for Clauses, parallel for Clauses,      \
       __VA_ARGS__)
#define EACH for (int I = 0; I < N * N; ++I)

const std::vector<benchmark::LoopForm> &benchmark::getLoopForms() {
  static const std::vector<LoopForm> Forms = {
      COMBINED("plain", , EACH Out[I] = 2 * In[I];),
      COMBINED("static", schedule(static), EACH Out[I] = 2 * In[I];),
      COMBINED("dynamic", schedule(dynamic, 64), EACH Out[I] = 2 * In[I];),
      FORM("sized",
           teams distribute parallel for num_teams(64) thread_limit(256),
           parallel for, EACH Out[I] = 2 * In[I];),
      COMBINED("collapse", collapse(2),
               for (int I = 1; I < N - 1; ++I)
                 for (int J = 1; J < N - 1; ++J)
                   Out[I * N + J] = In[I * N + J - 1] + In[I * N + J + N];),
      COMBINED("sum", reduction(+ : Sum), EACH Sum += In[I];),
      COMBINED("simd_sum", simd reduction(+ : Sum), EACH Sum += In[I];),
      COMBINED("array_sum", reduction(+ : Bins),
               EACH ++Bins[int(In[I]) % 256];),
      COMBINED("firstprivate", firstprivate(Bins),
               EACH Out[I] = Bins[int(In[I]) % 256];),
      COMBINED("lastprivate", lastprivate(Sum), EACH Out[I] = Sum = In[I];),
      FORM("critical", teams distribute parallel for map(Sum), parallel for,
           for (int I = 0; I < N * N / 16; ++I) {
             PRAGMA(omp critical)
             Sum += In[I];
           }),
      FORM("nested", teams distribute, parallel for,
           for (int I = 0; I < N; ++I) {
             PRAGMA(omp parallel for)
             for (int J = 0; J < N; ++J)
               Out[I * N + J] = 2 * In[I * N + J];
           })};
  return Forms;
}
// clang-format on
