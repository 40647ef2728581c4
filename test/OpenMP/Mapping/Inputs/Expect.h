#ifndef EXPECT_H
#define EXPECT_H

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(Condition)                                                      \
  do {                                                                         \
    if (!(Condition)) {                                                        \
      printf("%s:%d: not true: %s\n", __FILE__, __LINE__, #Condition);         \
      exit(1);                                                                 \
    }                                                                          \
  } while (0)

static inline int isPresent(const void *Host) {
  return omp_target_is_present(Host, omp_get_default_device());
}

static inline void expectOnDevice(void) {
  int OnHost = 1;
#pragma omp target map(from : OnHost)
  OnHost = omp_is_initial_device();
  EXPECT(!OnHost);
}

#endif
