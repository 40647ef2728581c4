// A thread reads back what it has just stored, at a stride of 2. A vectoriser
// must not move those loads above the stores.
// RUN: %{cc} -O2 %s -o %t && %{run} --also=not-strict %t

#include "../Mapping/Inputs/Expect.h"

enum { Count = 256 };

#define TEST_TYPE(Type)                                                        \
  do {                                                                         \
    Type In[Count], Out[Count];                                                \
    for (int I = 0; I < Count; ++I)                                            \
      In[I] = I % 5 + 1;                                                       \
    _Pragma("omp target teams num_teams(1) thread_limit(Count / 2)") {         \
      Type Tile[Count];                                                        \
      _Pragma("omp parallel") {                                                \
        int Own = 2 * omp_get_thread_num();                                    \
        Tile[Own] = In[Own], Tile[Own + 1] = In[Own + 1];                      \
        _Pragma("omp barrier");                                                \
        if (Own < Limit) {                                                     \
          Type First = Tile[Own];                                              \
          Tile[Own] = Tile[Own + 1];                                           \
          Tile[Own + 1] += First;                                              \
        }                                                                      \
        Out[Own] = Tile[Own], Out[Own + 1] = Tile[Own + 1];                    \
      }                                                                        \
    }                                                                          \
    for (int I = 0; I < Count; I += 2)                                         \
      EXPECT(Out[I] == In[I + 1] && Out[I + 1] == In[I] + In[I + 1]);          \
  } while (0)

int main(int One, char **Words) {
  int Limit = One * Count;
  TEST_TYPE(char);
  TEST_TYPE(short);
  TEST_TYPE(int);
}
