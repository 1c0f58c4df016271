CFLAGS = -O3 -march=native
NVCCFLAGS = -O3 -arch=native

all: serial openmp cuda

serial: jacobi.c plate.h
	$(CC) $(CFLAGS) -o $@ $<

openmp: jacobi.c plate.h
	$(CC) $(CFLAGS) -fopenmp -o $@ $<

cuda: jacobi.cu plate.h
	nvcc $(NVCCFLAGS) -o $@ $<
