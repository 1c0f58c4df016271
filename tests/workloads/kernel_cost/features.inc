// Kernels that use the subset. A test compiles them as host code too, and compares the results.

enum class Colour : unsigned char { red = 3, green = 200 };
constexpr int square(int x) { return x * x; }
struct Shape { static constexpr int side = 5; };

struct Pair {
  int first = 7;
  int second = first + 1;
  __device__ int sum(int extra = 100) const { return first + second + extra; }
  __device__ int& larger_index(int* cells) { return cells[first > second]; }
};

template <class T, int N>
struct Vector {
  T at[N];
  __device__ T& operator[](int i) { return at[i]; }
  __device__ Vector operator+(const Vector& other) const {
    Vector sum{};
    for (int i = 0; i < N; ++i) sum.at[i] = at[i] + other.at[i];
    return sum;
  }
};

class Counter {
 public:
  __device__ explicit Counter(int& total, int step) : total_(total), step_(2 * step) {}
  __device__ explicit Counter(int& total) : Counter(total, 1) {}
  __device__ void tick() { [this] { total_ += step_ + bias_; }(); }
  __device__ explicit operator bool() const { return total_ > 9; }

 private:
  int& total_;
  int step_;
  int bias_ = 1;
};

__device__ inline void exchange(int& a, int& b) { const int kept = a; a = b; b = kept; }
__device__ inline void split(int x, int* high, int* low) { *high = x >> 2; *low = x & 3; }
// NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): as std::min does
__device__ inline const int& lesser(const int& a, const int& b) { if (b < a) return b; return a; }
__device__ inline int& either(bool first, int& a, int& b) { if (first) return a; return b; }
__device__ inline int total(const int values[], int count) { int sum = 0; while (count--) sum += *values++; return sum; }
__device__ inline Pair make_pair_of(int x) { if (x % 2) return {x, -x}; return Pair{.second = x}; }
template <class F> __device__ void three_times(F f) { for (int i = 0; i < 3; ++i) f(i); }
template <int N> __device__ int power(int x) { if constexpr (N == 0) return 1; else return x * power<N - 1>(x); }
template <class... T> __device__ int add_all(T... parts) { return (parts + ... + 0); }
#define TWICE(statement) do { statement; statement; } while (0)

__global__ void integers(const int* in, int* out) {
  const int t = threadIdx.x;
  int* own = out + 16 * t;
  const int x = in[t] * 37 - 50 + t;
  unsigned char byte = x;
  byte += 250;
  short narrow = x * 1000;
  *own++ = byte + narrow;
  *own++ = x / 7 + x % 7 + (x >> 1) + (unsigned(x) >> 28);
  *own++ = (x < 3u) + (~x ^ 5) + !x + -x;
  *own++ = int((1LL << 40) * x >> 38) + int(Colour::green) + square(Shape::side) + sizeof(Pair);
  long wide = x;
  wide <<= 33;
  wide /= 3;
  *own++ = int(wide >> 20);
  int y = x;
  y *= 1.5;
  *own++ = y++;
  *own++ = --y + (x > 0 && in[t + 1] > 1) + (x > 0 || in[t + 2] > 1);
  bool flag = x & 4;
  flag |= t == 3;
  own[0] = flag + int(own - out) + (t, 2)[in];
}

__global__ void floats(const int* in, int* out) {
  const int t = threadIdx.x;
  const float x = in[t] - 1.75f * t;
  const double y = x / 3.0;
  union { float real; int bits; } pun;
  pun.real = sqrtf(fabsf(x));
  out[4 * t] = pun.bits;
  out[4 * t + 1] = int(y * 1000) + int(floorf(x)) + (x < y) + bool(x);
  float z = -x;
  z++;
  out[4 * t + 2] = int(fminf(z, 9) * 4);
}

__global__ void control(const int* in, int* out) {
  const int t = threadIdx.x;
  int sum = 0;
  for (int i = 0;; ++i) {
    if (i == in[t]) continue;
    if (i > t % 7) break;
    switch (i + t % 3) {
      case 1: sum += 1;
      case 2:
      case 3: sum += 10; break;
      default: sum += 100;
      case 7: if (t % 2) continue; sum += 1000;
    }
    sum *= 2;
  }
  int j = 0;
  for (; j < t % 4;) ++j;
  for (j += 1;; ) if (++j > 4) break;
  do ++j; while (j % 3);
  if (const int k = t % 5; k > 2) sum += k; else if (int odd = k % 2) sum -= odd;
  TWICE(sum += j);
  out[t] = sum;
  if (t % 3 == 0) return;
  out[t + 64] = t % 2 ? in[t] : in[t + 1];
}

__global__ void objects(const int* in, int* out) {
  const int t = threadIdx.x;
  int* own = out + 16 * t;
  Pair a;
  Pair b = make_pair_of(t);
  a = t % 3 ? b : a;
  own[0] = a.sum() + b.sum(in[t]);
  ++a.larger_index(own + 1);
  Vector<int, 3> v{t, 2, 3}, w{{in[t]}};
  v[t % 3] += 5;
  auto [x, y, z] = (v + w).at;
  own[3] = x + 10 * y + 100 * z;
  int grid[2][2] = {1, 2, 3};
  for (auto& row : grid) for (int& cell : row) cell *= t;
  own[4] = total(grid[1], 2) + grid[0][t % 2];
  exchange(x, own[5]);
  split(t, &y, &z);
  own[6] = x + lesser(y, z) + power<3>(t) + add_all(1, t, 3);
  Counter counter(z);
  three_times([&](auto) { counter.tick(); });
  int base = t;
  const auto shifted = [base, scale = 2 * t](int i) { return base + i * scale; };
  base = 0;
  int gathered = y;
  three_times([=, &gathered](int i) { gathered += shifted(i) + base; });
  (t % 2 ? y : z) += gathered;
  either(t % 3, y, own[11]) += 2;
  *&(t % 5 ? z : own[12]) += 3;
  own[7] = y + 3 * z + (counter ? 1000 : 0);
  reinterpret_cast<Pair*>(own)[4] = b;
  const Pair& stored = *reinterpret_cast<Pair*>(own + 8);
  own[10] = stored.second + reinterpret_cast<const unsigned char&>(own[0]);
}
