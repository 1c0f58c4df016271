#include "gpu/jit/map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

#include "gpu/jit/device_texts.hpp"
#include "gpu/jit/source.hpp"
#include "gpu/support/launch.hpp"

namespace reprise::gpu {
namespace {

using jit::Element;
using jit::Program;
using jit::Reduction;
using jit::Sides;
using std::int64_t;

constexpr int threads = 256;
constexpr int pack_bytes = 16;
// A block of a stencil spans several rows, which share their loads through the L1 cache.
constexpr int64_t stencil_columns = 64;

bool is_one_row(const Sides& sides) {
  return sides[0] * sides[1] == 1;
}

// The elements that a thread takes at once. Rows that follow each other must stay aligned.
int width_of(const Program& program, const Sides& sides) {
  int bytes = std::max(4, program.bytes_of(program.result));
  for (const jit::ArrayType& array : program.arrays)
    bytes = std::max(bytes, program.bytes_of(array.element) * array.parts);
  const int width = pack_bytes / bytes;
  return is_one_row(sides) || sides[2] % width == 0 ? width : 1;
}

const char* name_of(Element element) {
  return std::array{"unsigned char", "int", "Integer", "Real"}[static_cast<int>(element)];
}

const char* first_total(const Program& program) {
  const bool is_integer = program.has_integer_total();
  switch (program.reduction) {
    case Reduction::min: return is_integer ? "0x7fffffffffffffff" : "1.7976931348623157e308";
    case Reduction::max: return is_integer ? "~0x7fffffffffffffff" : "-1.7976931348623157e308";
    default: return "0";
  }
}

std::string constants_of(const Program& program, const Sides& sides) {
  return fmt::format(
      "#define REDUCES {:d}\n"
      "enum class Boundary {{ clamp, periodic, zero }};\n"
      "enum class Reduction {{ none, sum, mean, min, max }};\n"
      "constexpr auto boundary = Boundary({});\n"
      "constexpr auto reduction = Reduction({});\n"
      "using Result = {};\n"
      "using Total = {};\n"
      "constexpr Total first_total = {};\n"
      "constexpr int parts = {}, width = {}, array_count = {}, scalar_count = {};\n"
      "constexpr bool is_one_row = {};\n\n",
      program.reduction != Reduction::none, static_cast<int>(program.boundary),
      static_cast<int>(program.reduction), name_of(program.result),
      program.has_integer_total() ? "Integer" : "double", first_total(program),
      program.results.size(), width_of(program, sides), program.arrays.size(), program.scalars,
      is_one_row(sides));
}

std::string formula_of(const Program& program) {
  std::string rows;
  std::set<std::string> declared;
  for (const jit::Instruction& step : program.code) {
    if (step.op != jit::Op::load || !declared.insert(row_name(program, step)).second) continue;
    const jit::ArrayType& array = program.arrays[step.source];
    rows += fmt::format("  const Row<{}, {}, Width> {}(in, {}, site, {}, {});\n",
                        name_of(array.element), array.parts, row_name(program, step), step.source,
                        step.offset[0], step.offset[1]);
  }
  std::string body = statements(program, Math::usual, "    ");
  for (std::size_t part = 0; part < program.results.size(); ++part)
    body +=
        fmt::format("    results.values[lane * parts + {}] = v{};\n", part, program.results[part]);
  return fmt::format(
      "\ntemplate <int Width>\n"
      "__device__ __forceinline__ Pack<Result, Width * parts> formula(const Arguments& in, Site "
      "site) {{\n"
      "  const double* scalars = in.scalars;\n"
      "{}"
      "  Pack<Result, Width * parts> results;\n"
      "#pragma unroll\n"
      "  for (int lane = 0; lane < Width; ++lane) {{\n{}  }}\n"
      "  return results;\n}}\n",
      rows, body);
}

}  // namespace

std::string map_source(const Program& program, const Sides& sides) {
  return preamble(program.precision) + constants_of(program, sides) + device_texts().at("map.cuh") +
         formula_of(program);
}

Map::Map(KernelCache& cache, const Program& program, const Sides& sides)
    : sides_(sides),
      arrays_(program.arrays.size()),
      scalars_(program.scalars),
      module_(cache.module(map_source(program, sides))),
      map_(module_->kernel("map")) {
  const bool reduces = program.reduction != Reduction::none;
  if (reduces) finish_ = module_->kernel("finish");

  const int64_t packs = ceil_div(sides[2], width_of(program, sides));
  threads_.x = is_one_row(sides)
                   ? threads
                   : std::bit_ceil(static_cast<unsigned>(std::min(packs, stencil_columns)));
  threads_.y = threads / threads_.x;
  tiles_across_ = ceil_div(packs, threads_.x);
  tiles_down_ = ceil_div(sides[1], threads_.y);
  // A map has a block for each tile. The blocks of a reduction stride, so it has few totals.
  blocks_ = grid_of(tiles());
  if (reduces) blocks_.x = std::min<unsigned>(blocks_.x, max_reducing_blocks);
}

void Map::operator()(const jit::Data& data, void* result, void* scratch,
                     cudaStream_t stream) const {
  if (data.sides != sides_ || data.arrays.size() < arrays_ || data.scalars.size() < scalars_)
    throw std::invalid_argument("these are not the data that the map was made for");
  const auto aligned = [](const void* array) {
    const auto address = std::bit_cast<int64_t>(array);
    if (address % pack_bytes != 0) throw std::invalid_argument("an array is not aligned");
    return address;
  };
  // The layout of Arguments, in map.cuh. Each of its lists has a spare place.
  std::vector<int64_t> words{sides_[0],     sides_[1],   sides_[2],       tiles(),
                             tiles_across_, tiles_down_, aligned(result), aligned(scratch)};
  for (std::size_t i = 0; i <= arrays_; ++i)
    words.push_back(i < arrays_ ? aligned(data.arrays[i]) : 0);
  for (std::size_t i = 0; i <= scalars_; ++i)
    words.push_back(i < scalars_ ? std::bit_cast<int64_t>(data.scalars[i]) : 0);
  map_(blocks_, threads_, words.data(), stream);
  if (finish_.handle == nullptr) return;
  words[3] = blocks_.x;
  finish_(1, threads, words.data(), stream);
}

}  // namespace reprise::gpu
