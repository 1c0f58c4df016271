// One batch of matrices to decompose, generated or from a file.
#pragma once

#include "formats/matrix_market.hpp"
#include "harness/core/arrays/array_file.hpp"
#include "harness/core/workload/workload.hpp"
#include "reference/svd/families.hpp"

namespace reprise::harness::svd_adapter {

inline constexpr Input<> matrices{"a", "The matrices, (batch, m, n)"};
inline constexpr Input<std::int32_t> sizes{"sizes", "For a ragged batch, (batch, 2)"};
inline constexpr Output<> left{"u", "(batch, m, k) with k = min(m, n), and A = U diag(s) V^H"};
inline constexpr Output<> values{"s", "(batch, k), in descending order"};
inline constexpr Output<> right{"v", "(batch, n, k)"};
inline constexpr Output<std::int32_t> sweeps{
    "sweeps", "(batch): how many each matrix took; negative if it has no result"};

struct Params : ParameterSet {
  using ParameterSet::ParameterSet;

  std::int64_t batch = number(&batch, "batch", "100", {1, 1e9}, "How many matrices to generate");
  std::int64_t m = number(&m, "m", unset, {1, svd::max_long_side}, "Rows. Unset: n");
  std::int64_t n = number(&n, "n", "32", {1, svd::max_long_side},
                          "Columns. The smaller of m and n is at most 1024");
  DType dtype =
      choice(&dtype, "dtype",
             {{"f32", DType::f32}, {"f64", DType::f64}, {"c64", DType::c64}, {"c128", DType::c128}},
             "The type to compute in. A file keeps its own unless this is set", {.usual = "f64"});
  std::string family =
      choice(&family, "family",
             std::vector<std::string>(svd::family_names.begin(), svd::family_names.end()),
             "The kind of matrix to generate");
  double condition = number(&condition, "condition", "1e6", {1},
                            "The condition number of the families arith to logrand");
  int rank = number(&rank, "rank", "5", {1, svd::max_short_side}, "The rank of repeated-columns");
  int grading =
      number(&grading, "grading", "4", {0, 64}, "Bits between the column scales of column-graded");
  int scale =
      number(&scale, "scale", "0", {-1000, 1000}, "Generated elements are multiplied by 2^scale");
  bool ragged = flag(&ragged, "ragged", "false", "Give each matrix a random size, up to m x n");
  std::optional<std::string> input =
      file(&input, "input",
           "Your own matrices: .npy of shape (batch, m, n) or (m, n), or Matrix Market");
  std::optional<std::string> sizes_path =
      file(&sizes_path, "sizes",
           "For a ragged batch: .npy of shape (batch, 2), with each matrix's rows and columns");
  bool vectors =
      flag(&vectors, "vectors", "true", "Compute U and V as well as the singular values");
  int max_sweeps = number(&max_sweeps, "max_sweeps", "100", {1, 1000},
                          "A matrix that needs more has not converged");
};

// Calls action(T{}) with the element type of the matrices.
template <class Action>
decltype(auto) with_scalar(DType dtype, const Action& action) {
  return with_type<float, double, std::complex<float>, std::complex<double>>(dtype, action);
}

// What is wrong with a matrix that has this in `sweeps`, if anything.
inline std::string_view fault_text(std::int32_t taken) {
  if (taken == svd::not_converged) return "did not converge (or was left unwritten)";
  if (taken == svd::overflow) return "has a singular value that overflows";
  return taken < 0 ? "holds NaN or Inf" : "";
}

struct Setup : Params {
  // Reads no more than the files' headers. Throws InputError.
  explicit Setup(const Request& request);
  void declare(Problem& problem) const;
  Arrays load() const;

  svd::Shape shape() const { return {batch, static_cast<int>(m), static_cast<int>(n)}; }
  bool is_single() const { return dtype == DType::f32 || dtype == DType::c64; }
  // Whether the matrices are known to be full, without structure, and of no later family.
  bool is_dense_up_to(svd::Family last) const { return !input && !ragged && recipe.family <= last; }

  template <class T>
  svd::Batch<T> batch_of(const auto& inputs, const auto& outputs) const {
    const svd::Shape all = shape();
    return {.shape = all,
            .a = svd::row_major(matrices.as<const T>(inputs).data(), all.rows, all.columns),
            .sizes = sizes(inputs).data(),
            .s = values.as<Real<T>>(outputs).data(),
            .u = svd::row_major(left.as<T>(outputs).data(), all.rows, all.values()),
            .v = svd::row_major(right.as<T>(outputs).data(), all.columns, all.values()),
            .sweeps = sweeps(outputs).data()};
  }

  svd::Recipe recipe;
  std::optional<ArrayFile> npy;
  std::optional<MatrixMarketFile> market;
  std::optional<ArrayFile> sizes_file;

 private:
  void open(const std::string& path);
};

// Swaps the last two axes, keeping the first `kept` of the old rows.
Array transposed(const Array& array, std::int64_t kept, bool conjugate = false);

void declare_checks(const Setup& setup, Problem& problem);

enum class Cusolver { gesvdj_batched, gesvdj, gesvda, gesvdp, syev_batched };
// Defined only in a build with CUDA.
void hand_to_cusolver(Cusolver routine, const Setup& setup, Plan& plan);

}  // namespace reprise::harness::svd_adapter
