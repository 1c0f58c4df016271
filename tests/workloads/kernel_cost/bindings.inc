// Structured bindings in a range for. As features.inc, it is also compiled as host code.

struct Span {
  int low;
  int high;
};

__global__ void bindings(const int* in, int* out) {
  const int t = threadIdx.x;
  int* own = out + 4 * t;
  int grid[2][2] = {t, 2, in[t], 5};
  for (auto& [left, right] : grid) left += 2 * right;
  for (auto [left, right] : grid) own[0] += left *= 3;
  own[1] = grid[0][0] - grid[1][0];
  Span spans[] = {{1, t}, {in[t], 9}};
  for (auto& [low, high] : spans) high -= low;
  for (const auto [low, high] : spans) own[2] = 5 * own[2] + low + 2 * high;
  for (auto& [low, high] : *reinterpret_cast<Span(*)[1]>(own + 2)) high = low + 1;
}
