// LLVM joins two copies into a memmove, whose source it knows to be in a team's
// memory, and whose destination may be anywhere.
// RUN: %{cc} -O2 %s -o %t && %{run} %t

#include "../Mapping/Inputs/Expect.h"

typedef struct {
  int Values[20];
} Row;

int main(int One, char **Words) {
  Row Rows[2] = {0};
#pragma omp target teams num_teams(1) map(Rows)
  {
    Row Tile, *Chosen = Rows;
#pragma omp parallel for
    for (int I = 0; I < 20; ++I) {
      Tile.Values[I] = I;
      if (I == 0)
        Chosen = One ? &Rows[1] : &Tile;
    }
    Row *To = Chosen;
    Row Between = Tile;
    *To = Between;
  }
  for (int I = 0; I < 20; ++I)
    EXPECT(Rows[0].Values[I] == 0 && Rows[1].Values[I] == I);
}
