// Our versions of the kernels that Muller and Hoffmann analyse, under their names.

__device__ int thread_in_grid() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void vectorAdd(const float* a, const float* b, float* c, int n) {
  const int i = thread_in_grid();
  if (i < n) c[i] = a[i] + b[i];
}

// Each addSub adds the vector a to the even rows of b, and takes it from the odd ones.

// A thread for each row: neighbours take different branches, and are a row apart in memory.
__global__ void addSub0(const int* a, int* b, int w, int h) {
  const int row = thread_in_grid();
  for (int i = 0; i < w; ++i) {
    if (row % 2 == 0) {
      b[row * w + i] += a[i];
    } else {
      b[row * w + i] -= a[i];
    }
  }
}

// A thread for each pair of rows: no branch.
__global__ void addSub1(const int* a, int* b, int w, int h) {
  const int row = 2 * thread_in_grid();
  for (int i = 0; i < w; ++i) {
    b[row * w + i] += a[i];
    b[(row + 1) * w + i] -= a[i];
  }
}

// A thread for each column: neighbours in memory too.
__global__ void addSub2(const int* a, int* b, int w, int h) {
  const int column = thread_in_grid();
  for (int row = 0; row < h; row += 2) {
    b[row * w + column] += a[column];
    b[(row + 1) * w + column] -= a[column];
  }
}

// The vector is read from global memory once.
__global__ void addSub3(const int* a, int* b, int w, int h) {
  __shared__ int kept[1024];
  const int column = thread_in_grid();
  kept[threadIdx.x] = a[column];
  for (int row = 0; row < h; row += 2) {
    b[row * w + column] += kept[threadIdx.x];
    b[(row + 1) * w + column] -= kept[threadIdx.x];
  }
}

// Each reduction sums a block's part of `in`. A block's size is a power of two.

__device__ int value_or_zero(const int* in, int i, int n) {
  return i < n ? in[i] : 0;
}

// The threads at work drift apart, so every warp diverges.
__global__ void reduce0(const int* in, int* sums, int n) {
  __shared__ int partial[1024];
  const unsigned t = threadIdx.x;
  partial[t] = value_or_zero(in, thread_in_grid(), n);
  __syncthreads();
  for (unsigned gap = 1; gap < blockDim.x; gap *= 2) {
    if (t % (2 * gap) == 0) partial[t] += partial[t + gap];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}

// They stay together, but their addresses drift into the same banks.
__global__ void reduce1(const int* in, int* sums, int n) {
  __shared__ int partial[1024];
  const unsigned t = threadIdx.x;
  partial[t] = value_or_zero(in, thread_in_grid(), n);
  __syncthreads();
  for (unsigned gap = 1; gap < blockDim.x; gap *= 2) {
    const unsigned i = 2 * gap * t;
    if (i < blockDim.x) partial[i] += partial[i + gap];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}

// Folds the upper half onto the lower, which keeps both together.
__device__ void fold_halves(int own, int* sums) {
  __shared__ int partial[1024];
  const unsigned t = threadIdx.x;
  partial[t] = own;
  __syncthreads();
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    if (t < half) partial[t] += partial[t + half];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}

__global__ void reduce2(const int* in, int* sums, int n) {
  fold_halves(value_or_zero(in, thread_in_grid(), n), sums);
}

// Each thread starts with two values.
__global__ void reduce3(const int* in, int* sums, int n) {
  const int i = 2 * blockIdx.x * blockDim.x + threadIdx.x;
  fold_halves(value_or_zero(in, i, n) + value_or_zero(in, i + blockDim.x, n), sums);
}

// Each product is of N x N matrices, in blocks of 32 x 32 threads. N is a multiple of 32.

constexpr int tile = 32;

template <bool Transposed>
__device__ void multiply_by_tiles(const float* a, const float* b, float* c, int N) {
  __shared__ float left[tile][tile];
  __shared__ float right[tile][tile];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int row = blockIdx.y * tile + y;
  const int column = blockIdx.x * tile + x;
  float sum = 0;
  for (int step = 0; step < N / tile; ++step) {
    (Transposed ? left[x][y] : left[y][x]) = a[row * N + step * tile + x];
    right[y][x] = b[(step * tile + y) * N + column];
    __syncthreads();
    for (int k = 0; k < tile; ++k) sum += (Transposed ? left[k][y] : left[y][k]) * right[k][x];
    __syncthreads();
  }
  c[row * N + column] = sum;
}

__global__ void matMul(const float* a, const float* b, float* c, int N) {
  multiply_by_tiles<false>(a, b, c, N);
}

// A warp writes a column of the left tile, all of which is in one bank.
__global__ void matMulTrans(const float* a, const float* b, float* c, int N) {
  multiply_by_tiles<true>(a, b, c, N);
}

// No tiles, and a branch on the data.
__global__ void matMulBad(const float* a, const float* b, float* c, int N) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int column = thread_in_grid();
  float sum = 0;
  for (int k = 0; k < N; ++k) {
    const float factor = b[k * N + column];
    if (factor != 0) sum += a[row * N + k] * factor;
  }
  c[row * N + column] = sum;
}

// A block of 256 threads counts bytes into a row of `counts`.
__global__ void histogram256(const unsigned char* bytes, unsigned* counts, int n) {
  __shared__ unsigned own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = thread_in_grid(); i < n; i += gridDim.x * blockDim.x) atomicAdd(&own[bytes[i]], 1);
  __syncthreads();
  counts[thread_in_grid()] = own[threadIdx.x];
}

// In fixed point, so that every compiler rounds alike.
__global__ void mandelbrot(int* escapes, int N, int limit) {
  constexpr int one = 1 << 12;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int column = thread_in_grid();
  const int real = 3 * one * column / N - 2 * one;
  const int imaginary = 3 * one * row / N - 3 * one / 2;
  int x = 0;
  int y = 0;
  int count = 0;
  for (; count < limit && x * x + y * y < 4 * one * one; ++count) {
    const int next = (x * x - y * y) / one + real;
    y = 2 * x * y / one + imaginary;
    x = next;
  }
  escapes[row * N + column] = count;
}

// Branch distribution: both sides of a branch have the same inner loop.

__device__ int churn(int x, int M) {
  for (int j = 0; j < M; ++j) x = (5 * x + j) % 1021;
  return x;
}

__global__ void brdisBefore(int* values, int N, int M) {
  int x = values[thread_in_grid()];
  for (int i = 0; i < N; ++i) {
    if (x % 2 == 0) {
      x = churn(x + 1, M) + 2;
    } else {
      x = churn(x + 3, M) + 5;
    }
  }
  values[thread_in_grid()] = x;
}

// With the loop taken out, a warp diverges twice as often and takes half the steps.
__global__ void brdisAfter(int* values, int N, int M) {
  int x = values[thread_in_grid()];
  for (int i = 0; i < N; ++i) {
    const bool even = x % 2 == 0;
    if (even) {
      x += 1;
    } else {
      x += 3;
    }
    x = churn(x, M);
    if (even) {
      x += 2;
    } else {
      x += 5;
    }
  }
  values[thread_in_grid()] = x;
}
