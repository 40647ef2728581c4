#include <mpi.h>

int twice(int X);

int main(int Count, char **Words) {
  int Size = 0;
  MPI_Init(&Count, &Words);
  MPI_Comm_size(MPI_COMM_WORLD, &Size);
  MPI_Finalize();
  return twice(Size) != 2;
}
